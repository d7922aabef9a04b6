/// What showed that a door was on its way, where its state does not say so.
extension Judge {
  /// Refutes a claim of rest if the door was moving, and the start of that was known.
  func travel(behind answer: Answer) -> Standing {
    let door = record.doors[answer.door]
    guard let start = door.departure(before: answer.time), start < answer.horizon else {
      return .upheld
    }
    let recent = answer.time - door.travelTime + 0.1
    var sign: (time: Time, text: String)?
    if let press = record.presses.last(where: {
      $0.door == answer.door && $0.sent < answer.asked && $0.sent > recent
        && $0.effect?.time ?? 0 >= start
    }) {
      sign = (press.sent, "#\(press.process) had pressed at \(press.sent.clock)")
    } else if let word = words(.press, of: answer.door, until: answer.time).last(where: {
      $0.time > max(start - 0.5, recent) && reach($0, for: answer) != nil
    }) {
      sign = (word.time, "it was heard to be pressed at \(word.time.clock)")
    } else if let time = lastSightAtSwitch(before: answer), time > recent {
      sign = (time, "it was seen at its switch at \(time.clock)")
    }
    guard let sign else { return .upheld }
    return falseArrival(of: answer.door, from: sign.time, to: answer.time).map(Standing.excused)
      ?? .refuted(sign.text)
  }

  /// When a door that is known to have left its one switch was last known to be there.
  private func lastSightAtSwitch(before answer: Answer) -> Time? {
    let sensing = record.doors[answer.door].sensing
    guard sensing == .bottomSwitch || sensing == .topSwitch else { return nil }
    let end: States = sensing == .bottomSwitch ? .closed : .open
    let states = words(.state, of: answer.door, until: answer.time)
    func isKnown(_ word: Word) -> Bool { !word.isRevived && reach(word, for: answer) != nil }
    guard let off = states.lastIndex(where: isKnown),
      states[off].meaning.allowsOnly(.known.subtracting(end)),
      let on = states[..<off].lastIndex(where: { $0.meaning.allowsOnly(end) && isKnown($0) })
    else { return nil }
    let left =
      words[answer.door].first { $0.time > states[on].time && !$0.meaning.allows.contains(end) }?
      .time ?? answer.time
    // A word that was read when it was already out of date does not tell when the door was there.
    // Nor does a retained one of a door that is asked: its start looks just like its answer.
    let needsLive = record.doors[answer.door].canBeAsked
    let sights = states[on].hearings.filter {
      counts($0, for: answer) && $0.time < left + 0.1 && record.processes[$0.process].start < left
        && ($0.isLive || !needsLive)
    }
    return sights.map { sight in
      let sawItLeave = states[(on + 1)...].contains { word in
        !word.meaning.allows.contains(end)
          && word.hearings.contains { $0.process == sight.process && counts($0, for: answer) }
      }
      let cut = record.processes[sight.process].troubles.first {
        $0.kind == .disconnected && $0.start > sight.time
      }
      return min(left, sawItLeave ? cut?.start ?? left : sight.time)
    }.max()
  }

  /// How an old word, late or brought back by the broker, told of an arrival in this time.
  func falseArrival(of door: Int, from start: Time, to end: Time) -> Excuse? {
    let facts = record.doors[door]
    let ends: States = facts.hasOneSwitch ? .closed : .resting
    for aspect in [Meaning.Aspect.state, .position] {
      let said = words(aspect, of: door, until: end)
      for index in said.indices.dropFirst() where said[index].time > start {
        let (word, allows) = (said[index], said[index].meaning.allows)
        guard word.meaning.allowsOnly(ends), said[index - 1].meaning.allows != allows,
          word.wasHeard(until: end)
        else { continue }
        // One that was taken back within the settle time is no arrival.
        let next = said[index...].first { $0.meaning.allows != allows && $0.wasHeard(until: end) }
        guard next?.time ?? .infinity > word.time + facts.settleTime - 0.1 else { continue }
        return word.isRevived ? .storeLost : .lateWord
      }
    }
    return nil
  }
}
