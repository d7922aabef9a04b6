import TextKit

/// What has been heard from one device.
struct Tracker {
  private struct Reading {
    var value: String
    var origin: Origin
    /// The uptime from which silence is counted.
    var heard: Seconds
  }

  /// Words for yes and no, of which either may stand for an obstruction.
  private static let binaryWords = ["on", "off", "1", "0", "true", "false", "yes", "no"]

  /// It may change only to one that `isRead(like:)` it.
  var device: Device
  private(set) var record: SavedReading?
  private var reading: Reading?
  /// What it said live before it went offline. Only a retained message that agrees restores that.
  private var doubted: String?
  /// The source of a door's last retained message, and the state in it.
  private var retainedWord: (source: Int, value: String)?
  private var hasRetainedConflict = false
  private var presence: Presence
  private var isObstructed: Bool?
  private var isObstructionLive = false
  private var isMidway = false
  private var saidOpen = false
  private var isStuck = false
  private var controls: [String: String] = [:]
  private var hasWarned = false
  /// Whether a state source has spoken on this connection, even nonsense.
  private(set) var isHeard = false
  private(set) var isHeardLive = false
  var awaitsStoredReply = false

  init(_ device: Device, saved: SavedReading?) {
    self.device = device
    record = saved
    presence = Presence(of: device)
  }

  var condition: Condition {
    if presence.isOnline == false { return .offline }
    if let reading { return .known(reading.value) }
    return device.kind != .door && record == nil ? .waiting : .unknown
  }

  var status: DeviceStatus {
    var status = DeviceStatus(device, condition)
    status.isOnline = presence.isOnline
    status.isObstructed = isObstructed == true
    if status.condition.value == nil {
      status.last = record
    } else {
      status.origin = reading?.origin
      status.since = record?.since
      status.isSinceExact = record?.isSinceExact ?? false
      status.isStuck = isStuck
      status.controls = controls
    }
    return status
  }

  var hasUnheardIndicator: Bool {
    presence.isPartlyUnheard || (isObstructed == nil && device.door?.obstruction != nil)
  }

  /// The uptime at which time alone changes something.
  var deadline: Seconds { min(expiry, stuckTime) }

  private var expiry: Seconds {
    guard let reading, let limit = device.expireAfter else { return .infinity }
    return reading.heard + limit
  }

  private var stuckTime: Seconds {
    guard case .door(let door) = device.role, !isStuck, let record,
      condition.value.flatMap(DoorState.init)?.isMoving == true
    else { return .infinity }
    return record.since.uptime + door.travelTime
  }

  mutating func hearState(_ message: Message, from source: Int, at now: Moment) -> [Event] {
    let selection = device.sources[source].select(from: message.payload)
    if selection == .nothing { return [] }
    let value: String? = if case .text(let text) = selection { device.value(of: text) } else { nil }
    // Some brokers replay their store late, after fresher news.
    if message.isRetained, isHeardLive, value == nil || value != doubted { return [] }
    let isStored = message.isRetained || awaitsStoredReply
    (awaitsStoredReply, doubted) = (awaitsStoredReply && message.isRetained, nil)
    guard let value else { return hearNonsense(message, isStored: isStored, at: now) }
    if !message.isRetained {
      (retainedWord, hasRetainedConflict) = (nil, false)
    } else if let events = noteConflict(value, from: source, at: now) {
      return events
    }
    hasWarned = false
    isHeardLive = !isStored
    guard value != Condition.unknown.text else {
      isHeard = true
      return change(at: now) { $0.reading = nil }
    }
    if device.kind == .agent { controls = Agent.controls(in: message.payload) }
    saidOpen = value == DoorState.open.rawValue
    let state = saidOpen && isMidway ? DoorState.stopped.rawValue : value
    return accept(state, origin: isStored ? .retained : .live(now), at: now)
  }

