import TextKit

/// What has been heard from one device.
struct Tracker {
  private(set) var device: Device
  var record: SavedReading?
  var last = LastWord.nothing
  var availability: Availability
  var obstruction = Obstruction.unheard
  private var retained = RetainedWords()
  /// From 0 to 100.
  private var position: Double?
  private var controls: [String: String] = [:]
  private var hasWarned = false
  var awaitsStoredReply = false

  init(_ device: Device, saved: SavedReading?) {
    self.device = device
    record = saved
    availability = Availability(of: device)
  }

  var reading: LastWord.Reading? { last.reading }
  private var isMidway: Bool { position.map { $0 > 0 && $0 < 100 } ?? false }

  var state: DeviceState {
    if availability.isOnline == false { return .offline }
    if let reading { return .known(reading.value) }
    return device.kind != .door && record == nil ? .waiting : .unknown
  }

  var status: DeviceStatus {
    var status = DeviceStatus(device, state)
    status.isOnline = availability.isOnline
    status.isObstructed = obstruction.isBlocked
    if status.state.value == nil {
      status.last = record
    } else {
      status.origin = reading?.origin
      status.since = record?.since
      status.isSinceExact = record?.isSinceExact ?? false
      status.isStuck = reading?.isStuck ?? false
      status.controls = controls
    }
    return status
  }

  var hasUnheardIndicator: Bool {
    availability.isPartlyUnheard || (obstruction == .unheard && device.door?.obstruction != nil)
  }

  /// The uptime at which time alone changes something.
  var deadline: Seconds { min(expiry, stuckTime) }

  private var expiry: Seconds {
    guard let reading, let limit = device.expireAfter else { return .infinity }
    return reading.heard + limit
  }

  private var stuckTime: Seconds {
    guard case .door(let door) = device.role, reading?.isStuck == false, let record,
      case .known(.door(let state)) = state, state.isMoving
    else { return .infinity }
    return record.since.uptime + door.travelTime
  }

  mutating func hearState(_ message: Message, from source: Int, at now: Instant) -> [Event] {
    var value = message.decoded?.value
    if value == nil {
      let selection = device.sources[source].select(from: message.payload)
      if selection == .nothing { return [] }
      if case .text(let text) = selection { value = device.value(of: text) }
    }
    var restores = false
    if case .doubted(let doubted?) = last { restores = message.isRetained && value == doubted }
    // Some brokers replay their store late, after a newer live message.
    if message.isRetained, last.isLive, !restores { return [] }
    if !message.isRetained { retained.forget() }
    let isStored = message.isRetained || awaitsStoredReply
    let freshness: LastWord.Freshness = isStored && !restores ? .stored : .live
    awaitsStoredReply = awaitsStoredReply && message.isRetained
    guard let value else { return hearNonsense(message, freshness, at: now) }
    if message.isRetained, !restores, device.kind == .door, device.sources.count > 1 {
      let word = RetainedWords.Word(message: message, source: source, value: value)
      if let other = retained.add(word) { return reportConflict(of: [other, word], at: now) }
      if retained.disagree || retained.areArriving { return [] }
    }
    hasWarned = false
    guard value.text != DeviceState.unknown.text else {
      return change(at: now) { $0.last = .noState(freshness) }
    }
    controls = message.decoded?.controls ?? [:]
    return accept(value, origin: isStored ? .retained : .live(now), freshness, at: now)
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
    if edited.door?.obstruction != device.door?.obstruction { obstruction = .unheard }
    device = edited
  }

  /// A live position midway waits for the state that follows it: the door may be setting off.
  mutating func hearPosition(_ message: Message, at now: Instant) -> [Event] {
    guard case .text(let text)? = device.door?.position?.select(from: message.payload),
      let percent = Double(decimal: text.withoutWrapping)
    else { return [] }
    position = percent
    guard let reading, reading.said == .door(.open),
      percent >= 100 || (isMidway && message.isRetained),
      reading.value != .door(isMidway ? .stopped : .open)
    else { return [] }
    let origin = message.isRetained ? reading.origin : .live(now)
    return accept(reading.said, origin: origin, reading.freshness, at: now)
  }

  mutating func accept(
    _ said: StateValue, origin: Origin, _ freshness: LastWord.Freshness, at now: Instant
  ) -> [Event] {
    var next = LastWord.Reading(
      value: said == .door(.open) && isMidway ? .door(.stopped) : said, said: said, origin: origin,
      freshness: freshness, heard: origin.updated?.uptime ?? now.uptime)
    next.isStuck = reading?.value == next.value && reading?.isStuck == true
    return change(at: now, reportsRepeat: true) { $0.last = .state(next) }
  }

  /// A door whose message was too large to read is no longer known.
  mutating func missState(at now: Instant) -> [Event] {
    device.kind == .door ? change(at: now) { $0.last.reading = nil } : []
  }

  mutating func forget(_ link: LinkID, at now: Instant) -> [Event] {
    guard device.links.contains(link) else { return [] }
    return change(at: now) { tracker in
      let device = tracker.device
      // What we no longer hear may be "offline", so the state goes with its availability.
      let sources = device.sources + device.availability.map(\.source)
      if sources.contains(where: { $0.topic.link == link }) {
        tracker.last = .nothing
        tracker.awaitsStoredReply = false
        tracker.retained.forget()
      }
      tracker.availability.forget(link)
      if device.door?.position?.topic.link == link { tracker.position = nil }
      if device.door?.obstruction?.source.topic.link == link { tracker.obstruction = .unheard }
    }
  }

  mutating func advance(to now: Instant) -> [Event] {
    if now.uptime >= expiry { return change(at: now) { $0.last.reading = nil } }
    guard now.uptime >= stuckTime else { return [] }
    last.reading?.isStuck = true
    return [.stuck(status)]
  }

  /// Notes that the current state still holds.
  mutating func look(at now: Instant) {
    guard let reading, state.value != nil else { return }
    record = .following(record, value: reading.value.text, origin: reading.origin, at: now)
  }

  private mutating func reportConflict(of words: [RetainedWords.Word], at now: Instant) -> [Event] {
    let claims = words.map { "\($0.message.topic.name.escaped) retains \($0.value.text)" }
    let warning = "\(claims.joined(separator: ", but ")); clear the one that is out of date"
    return change(at: now) { $0.last = .noState(.stored) } + [
      .warning("\(device.name): \(warning)", device: device.name)
    ]
  }

  private mutating func hearNonsense(
    _ message: Message, _ freshness: LastWord.Freshness, at now: Instant
  ) -> [Event] {
    guard device.kind == .door else {
      if !last.isHeard { last = .noState(.stored) }
      return warn(of: message, device.advice(on: message))
    }
    let events = change(at: now) {
      $0.last = message.payload.isEmpty ? .cleared(freshness) : .noState(freshness)
    }
    let admitsIgnorance = message.payload.elementsEqual("unknown".utf8)
    return events + (admitsIgnorance ? [] : warn(of: message, device.advice(on: message)))
  }

  /// Warns once, until the device has made sense again.
  mutating func warn(of message: Message, _ advice: String) -> [Event] {
    guard !hasWarned else { return [] }
    hasWarned = true
    let payload = message.payload.isEmpty ? "an empty payload" : message.quotedPayload
    let topic = message.topic.name.escaped
    return [
      .warning("\(device.name): cannot use \(payload) on \(topic); \(advice)", device: device.name)
    ]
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
