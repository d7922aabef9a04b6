/// Whether each exit code was true.
extension Judge {
  mutating func judgeOutcome(_ index: Int) {
    let command = record.commands[index]
    let door = record.doors[command.door]
    let press = record.presses.first { $0.command == index }
    let process = record.processes[command.process]
    let end = min(command.end, process.end, record.end)
    func claim(_ state: States) -> Answer {
      Answer(
        state, door: command.door, by: command.process, asked: command.start,
        horizon: press?.sent ?? command.start, time: end)
    }
    // It may wait for one travel of another's, which a fresh start from the bottom can prolong.
    let longest = deadline(of: command) + 2 * (door.travelTime + door.settleTime + Self.roundTrip)
    if end > longest, !process.had([.suspended], from: command.start, to: end) {
      find(.overrun, claim([]), "was still at its \(command.verb)")
    }
    if command.mustSucceed, command.exit != 0 {
      find(.lastingRefusal, claim([]), "could not \(command.verb)")
    }
    guard let exit = command.exit, exit != 6 else { return }
    guard exit == 0 else {
      if press != nil { find(.falseSuccess, claim([]), "exited \(exit), yet had pressed") }
      return
    }
    guard !command.flags.contains(.dryRun) else { return }
    var text: String { "exited 0 from \(command.verb)" }
    if command.verb == .trigger || press.map({ claimsOnlySending(command, $0) }) == true {
      // A stop that was lost may still be confirmed by a door that stands still.
      let isMoot =
        command.verb == .stop && !command.flags.contains(.noWait)
        && States.resting.contains(door.truth(at: end).state)
      if press?.arrived ?? .infinity > end, !isMoot {
        find(.falseSuccess, claim([]), "\(text), and the broker had no press")
      }
    } else if command.flags.contains(.noWait) {
      judgeUnderWay(command, claim)
    } else if command.verb == .stop, press == nil, door.isDirectional, door.hasOneSwitch,
      !record.presses.contains(where: { isLike(command, $0, until: end) })
    {
      hold(claim(.closed), as: .falseSuccess, "\(text), and sent nothing to a door that may move")
    } else if command.verb != .stop || !knewStuck(claim(.moving)) {
      let target = command.flags.contains(.halfWay) ? .stopped : command.verb.target
      hold(claim(target), as: .falseSuccess, text)
    }
  }

  /// No state can confirm a stop to a directional door that had said `open`, as one with a single
  /// reed switch does all the way.
  private func claimsOnlySending(_ command: Command, _ press: Press) -> Bool {
    guard !command.flags.contains(.noWait) else { return true }
    guard command.verb == .stop, record.doors[command.door].isDirectional else { return false }
    let hasReadOpen = words[command.door].contains { word in
      word.meaning.aspect == .state && word.meaning.allows.contains(.open)
        && word.hearings.contains {
          $0.process == press.process && (command.start...press.sent).contains($0.time)
        }
    }
    if hasReadOpen { return true }
    if case .refuted = standing(of: claim(.open, behind: press)) { return false }
    return true
  }

  /// A `--no-wait` that sent nothing says that the door is there, or on its way.
  private mutating func judgeUnderWay(_ command: Command, _ claim: (States) -> Answer) {
    let text = "called its \(command.verb) done or under way"
    guard command.verb != .stop, !command.flags.contains(.halfWay) else { return }
    let (way, since) = (command.verb.movement, command.start - recent(for: command.door))
    let isSent =
      record.presses.contains { isLike(command, $0, until: command.end) }
      || words[command.door].contains { word in
        (word.meaning.aspect == .press || command.verb == .open)
          && word.hearings.contains { $0.isLive && $0.time > since && $0.time <= command.end }
      }
    if isSent {
      // The door may not have shown the earlier press yet. It must not be going the other way.
      let other = States.moving.subtracting(way)
      let states = words[command.door].filter {
        $0.meaning.aspect == .state && $0.time <= command.end
      }
      let run = states.reversed().prefix { $0.meaning.allows == Meaning.state(other).allows }
      guard let began = run.last?.time else { return }
      let lastPress = max(
        record.presses.last { isLike(command, $0, until: command.end) }?.sent ?? -.infinity,
        lastWord(.press, of: command.door, at: command.end)?.time ?? -.infinity)
      // That press is to turn it round.
      guard lastPress < began - Self.roundTrip || !record.doors[command.door].isDirectional else {
        return
      }
      hold(claim(States.known.subtracting(other)), as: .falseSuccess, text)
    } else if knewStuck(claim(way)) {
      find(.falseSuccess, claim(way), "\(text), though the door was known to be stuck")
    } else {
      hold(claim([way, command.verb.target]), as: .falseSuccess, text)
    }
  }

  /// Whether the press is a recent one of the same command, whose outcome `command` may share.
  private func isLike(_ command: Command, _ press: Press, until end: Time) -> Bool {
    press.door == command.door && press.command.map { record.commands[$0].verb } == command.verb
      && press.sent > command.start - recent(for: press.door) && press.sent <= end
  }

  private func recent(for door: Int) -> Time { record.doors[door].travelTime + 0.01 }
}