  /// A live position midway waits for the state that follows it: the door may be setting off.
  mutating func hearPosition(_ message: Message, at now: Moment) -> [Event] {
    guard case .text(let text)? = device.door?.position?.select(from: message.payload),
      let percent = Double(decimal: text.withoutWrapping)
    else { return [] }
    isMidway = percent > 0 && percent < 100
    guard saidOpen, let reading, percent >= 100 || (isMidway && message.isRetained) else {
      return []
    }
    let state = (isMidway ? DoorState.stopped : .open).rawValue
    guard state != reading.value else { return [] }
    return accept(state, origin: message.isRetained ? reading.origin : .live(now), at: now)
  }

  mutating func accept(_ value: String, origin: Origin, at now: Moment) -> [Event] {
    isHeard = true
    return change(at: now, reportsRepeat: true) {
      if $0.reading?.value != value { $0.isStuck = false }
      $0.reading = Reading(
        value: value, origin: origin, heard: origin.updated?.uptime ?? now.uptime)
    }
  }

  /// Nil if nothing has been heard that another process could use.
  func shared(at now: Moment) -> WatcherReading? {
    guard isHeard || condition == .offline || isObstructed == true else { return nil }
    var current = condition.value == nil ? nil : record
    current?.seen = now
    current?.updated = reading?.origin.updated
    return WatcherReading(
      record: current, hasLapsed: isHeard && reading == nil, offlineTopics: presence.offlineTopics,
      isObstructed: isObstructed == true)
  }

  /// A watcher's word counts for more than what is retained, and for less than a live message.
  mutating func adopt(_ heard: WatcherReading, at now: Moment) -> [Event] {
    if heard.isObstructed, !isObstructionLive { isObstructed = true }
    if !heard.offlineTopics.isEmpty, !presence.isHeardLive {
      return changePresence(at: now) { $0.adopt(offlineTopics: heard.offlineTopics) }
    }
    guard !isHeardLive, condition != .offline else { return [] }
    if heard.hasLapsed, reading != nil {
      (isHeard, isHeardLive) = (false, true)
      return change(at: now) { $0.reading = nil }
    }
    guard let theirs = heard.record,
      !isHeard || (theirs.updated != nil && theirs.value != reading?.value)
    else { return [] }
    (reading, record, isHeardLive) = (nil, theirs, true)
    return accept(theirs.value, origin: .watcher(updated: theirs.updated), at: now)
  }

  mutating func hearAvailability(_ message: Message, from index: Int, at now: Moment) -> [Event] {
    let indicator = device.availability[index]
    let selection = indicator.source.select(from: message.payload)
    guard case .text(let text) = selection, let isOnline = indicator.words.meaning(of: text) else {
      if selection == .nothing { return [] }
      return warn(of: message, "set payload_available and payload_not_available to its words")
    }
    return changePresence(at: now) { $0.hear(isOnline, from: index, isLive: !message.isRetained) }
  }

  mutating func hearObstruction(_ message: Message, at now: Moment) -> [Event] {
    guard let indicator = device.door?.obstruction,
      case .text(let text) = indicator.source.select(from: message.payload)
    else { return [] }
    let isBlocked = indicator.words.meaning(of: text) ?? false
    let isNews = isBlocked != (isObstructed ?? false)
    (isObstructed, isObstructionLive) = (isBlocked, !message.isRetained)
    if indicator.words.entries.map(\.payload) == ["obstructed"],
      Self.binaryWords.contains(text.withoutWrapping.lowercased()), !isNews
    {
      return warn(of: message, "set payload_obstructed to its word for an obstruction")
    }
    guard isNews else { return [] }
    let repeated = change(at: now, reportsRepeat: true) { _ in }
    return repeated + (isBlocked ? [.warning("\(device.name) is obstructed")] : [])
  }

  /// A door whose message was too large to read is no longer known.
  mutating func missState(at now: Moment) -> [Event] {
    device.kind == .door ? change(at: now) { $0.reading = nil } : []
  }

