import TextKit

/// What one message does to a device.
extension Tracker {
  /// What a topic is to a device. The numbers are places in the device's lists.
  enum Purpose: Equatable {
    case availability(Int)
    case obstruction(Int)
    case otherSensor(Int, Int)
    case position
    case state(Int)
    case endSwitch(Int)

    var isState: Bool {
      switch self {
      case .state, .endSwitch: true
      default: false
      }
    }
  }

  /// A live state that comes this soon after our request is taken as its answer.
  private static let answerTime: Seconds = 10
  /// A radio sends one press many times over, each sooner than this after the last.
  private static let repeatTime: Seconds = 0.5

  /// The topics of a device, in the order in which a message takes effect. Availability comes
  /// first, so that a dead device's retained state is never shown as current.
  var purposes: [(topic: Topic, purpose: Purpose)] {
    var all = device.availability.enumerated().map { ($1.source.topic, Purpose.availability($0)) }
    all += device.obstructions.enumerated().map { ($1.source.topic, .obstruction($0)) }
    for (other, sensors) in (device.door?.otherSensors ?? []).enumerated() {
      all += sensors.enumerated().map { ($1.source.topic, .otherSensor(other, $0)) }
    }
    if let position = device.door?.position { all.append((position.source.topic, .position)) }
    return all
      + device.sources.enumerated().map {
        ($1.topic, switches == nil ? .state($0) : .endSwitch($1.endSwitch))
      }
  }

  /// All that the message says takes effect before any event goes out. `mayHaveLostWord` tells
  /// whether the broker may have dropped a topic's latest message.
  mutating func hear(
    _ payload: PayloadReader, as purposes: [Purpose], _ arrival: Arrival, at now: Instant,
    mayHaveLostWord: (Topic) -> Bool
  ) -> [Event] {
    let tellsAvailability = if case .availability? = purposes.first { true } else { false }
    return change(at: now) { tracker, news in
      for purpose in purposes {
        switch purpose {
        case .availability(let index):
          tracker.hearAvailability(payload, from: index, arrival, &news)
          continue
        case .obstruction(let index): tracker.hearObstruction(payload, from: index, arrival, &news)
        case .position: tracker.hearPosition(payload, arrival, &news)
        case .state(let index): tracker.hearState(payload, from: index, arrival, &news, at: now)
        case .endSwitch(let index): tracker.hearSwitch(payload, at: index, arrival, &news, at: now)
        case .otherSensor(let other, let index):
          tracker.hearOtherSensor(payload, of: other, index, arrival)
          continue
        }
        if arrival == .changed { tracker.availability.endDoubtOfReturn() }
        guard arrival == .live else { continue }
        if !tellsAvailability { tracker.doubtOffline(mayHaveLostWord) }
        tracker.availability.endDoubt()
      }
      if news.parts.contains(.endSwitch) { tracker.readSwitches(arrival, &news, at: now) }
      if news.parts.contains(.position) { tracker.applyPosition(arrival, &news, at: now) }
    }
  }

  /// An `offline` that was not retained is in doubt, if the `online` may have been dropped.
  private mutating func doubtOffline(_ mayHaveLostWord: (Topic) -> Bool) {
    for (index, indicator) in device.availability.enumerated()
    where [.known(.offline, .live), .known(.offline, .watcher)].contains(availability.words[index])
      && mayHaveLostWord(indicator.source.topic)
    {
      availability.lapse(index)
    }
  }

  private mutating func hearState(
    _ payload: PayloadReader, from index: Int, _ delivered: Arrival, _ news: inout News,
    at now: Instant
  ) {
    guard !word.ignores(delivered), hearSettings(in: payload, from: index, delivered, at: now)
    else { return }
    let message = payload.message
    var value = message.decoded?.value
    // Its owner has said that the switch at the top is not wired.
    if value == .door(.stopped), told?.sensing == .bothEnds, settings.sensing == .bottomSwitch {
      value = .door(.open)
    }
    if value == nil {
      let selection = device.sources[index].select(from: payload)
      if selection == .nothing {
        lackingTopic = message.topic
        return
      }
      if case .text(let text) = selection {
        value = device.value(of: text)
        if value == nil, device.kind != .door, text.isUnavailable { value = .text("unknown") }
        // Radio sensors share a topic with the neighbours'.
        if value == nil, device.sensor?.binary != nil { return }
        if value == nil, device.sources[index].isForAnother(selection) { return }
      }
    }
    if delivered == .live, device.sensor?.isEvent == true, let value,
      word == .known(.state(value), .live),
      let heard = last?.heard, now.uptime - heard < Self.repeatTime
    {
      last?.heard = now.uptime
      return
    }
    let arrival = dated(delivered)
    let isCorrection = word.evidence == .retained && isAnswerDue(at: now)
    if delivered == .live { (asked, retained) = (nil, RetainedWords()) }
    if arrival == .live { holds = [] } else if delivered == .live { holds.remove(.otherTopics) }
    if arrival.isChange { holds.remove(.witness) }
    guard let value else { return hearNonsense(message, arrival, &news) }
    if disputesAnotherTopic(value, on: message.topic, arrival, &news) { return }

    let before = word
    let isState = value.text != DeviceState.unknown.text
    guard word.hear(isState ? .state(value) : .noState, arrival) else { return }
    (wordTopic, hasWarned) = (message.topic, false)
    guard word.value?.state != nil else {
      if word.evidence != nil { last = nil }
      return
    }
    decoded = message.decoded
    if arrival.isChange, arrival != .live || !isCorrection {
      news.changedFrom = before.value?.state
    }
    if arrival == .live { news.parts.insert(.liveState) }
    if value != before.value?.state { learn(value, after: news.changedFrom, at: now) }
    if value.door?.isMoving == true, before.value?.state != value, arrival.isChange {
      gauge.isOutdated = true
    }
    if word.evidence == .confirmed, before.evidence == nil, last != nil,
      arrival == .unchanged || arrival == .first
    {
      // It is the message that we had, so its time runs on.
      let current = shown(value, heard: last?.heard ?? now.uptime, at: now)
      last?.origin = .retained
      last?.value = current
      if now.uptime >= expiry { giveUpState() }
      return
    }
    take(value, origin: arrival == .live ? .live(now) : .retained, at: now)
    news.isWorthReporting = holds.isEmpty || news.isWorthReporting
  }

