import TextKit

/// What a door's end switches and position do to its state.
extension Tracker {
  mutating func hearSwitch(
    _ payload: PayloadReader, at index: Int, _ arrival: Arrival, _ news: inout News, at now: Instant
  ) {
    guard case .endSwitches(let words)? = device.door?.sense, var all = switches?.all,
      let source = device.sources.first(where: {
        $0.endSwitch == index && $0.topic == payload.message.topic
      })
    else { return }
    let before = all[index].isOn
    let selection = before.ignores(arrival) ? .nothing : source.select(from: payload)
    if selection == .nothing { return }
    var isOn: Bool?
    if case .text(let text) = selection { isOn = words[index].meaning(of: text) }
    if isOn == nil, source.isForAnother(selection) { return }
    guard all[index].isOn.hear(isOn, arrival) else { return }
    if arrival == .live || before != .lapsed(isOn) { all[index].heard = now.uptime }
    all[index].origin = arrival == .live ? .live(now) : .retained
    if case .missed = arrival {
      // The switch that is read after this one may have lost a message too.
      for later in all.indices.dropFirst(index + 1) { all[later].isOn.lapse() }
    }
    switches?.all = all
    if isOn == nil {
      let advice = "set payload_on and payload_off of that end switch to its words"
      warn(of: payload.message, source.advice(on: payload.message.payload, words: advice), &news)
    }
    wordTopic = payload.message.topic
    news.parts.insert(.endSwitch)
  }

  /// Once every switch in a message has been heard.
  mutating func readSwitches(_ arrival: Arrival, _ news: inout News, at now: Instant) {
    guard let all = switches?.all, let next = switches?.word else { return }
    let isCorrection = word.evidence == .retained && isAnswerDue(at: now)
    let before = arrival.isChange && !isCorrection ? word.value?.state : nil
    word = next
    let oldest = all.map(\.heard).min() ?? now.uptime
    if word.evidence == .live, asked.map({ oldest >= $0 }) ?? true {
      (asked, holds) = (nil, [])
    }
    guard let said = word.value?.state else {
      if word.evidence != nil { last = nil }
      if all.count(where: { $0.isOn.value == .some(true) }) > 1 {
        warnOnce("both of its end switches are on; check them, and their payload_on", &news)
      }
      return
    }
    hasWarned = false
    news.changedFrom = before
    if arrival.isChange || !isAnswerDue(at: now) { learn(said, after: before, at: now) }
    take(said, origin: arrival == .live ? .live(now) : .retained, at: now)
    // Each switch must keep reporting, or the state expires.
    last?.heard = oldest
    if now.uptime >= expiry { giveUpState() }
    news.isWorthReporting = holds.isEmpty
  }

  /// Takes what all processes believe of the door.
  mutating func believe(_ belief: DoorBelief, at now: Instant) -> [Event] {
    guard self.belief != belief else { return [] }
    self.belief = belief
    return endSensing == nil ? [] : change(at: now) { tracker, _ in tracker.reshow(at: now) }
  }

  mutating func hearPosition(_ payload: PayloadReader, _ arrival: Arrival, _ news: inout News) {
    guard let scale = device.door?.position, !gauge.position.ignores(arrival) else { return }
    let selection = scale.source.select(from: payload)
    if selection == .nothing { return }
    var percent: Double?
    if case .text(let text) = selection { percent = scale.percent(of: text) }
    // A retained `open` that only a position could explain must be said again to go with a new one.
    if case .doubted = gauge.position, arrival == .live, last?.origin == .retained,
      last?.value == .door(.open), percent != 100
    {
      word.lapse()
    }
    if gauge.position.hear(percent, arrival) { news.parts.insert(.position) }
    // The movement that we last heard of has reached its end, so the retained state is not older.
    if arrival == .changed, let percent, percent == 0 || percent == 100,
      word == .lapsed(.state(.door(percent == 0 ? .closing : .opening)))
    {
      word = .nothing
    }
    // The door has moved since the two were in doubt together.
    if arrival == .changed, word == .doubted(nil) { word = .nothing }
  }

  /// Once the state in the same message has been heard too.
  mutating func applyPosition(_ arrival: Arrival, _ news: inout News, at now: Instant) {
    guard endSensing == nil, let said = word.value?.state, let state = said.door, let last else {
      return gauge.notePosition(while: nil)
    }
    guard gauge.position.evidence != nil else {
      // Only the position tells `open` from `stopped`.
      if state == .open || state == .stopped { giveUpState() }
      return
    }
    let isSettled = arrival != .live || gauge.settles(state)
    gauge.notePosition(while: state)
    guard isSettled, shown(said, heard: last.heard, at: now) != last.value else { return }
    // The state that followed it may have been dropped too.
    if case .missed = arrival { return word.lapse() }
    if arrival == .live, news.changedFrom == nil { news.changedFrom = last.value }
    take(said, origin: arrival == .live ? .live(now) : last.origin, at: now)
  }
}
