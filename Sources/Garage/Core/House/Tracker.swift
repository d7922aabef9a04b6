import TextKit

/// What has been heard from one device.
struct Tracker {
  struct Reading {
    var value: String
    var origin: Origin
    /// The uptime from which silence is counted.
    var heard: Seconds
  }

  private(set) var device: Device
  var record: SavedReading?
  var reading: Reading?
  /// What it said live before it went offline. Only a retained message that agrees restores that.
  var doubted: String?
  /// An empty payload clears the broker's store, which then needs no correcting.
  var isCleared = false
  private var retained = RetainedWords()
  var availability: Availability
  var isObstructed: Bool?
  var isObstructionLive = false
  private var isMidway = false
  var saidOpen = false
  var isStuck = false
  private var controls: [String: String] = [:]
  private var hasWarned = false
  /// Whether a state source has spoken on this connection, even nonsense.
  var isHeard = false
  var isHeardLive = false
  var awaitsStoredReply = false

  init(_ device: Device, saved: SavedReading?) {
    self.device = device
    record = saved
    availability = Availability(of: device)
  }

  var state: DeviceState {
    if availability.isOnline == false { return .offline }
    if let reading { return .known(reading.value) }
    return device.kind != .door && record == nil ? .waiting : .unknown
  }

  var status: DeviceStatus {
    var status = DeviceStatus(device, state)
    status.isOnline = availability.isOnline
    status.isObstructed = isObstructed == true
    if status.state.value == nil {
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
    availability.isPartlyUnheard || (isObstructed == nil && device.door?.obstruction != nil)
  }

  /// The uptime at which time alone changes something.
  var deadline: Seconds { min(expiry, stuckTime) }

  private var expiry: Seconds {
    guard let reading, let limit = device.expireAfter else { return .infinity }
    return reading.heard + limit
  }

  private var stuckTime: Seconds {
    guard case .door(let door) = device.role, !isStuck, let record,
      state.value.flatMap(DoorState.init)?.isMoving == true
    else { return .infinity }
    return record.since.uptime + door.travelTime
  }

  mutating func hearState(_ message: Message, from source: Int, at now: Instant) -> [Event] {
    let selection = device.sources[source].select(from: message.payload)
    if selection == .nothing { return [] }
    let value: String? = if case .text(let text) = selection { device.value(of: text) } else { nil }
    // Some brokers replay their store late, after fresher news.
    let restores = message.isRetained && value != nil && value == doubted
    if message.isRetained, isHeardLive, !restores { return [] }
    isCleared = message.payload.isEmpty
    if !message.isRetained { retained.forget() }
    let isStored = message.isRetained || awaitsStoredReply
    (awaitsStoredReply, doubted) = (awaitsStoredReply && message.isRetained, nil)
    guard let value else { return hearNonsense(message, isStored: isStored, at: now) }
    if message.isRetained, device.kind == .door, device.sources.count > 1 {
      let word = RetainedWords.Word(message: message, source: source, value: value)
      if let other = retained.add(word) { return reportConflict(of: [other, word], at: now) }
      if retained.disagree || retained.areArriving { return [] }
    }
    hasWarned = false
    isHeardLive = !isStored || restores
    guard value != DeviceState.unknown.text else {
      isHeard = true
      return change(at: now) { $0.reading = nil }
    }
    if device.kind == .agent { controls = Agent.controls(in: message.payload) }
    saidOpen = value == DoorState.open.rawValue
    let state = saidOpen && isMidway ? DoorState.stopped.rawValue : value
    return accept(state, origin: isStored ? .retained : .live(now), at: now)
  }

  mutating func awaitRetained() { retained.areArriving = true }

  /// The broker has sent all that it retains.
  mutating func catchUp(at now: Instant) -> [Event] {
    guard retained.areArriving else { return [] }
    retained.areArriving = false
    return retained.agreed.map { hearState($0.message, from: $0.source, at: now) } ?? []
  }

  /// Goes on for an edited device that `isRead(like:)` the old one.
  mutating func follow(_ edited: Device) {
    if edited.availability != device.availability
      || edited.availabilityMode != device.availabilityMode
    {
      availability = Availability(of: edited)
    }
    if edited.door?.obstruction != device.door?.obstruction {
      (isObstructed, isObstructionLive) = (nil, false)
    }
    device = edited
  }

  /// A live position midway waits for the state that follows it: the door may be setting off.
  mutating func hearPosition(_ message: Message, at now: Instant) -> [Event] {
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

  mutating func accept(_ value: String, origin: Origin, at now: Instant) -> [Event] {
    isHeard = true
    return change(at: now, reportsRepeat: true) {
      if $0.reading?.value != value { $0.isStuck = false }
      $0.reading = Reading(
        value: value, origin: origin, heard: origin.updated?.uptime ?? now.uptime)
    }
  }

  /// A door whose message was too large to read is no longer known.
  mutating func missState(at now: Instant) -> [Event] {
    device.kind == .door ? change(at: now) { $0.reading = nil } : []
  }

  mutating func forget(_ link: LinkID, at now: Instant) -> [Event] {
    guard device.links.contains(link) else { return [] }
    return change(at: now) { tracker in
      let device = tracker.device
      // What we no longer hear may be "offline", so the state goes with its availability.
      let sources = device.sources + device.availability.map(\.source)
      if sources.contains(where: { $0.topic.link == link }) {
        (tracker.reading, tracker.isHeard, tracker.isHeardLive) = (nil, false, false)
        (tracker.isStuck, tracker.awaitsStoredReply) = (false, false)
        (tracker.isMidway, tracker.saidOpen, tracker.doubted) = (false, false, nil)
        tracker.retained.forget()
      }
      tracker.availability.forget(link)
      if device.door?.obstruction?.source.topic.link == link {
        (tracker.isObstructed, tracker.isObstructionLive) = (nil, false)
      }
    }
  }

  mutating func advance(to now: Instant) -> [Event] {
    if now.uptime >= expiry { return change(at: now) { $0.reading = nil } }
    guard now.uptime >= stuckTime else { return [] }
    isStuck = true
    return [.stuck(status)]
  }

  /// Notes that the current state still holds.
  mutating func look(at now: Instant) {
    guard let reading, state.value != nil else { return }
    record = .following(record, value: reading.value, origin: reading.origin, at: now)
  }

  private mutating func reportConflict(of words: [RetainedWords.Word], at now: Instant) -> [Event] {
    isHeard = true
    let claims = words.map { "\($0.message.topic.name.escaped) retains \($0.value)" }
    let warning = "\(claims.joined(separator: ", but ")); clear the one that is out of date"
    return missState(at: now) + [.warning("\(device.name): \(warning)")]
  }

  private mutating func hearNonsense(_ message: Message, isStored: Bool, at now: Instant) -> [Event]
  {
    isHeard = true
    guard device.kind == .door else { return warn(of: message, device.payloadAdvice) }
    isHeardLive = !isStored
    let admitsIgnorance = message.payload.elementsEqual("unknown".utf8)
    return missState(at: now) + (admitsIgnorance ? [] : warn(of: message, device.payloadAdvice))
  }

  /// Warns once, until the device has made sense again.
  mutating func warn(of message: Message, _ advice: String) -> [Event] {
    guard !hasWarned else { return [] }
    hasWarned = true
    let payload = message.payload.isEmpty ? "an empty payload" : message.quotedPayload
    let topic = message.topic.name.escaped
    return [.warning("\(device.name): cannot use \(payload) on \(topic); \(advice)")]
  }

  mutating func change(
    at now: Instant, reportsRepeat: Bool = false, _ edit: (inout Tracker) -> Void
  ) -> [Event] {
    // After a long sleep, what we hold did not hold until now for all we know.
    if (record?.seen.age(at: now) ?? 0) <= SavedReading.longestGap { look(at: now) }
    let (previous, previousValue) = (state, record?.value)
    edit(&self)
    look(at: now)
    guard reportsRepeat || state != previous else { return [] }
    return [.state(Report(status, previous: previous, previousValue: previousValue))]
  }
}