  func isAnswerDue(at now: Instant) -> Bool {
    asked.map { now.uptime - $0 < Self.answerTime } == true
  }

  /// What the device knows about a message's age that its topic does not.
  private func dated(_ arrival: Arrival) -> Arrival {
    if arrival == .live, asked != nil, device.isReplyStored { return .storedReply }
    // Another of its topics spoke in the time in which this message was lost.
    if case .missed(let after) = arrival, device.sources.count > 1,
      let heard = last?.origin.updated?.uptime, heard > after
    {
      return .disputed
    }
    return arrival
  }

  private mutating func disputesAnotherTopic(
    _ value: StateValue, on topic: Topic, _ arrival: Arrival, _ news: inout News
  ) -> Bool {
    guard device.kind == .door, device.sources.count > 1,
      word.hearing(.state(value), arrival)?.evidence == .retained, arrival != .storedReply
    else { return false }
    let said = RetainedWords.Word(topic: topic, value: value)
    guard let other = retained.add(said) else { return retained.disagree }
    let claims = [other, said].map { "\($0.topic.name.escaped) retains \($0.value.text)" }
    news.warnings.append("\(claims.joined(separator: ", but ")); clear the one that is out of date")
    word = .known(.noState, .retained)
    last = nil
    return true
  }

  mutating func take(_ said: StateValue, origin: Origin, at now: Instant) {
    let heard = origin.updated?.uptime ?? now.uptime
    let value = shown(said, heard: heard, at: now)
    let isStuck = last?.value == value && last?.isStuck == true
    last = Reading(value: value, origin: origin, heard: heard, isStuck: isStuck)
  }

  private mutating func hearNonsense(_ message: Message, _ arrival: Arrival, _ news: inout News) {
    if device.kind == .door {
      guard word.hear(message.payload.isEmpty ? .cleared : .noState, arrival) else { return }
      if word.evidence != nil { last = nil }
      if message.payload.elementsEqual("unknown".utf8) { return }
    } else if word == .nothing {
      word = .known(.cleared, .retained)
    }
    if !hasWarned { warn(of: message, device.advice(on: message), &news) }
  }

  private mutating func hearAvailability(
    _ payload: PayloadReader, from index: Int, _ arrival: Arrival, _ news: inout News
  ) {
    guard !availability.words[index].ignores(arrival) else { return }
    guard !payload.message.payload.isEmpty else {
      // Removing a stale `online` does not bring a dead device back.
      if availability.words[index] == .doubted(.offline) { return }
      return availability.hear(.cleared, from: index, arrival)
    }
    let indicator = device.availability[index]
    let selection = indicator.source.select(from: payload)
    if case .text(let text) = selection, let isOnline = indicator.words.meaning(of: text) {
      availability.hear(isOnline ? .online : .offline, from: index, arrival)
      // The state that the device came back with may have been dropped too.
      if case .missed = arrival, isOnline, last?.origin == .retained { lapseState() }
    } else if selection != .nothing {
      availability.hear(.unclear, from: index, arrival)
      warn(
        of: payload.message, "set payload_available and payload_not_available to its words", &news)
    }
  }

  private mutating func hearObstruction(
    _ payload: PayloadReader, from index: Int, _ arrival: Arrival, _ news: inout News
  ) {
    let indicator = device.obstructions[index]
    guard !obstructions[index].ignores(arrival), !payload.message.payload.isEmpty,
      case let selection = indicator.source.select(from: payload), selection != .nothing
    else { return }
    if case .text(let text) = selection, let isObstructed = indicator.words.meaning(of: text) {
      obstructions[index].hear(isObstructed, arrival)
      return
    }
    // An obstruction stands until the sensor says that the way is clear.
    let stands = obstructions[index].asLapsed.fears(true)
    if stands { obstructions[index].lapse() } else { obstructions[index].hear(nil, arrival) }
    guard selection != .text(DeviceState.unknown.text) else { return }
    warn(of: payload.message, "set payload_obstructed and payload_clear to its words", &news)
  }

  private mutating func hearOtherSensor(
    _ payload: PayloadReader, of other: Int, _ index: Int, _ arrival: Arrival
  ) {
    guard let sensor = device.door?.otherSensors[other][index],
      case .text(let text) = sensor.source.select(from: payload)
    else { return }
    otherSensors[other].hear(sensor.words.meaning(of: text), arrival)
  }

  mutating func warn(of message: Message, _ advice: String, _ news: inout News) {
    let isCommand = device.door?.actuator?.topics.contains(message.topic) == true
    let payload =
      message.payload.isEmpty ? "an empty payload" : isCommand ? "a message" : message.quotedPayload
    warnOnce("cannot use \(payload) on \(message.topic.name.escaped); \(advice)", &news)
  }

  /// Until the device has made sense again.
  mutating func warnOnce(_ text: String, _ news: inout News) {
    if !hasWarned { news.warnings.append(text) }
    hasWarned = true
  }
}
