import TextKit

/// What a door's end switches and position do to its state.
extension Tracker {
  mutating func hearSwitch(
    _ payload: PayloadReader, at index: Int, _ words: PayloadMap<Bool>, _ arrival: Arrival,
    _ news: inout News, at now: Instant
  ) {
    let (before, source) = (whereabouts.switches[index].isOn, device.sources[index])
    let selection = before.ignores(arrival) ? .nothing : source.select(from: payload)
    if selection == .nothing { return }
    var isOn: Bool?
    if case .text(let text) = selection { isOn = words.meaning(of: text) }
    guard whereabouts.switches[index].isOn.hear(isOn, arrival) else { return }
    let isCorrection = before.evidence == .retained && isAnswerDue(at: now)
    if arrival == .live || before != .lapsed(isOn) {
      whereabouts.switches[index].heard = now.uptime
    }
    whereabouts.switches[index].origin = arrival == .live ? .live(now) : .retained
    if before.value == .some(true), isOn == false, arrival.isChange, !isCorrection {
      whereabouts.setOff(index == 0 ? .closing : .opening, at: now.uptime)
    }
    if case .missed = arrival {
      // The switch that is read after this one may have lost a message too.
      for later in whereabouts.switches.indices.dropFirst(index + 1) {
        whereabouts.switches[later].isOn.lapse()
      }
    }
    if isOn == nil {
      let advice = "set payload_on and payload_off of that end switch to its words"
      warn(of: payload.message, source.advice(on: payload.message.payload, words: advice), &news)
    }
    wordTopic = payload.message.topic
    news.parts.insert(.endSwitch)
  }

  /// Once every switch in a message has been heard.
  mutating func readSwitches(_ arrival: Arrival, _ news: inout News, at now: Instant) {
    let (before, switches) = (word.value?.state, whereabouts.switches)
    word = whereabouts.switchWord
    let oldest = switches.map(\.heard).min() ?? now.uptime
    if word.evidence == .live, asked.map({ oldest >= $0 }) ?? true {
      (asked, isGathering) = (nil, false)
    }
    guard let said = word.value?.state else {
      if word.evidence != nil { last = nil }
      if switches.count(where: { $0.isOn.value == .some(true) }) > 1 {
        warnOnce("both of its end switches are on; check them, and their payload_on", &news)
      }
      return
    }
    hasWarned = false
    if switches.contains(where: { $0.isOn.value == .some(true) }) { whereabouts.forgetMovement() }
    if arrival.isChange { news.changedFrom = before }
    take(said, origin: arrival == .live ? .live(now) : .retained, at: now)
    // Each switch must keep reporting, or the state expires.
    last?.heard = oldest
    if now.uptime >= expiry { giveUpState() }
    news.isWorthReporting = !isGathering
  }

  /// Takes the state of a door with end switches from a watcher. Returns whether any was taken.
  mutating func adoptSwitches(_ theirs: Knowledge<Word>, record: SavedReading?, at now: Instant)
    -> Bool
  {
    var isTaken = false
    for index in whereabouts.switches.indices {
      let level = theirs.map { word -> Bool?? in
        guard case .door(let state)? = word.state else { return .some(nil) }
        return whereabouts.levels(in: state)[index]
      }
      guard whereabouts.switches[index].isOn.adopt(level) else { continue }
      whereabouts.switches[index].heard = record?.updated?.uptime ?? now.uptime
      isTaken = true
    }
    word = whereabouts.switchWord
    if isTaken, whereabouts.heading == nil, let record, let way = DoorState(rawValue: record.value),
      way.isMoving
    {
      whereabouts.setOff(way, at: record.since.uptime)
    }
    return isTaken
  }

  mutating func hearPosition(_ payload: PayloadReader, _ arrival: Arrival, _ news: inout News) {
    guard let gauge = device.door?.position, !whereabouts.position.ignores(arrival) else { return }
    let selection = gauge.source.select(from: payload)
    if selection == .nothing { return }
    var percent: Double?
    if case .text(let text) = selection { percent = gauge.percent(of: text) }
    if whereabouts.position.hear(percent, arrival) { news.parts.insert(.position) }
    // The movement that we last heard of has reached its end, so the retained state is not older.
    if arrival == .changed, let percent, percent == 0 || percent == 100,
      word == .lapsed(.state(.door(percent == 0 ? .closing : .opening)))
    {
      word = .nothing
    }
  }

  /// Once the state in the same message has been heard too.
  mutating func applyPosition(_ arrival: Arrival, _ news: inout News, at now: Instant) {
    guard let said = word.value?.state, case .door(let state) = said, let last else {
      return whereabouts.notePosition(while: nil)
    }
    if whereabouts.position.evidence == nil, whereabouts.switches.isEmpty {
      // Only the position tells `open` from `stopped`.
      if state == .open || state == .stopped { giveUpState() }
      return
    }
    let isSettled = arrival != .live || whereabouts.settles(state)
    whereabouts.notePosition(while: state)
    guard isSettled, shown(said, heard: last.heard, at: now) != last.value else { return }
    // The state that followed it may have been dropped too.
    if case .missed = arrival { return word.lapse() }
    if arrival == .live, news.changedFrom == nil { news.changedFrom = last.value }
    take(said, origin: arrival == .live ? .live(now) : last.origin, at: now)
  }
}
