import TextKit

/// What has been heard from one device, and the state that follows from it.
struct Tracker {
  /// What a device last said of its state.
  enum Word: Equatable {
    case state(StateValue)
    /// The reading failed, a door's payload was nonsense, or two retained ones disagree.
    case noState
    /// An empty payload, which also clears the broker's store, or one that a sensor cannot use.
    case cleared

    var state: StateValue? {
      if case .state(let value) = self { value } else { nil }
    }
  }

  /// The last state that was taken. It is current only while `word` is known.
  struct Reading {
    /// What is shown, which the position, the end last left or an `off_delay` may have refined.
    var value: StateValue
    var origin: Origin
    /// The uptime from which silence is counted.
    var heard: Seconds
    var isStuck = false
  }

  /// What a retained state waits for before it is shown.
  enum Hold {
    /// The broker still owes us the device's other topics.
    case otherTopics
    /// It may have expired long ago, unless a watcher or a live message says otherwise.
    case witness
  }

  /// What one step has to tell, beyond a change of the state.
  struct News {
    /// What a message had in it that was taken.
    enum Part { case liveState, endSwitch, position }

    /// Whether to report the status even if the state is the same.
    var isWorthReporting = false
    var changedFrom: StateValue?
    var warnings: [String] = []
    var parts: Set<Part> = []
  }

  private(set) var device: Device
  var record: SavedReading?
  var word = Knowledge<Word>.nothing
  /// Where `word` came from.
  var wordTopic: Topic?
  var last: Reading?
  /// Nil while the state is not known.
  var past: StatePast?
  var availability: Availability
  /// A known nil is a payload that was neither word.
  var obstructions: [Knowledge<Bool?>]
  /// Whether the sensors of the door's other names say that it is closed.
  var otherSensors: [Knowledge<Bool?>]
  var switches: EndSwitches?
  /// Tells which way a door goes between its ends. The door's ledger corrects it.
  var belief = DoorBelief()
  var gauge = Gauge()
  /// What we last stored or recalled.
  var doubt: StoredDoubt?
  var retained = RetainedWords()
  /// What its link knew of the last state, beyond the state itself.
  var decoded: Decoded?
  /// What a door's controller last said of itself.
  var told: ControllerSettings?
  /// A state that waits a moment for the report which tells what it rests on.
  var held: (message: Message, source: Int, until: Seconds)?
  /// The last topic whose message lacked the state.
  var lackingTopic: Topic?
  /// The uptime of a request for its state that has no answer yet.
  var asked: Seconds?
  /// The uptime at which it last went offline, and took its live state with it.
  private(set) var died: Seconds?
  var holds: Set<Hold> = []
  var hasWarned = false

  init(_ device: Device, saved: SavedReading?, isWitness: Bool = true) {
    self.device = device
    record = saved
    if !isWitness, device.kind == .door, device.expireAfter != nil { holds.insert(.witness) }
    availability = Availability(of: device)
    switches = EndSwitches(of: device.door)
    otherSensors = (device.door?.otherSensors ?? []).map { _ in .nothing }
    obstructions = device.obstructions.map { _ in .nothing }
  }

  var reading: Reading? {
    word.value?.state == nil || !holds.isEmpty || isContradicted ? nil : last
  }

  var isGathering: Bool { holds.contains(.otherTopics) }

  /// Whether it has said nothing that we may go by.
  var isUnheard: Bool { word.evidence == nil || holds.contains(.witness) }

  /// Whether a door's position, or the sensor of another of its names, leaves its state in doubt.
  private var isContradicted: Bool {
    guard let state = last?.value.door, !state.isMoving else { return false }
    if case .doubted = gauge.position, state != .closed, last?.origin == .retained { return true }
    return otherSensors.contains { $0.value == .some(state != .closed) }
  }

  /// An obstruction stands until the door says otherwise.
  var isObstructed: Bool { obstructions.contains { $0.value == .some(true) || $0.fears(true) } }

  private var isUnclear: Bool { obstructions.contains { $0.value == .some(nil) } }

  var state: DeviceState {
    let standing = availability.standing
    if standing == .offline { return .offline }
    if standing != .inDoubt, let reading { return .known(reading.value) }
    return device.kind != .door && record == nil && word.value != .noState ? .waiting : .unknown
  }

