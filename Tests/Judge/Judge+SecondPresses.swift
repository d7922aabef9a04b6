/// Whether a press ran into a movement that this machine knew of.
extension Judge {
  func repetition(by press: Press, _ command: Command, after earlier: [Press]) -> Standing {
    let standing = overlap(of: press, command, with: earlier)
    let since = press.sent - record.doors[press.door].travelTime
    guard case .refuted = standing, record.looksOlder(since, at: press.sent) else {
      return standing
    }
    return .excused(.clockAhead)
  }

  private func overlap(of press: Press, _ command: Command, with earlier: [Press]) -> Standing {
    if earlier.contains(where: { $0.command == press.command }) { return .refuted("pressed twice") }
    if command.flags.contains(.again) {
      guard let last = earlier.last, press.sent - last.sent < Self.pressGap else { return .upheld }
      return .refuted("pressed again within 2 s")
    }
    guard command.verb != .stop else { return .upheld }
    if let last = earlier.last, isUnderWay(last, at: press, command) {
      return falseArrival(before: press, since: last.sent).map(Standing.excused)
        ?? .refuted("pressed during the travel that #\(last.process) began at \(last.sent.clock)")
    }
    guard !record.doors[press.door].isDirectional, let seen = startSeen(before: press) else {
      return .upheld
    }
    guard seen.isClear else { return .excused(.answerOrStart) }
    if command.flags.contains(.force), isRetainedAsOffline(press.door, at: seen.time) {
      return .excused(.forced)
    }
    return falseArrival(before: press, since: seen.time).map(Standing.excused)
      ?? .refuted("pressed a door that was seen to start at \(seen.time.clock)")
  }

  private func isRetainedAsOffline(_ door: Int, at time: Time) -> Bool {
    words[door].contains {
      $0.meaning.allows == Meaning.online(false).allows && $0.time < time && $0.storedUntil > time
    }
  }

  /// Whether the movement that `last` began goes on, or is still to come. A directional door may be
  /// turned round, and sent back once somebody else has done that.
  private func isUnderWay(_ last: Press, at press: Press, _ command: Command) -> Bool {
    let door = record.doors[press.door]
    guard press.sent - last.sent < door.travelTime - 0.01, let effect = last.effect,
      States.moving.contains(effect.state), door.truth(at: press.sent).time <= effect.time
    else { return false }
    guard door.isDirectional else { return true }
    return last.command.map { record.commands[$0].verb } == command.verb
      && last.command.map { record.commands[$0].flags.contains(.halfWay) }
        == command.flags.contains(.halfWay)
      && lastWord(.press, of: press.door, at: press.sent)?.time ?? 0 < last.sent
  }

  /// How an old word, late or brought back by the broker, has told of an arrival since `time`.
  private func falseArrival(before press: Press, since time: Time) -> Excuse? {
    let ends: States = record.doors[press.door].hasOneSwitch ? .closed : .resting
    var previous: [Meaning.Aspect: States] = [:]
    for word in words[press.door] where word.time <= press.sent {
      let before = previous.updateValue(word.meaning.allows, forKey: word.meaning.aspect)
      if word.time > time, before != word.meaning.allows, word.meaning.allowsOnly(ends) {
        return .lateWord
      }
    }
    let isLost = record.storeLosses.contains { $0 > time - Self.roundTrip && $0 < press.sent }
    return isLost ? .storeLost : nil
  }

  /// When a process on this machine saw the start of the movement that the press ran into. It is
  /// not clear if that process had only a retained `closed`, and had asked for the state.
  private func startSeen(before press: Press) -> (time: Time, isClear: Bool)? {
    let door = record.doors[press.door]
    let (start, state) = door.truth(at: press.sent)
    guard States.moving.contains(state) else { return nil }
    let recent = max(start - 0.5, press.sent - door.travelTime + 0.01)
    var previous: Word?
    var seen: (time: Time, isClear: Bool)?
    for word in words[press.door] where word.time < press.sent {
      // A door that was `closed` before its controller went away may have been opened long ago.
      let isAway = word.meaning.allows == Meaning.online(false).allows
      defer { if word.meaning.aspect == .state || isAway { previous = word } }
      guard word.time > recent else { continue }
      let leftBottom =
        door.hasOneSwitch && word.meaning.allows == Meaning.state(.open).allows
        && previous?.meaning.allows.contains(.closed) == true
      for hearing in word.hearings where hearing.isLive && hearing.time < press.sent {
        if word.meaning.aspect == .press, watchers[press.door].contains(hearing.process) {
          return (word.time, true)
        }
        for before in previous?.hearings ?? []
        where leftBottom && before.process == hearing.process
          && before.connection == hearing.connection && before.time <= hearing.time
        {
          if before.isLive || !door.canBeAsked { return (word.time, true) }
          seen = (word.time, false)
        }
      }
    }
    return seen
  }
}