  mutating func forget(_ link: LinkID, at now: Moment) -> [Event] {
    guard device.links.contains(link) else { return [] }
    return change(at: now) { tracker in
      let device = tracker.device
      // What we no longer hear may be "offline", so the state goes with its availability.
      let sources = device.sources + device.availability.map(\.source)
      if sources.contains(where: { $0.topic.link == link }) {
        (tracker.reading, tracker.isHeard, tracker.isHeardLive) = (nil, false, false)
        (tracker.isStuck, tracker.awaitsStoredReply) = (false, false)
        (tracker.isMidway, tracker.saidOpen, tracker.doubted) = (false, false, nil)
        (tracker.retainedWord, tracker.hasRetainedConflict) = (nil, false)
      }
      tracker.presence.forget(link)
      if device.door?.obstruction?.source.topic.link == link {
        (tracker.isObstructed, tracker.isObstructionLive) = (nil, false)
      }
    }
  }

  mutating func advance(to now: Moment) -> [Event] {
    if now.uptime >= expiry { return change(at: now) { $0.reading = nil } }
    guard now.uptime >= stuckTime else { return [] }
    isStuck = true
    return [.stuck(status)]
  }

  /// Notes that the current state still holds.
  mutating func look(at now: Moment) {
    guard let reading, condition.value != nil else { return }
    record = .following(record, value: reading.value, origin: reading.origin, at: now)
  }

  /// A door may be moved by hand while its controller is away, so what was said live lapses.
  private mutating func changePresence(at now: Moment, _ edit: (inout Presence) -> Void) -> [Event]
  {
    change(at: now) { tracker in
      let wasOffline = tracker.condition == .offline
      edit(&tracker.presence)
      guard !wasOffline, tracker.condition == .offline, let reading = tracker.reading,
        reading.origin != .retained
      else { return }
      tracker.doubted = tracker.saidOpen ? DoorState.open.rawValue : reading.value
      (tracker.reading, tracker.isStuck) = (nil, false)
    }
  }

  /// Retained messages have no age, so of two that disagree on a door neither can be believed.
  /// Returns nil if there is no such conflict.
  private mutating func noteConflict(_ value: String, from source: Int, at now: Moment) -> [Event]?
  {
    guard device.kind == .door else { return nil }
    guard !hasRetainedConflict else { return [] }
    defer { retainedWord = (source, value) }
    guard let other = retainedWord, other.source != source, other.value != value else { return nil }
    hasRetainedConflict = true
    let topics = [other.source, source].map { device.sources[$0].topic.name.escaped }
    let warning =
      "\(device.name): \(topics[0]) retains \(other.value), but \(topics[1]) retains \(value);"
      + " clear the one that is out of date"
    return missState(at: now) + [.warning(warning)]
  }

  private mutating func hearNonsense(_ message: Message, isStored: Bool, at now: Moment) -> [Event]
  {
    isHeard = true
    guard device.kind == .door else { return warn(of: message, device.payloadAdvice) }
    isHeardLive = !isStored
    let admitsIgnorance = message.payload.elementsEqual("unknown".utf8)
    return missState(at: now) + (admitsIgnorance ? [] : warn(of: message, device.payloadAdvice))
  }

  /// Warns once, until the device has made sense again.
  private mutating func warn(of message: Message, _ advice: String) -> [Event] {
    guard !hasWarned else { return [] }
    hasWarned = true
    let payload = message.payload.isEmpty ? "an empty payload" : message.quotedPayload
    let topic = message.topic.name.escaped
    return [.warning("\(device.name): cannot use \(payload) on \(topic); \(advice)")]
  }

  private mutating func change(
    at now: Moment, reportsRepeat: Bool = false, _ edit: (inout Tracker) -> Void
  ) -> [Event] {
    // After a long sleep, what we hold did not hold until now for all we know.
    if (record?.seen.age(at: now) ?? 0) <= SavedReading.longestGap { look(at: now) }
    let (previous, previousValue) = (condition, record?.value)
    edit(&self)
    look(at: now)
    guard reportsRepeat || condition != previous else { return [] }
    return [.state(Report(status, previous: previous, previousValue: previousValue))]
  }
}