  var status: DeviceStatus {
    var status = DeviceStatus(device, state)
    let standing = availability.standing
    status.isOnline = standing == .online || standing == .offline ? standing == .online : nil
    if isObstructed { status.obstruction = true }
    if status.state.value != nil, let last {
      if !obstructions.isEmpty, obstructions.allSatisfy({ $0.value == .some(false) }) {
        status.obstruction = false
      }
      status.origin = last.origin
      status.since = record?.since
      status.isSinceExact = record?.isSinceExact ?? false
      status.isStuck = last.isStuck
      status.position = gauge.current
      status.controls = decoded?.controls ?? [:]
    } else {
      (status.last, status.fault) = (record, fault)
      if record?.isAssumed == true { status.ownMarks = .assumed }
    }
    if word.value?.state != nil, !isGathering, !isContradicted {
      status.lastReport = last?.value.door
    }
    if availability.mayBeOffline { status.ownMarks.insert(.mayBeOffline) }
    status.settings = settings
    if isUnclear { status.ownMarks.insert(.unclear) }
    return status
  }

  /// The uptime at which time alone changes something.
  var deadline: Seconds { min(expiry, stuckTime, fadeTime, held?.until ?? .infinity) }

  var expiry: Seconds {
    guard let last, let limit = device.expireAfter else { return .infinity }
    return last.heard + limit
  }

  /// The uptime at which an inferred movement, or an `on` with an `off_delay`, is over.
  private var fadeTime: Seconds {
    guard let last, word.value?.state != nil else { return .infinity }
    if endSensing != nil { return word.value?.state == last.value ? .infinity : belief.restsBy }
    return offTime(of: last.value, heard: last.heard)
  }

  private func offTime(of value: StateValue, heard: Seconds) -> Seconds {
    guard let sensor = device.sensor, let delay = sensor.binary?.offDelay,
      value.text == sensor.levels?.on
    else { return .infinity }
    return heard + delay
  }

  /// What a word that came at the uptime `heard` stands for by now.
  func shown(_ said: StateValue, heard: Seconds, at now: Instant) -> StateValue {
    if case .door(let state) = said {
      return .door(refine(state, at: now))
    }
    guard now.uptime >= offTime(of: said, heard: heard) else { return said }
    return device.sensor?.levels.map { .text($0.off) } ?? said
  }

  private var stuckTime: Seconds {
    guard case .door(let door) = device.role, door.sense == .words, last?.isStuck == false,
      let record,
      case .known(.door(let state)) = state, state.isMoving,
      word.value?.state == .door(state)
        || endSensing == nil
    else { return .infinity }
    return record.since.uptime + door.travelTime
  }

  /// Goes on for an edited device that `isRead(like:)` the old one.
  mutating func follow(_ edited: Device) {
    if edited.availability != device.availability
      || edited.availabilityMode != device.availabilityMode
    {
      availability = Availability(of: edited)
    }
    obstructions = edited.obstructions.map {
      device.obstructions.firstIndex(of: $0).map { obstructions[$0] } ?? .nothing
    }
    if edited.door?.otherSensors != device.door?.otherSensors {
      otherSensors = (edited.door?.otherSensors ?? []).map { _ in .nothing }
    }
    device = edited
  }

  /// A door whose message was too large to read is no longer known.
  mutating func missState(at now: Instant) -> [Event] {
    guard device.kind == .door, last != nil else { return [] }
    return change(at: now) { tracker, _ in tracker.giveUpState() }
  }

  mutating func lose(_ link: LinkID, at now: Instant) -> [Event] {
    guard device.links.contains(link) else { return [] }
    return change(at: now) { tracker, _ in
      let device = tracker.device
      // What we no longer hear may be "offline", so the state goes with its availability.
      let sources = device.sources + device.availability.map(\.source)
      if sources.contains(where: { $0.topic.link == link }) {
        // An end switch on another link would not say its word again.
        let isWhole = device.availability.contains { $0.source.topic.link == link }
        tracker.lapseState(on: isWhole ? nil : link)
        tracker.held = nil
        tracker.asked = nil
        tracker.retained = RetainedWords()
      }
      for (index, indicator) in device.availability.enumerated()
      where indicator.source.topic.link == link {
        tracker.availability.lapse(index)
      }
      for (index, indicator) in device.obstructions.enumerated()
      where indicator.source.topic.link == link {
        tracker.obstructions[index].lapse()
      }
      if device.door?.position?.source.topic.link == link { tracker.gauge.position.lapse() }
      for index in tracker.otherSensors.indices { tracker.otherSensors[index].lapse() }
    }
  }

  /// Shows what was gathered.
  mutating func release(at now: Instant) -> [Event] {
    isGathering ? change(at: now) { tracker, _ in tracker.holds.remove(.otherTopics) } : []
  }

  mutating func advance(to now: Instant) -> [Event] {
    if now.uptime >= held?.until ?? .infinity { return hearHeldState(at: now) }
    if now.uptime >= expiry { return change(at: now) { tracker, _ in tracker.giveUpState() } }
    if now.uptime >= fadeTime { return change(at: now) { tracker, _ in tracker.reshow(at: now) } }
    guard now.uptime >= stuckTime else { return [] }
    last?.isStuck = true
    return [.stuck(status)]
  }

  mutating func reshow(at now: Instant) {
    guard let said = word.value?.state, let heard = last?.heard else { return }
    let value = shown(said, heard: heard, at: now)
    last?.value = value
  }

  /// No message that we have had can bring the state back.
  mutating func giveUpState() {
    word = .doubted(nil)
    last = nil
    switches?.update { $0 = .doubted(nil) }
  }

  mutating func lapseState(on link: LinkID? = nil) {
    word.lapse()
    for source in device.sources where source.topic.link == link ?? source.topic.link {
      switches?.all[source.endSwitch].isOn.lapse()
    }
  }

  private mutating func notePast(_ value: StateValue?, at now: Instant) {
    guard let value, past != nil else {
      past = value.map { StatePast($0, at: now.uptime) }
      return
    }
    past?.note(value, at: now.uptime)
  }

  private var isAllRetained: Bool {
    last?.origin == .retained && (switches?.all ?? []).allSatisfy { $0.origin == .retained }
  }

  /// Notes that the current state still holds.
  mutating func look(at now: Instant) {
    guard let last, state.value != nil else { return }
    record = .following(record, value: last.value.text, origin: last.origin, at: now)
    guard let state = last.value.door else { return }
    if let sensing = told?.sensing { record?.sensing = sensing }
    let isAssumed =
      settings.sensing == .guess || (settings.sensing == .topSwitch && state == .closed)
    record?.isAssumed = isAssumed
  }

  /// Makes one step, whole, and then says what came of it.
  mutating func change(at now: Instant, _ edit: (inout Tracker, inout News) -> Void) -> [Event] {
    // After a long sleep, what we hold did not hold until now for all we know.
    if (record?.seen.age(at: now) ?? 0) <= SavedReading.longestGap { look(at: now) }
    let (previous, previousValue, wasObstructed) = (state, record?.value, isObstructed)
    let (position, wasUnclear, wasTold) = (gauge.current, isUnclear, told)
    var news = News()
    edit(&self, &news)
    let current = state
    // A door may be moved by hand while its controller is away, so what was said live lapses.
    if current == .offline, previous != .offline, !isAllRetained {
      lapseState()
      died = now.uptime
    }
    look(at: now)
    if current != previous { notePast(current.value, at: now) }

    var events: [Event] = []
    let hasMoved = current.value != nil && gauge.current != position
    if news.isWorthReporting || current != previous || isObstructed != wasObstructed || hasMoved
      || isUnclear != wasUnclear || (told != wasTold && wasTold != nil)
    {
      let report = Report(
        status, previous: previous, previousValue: previousValue, changedFrom: news.changedFrom,
        isHeardLive: news.parts.contains(.liveState))
      events = [.state(report)]
    }
    if isObstructed, !wasObstructed {
      events.append(.warning("\(device.name) is obstructed", device: device.name))
    }
    for text in news.warnings {
      events.append(.warning("\(device.name): \(text)", device: device.name))
    }
    return events
  }
}
