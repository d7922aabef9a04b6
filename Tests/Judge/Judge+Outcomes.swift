/// Whether each exit code was true.
extension Judge {
  /// How long a door may take to act on a press that is on its way, as after its own alarm.
  private static let reactionTime: Time = 6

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
    if command.exit != 0 { judgeRefusal(of: command, press, claim([])) }
    guard let exit = command.exit, exit != 6 else { return }
    guard exit == 0 else {
      if press != nil { find(.falseSuccess, claim([]), "exited \(exit), yet had pressed") }
      return
    }
    guard !command.flags.contains(.dryRun) else { return }
    let (isTrue, standing) = success(of: command, press, claim)
    if case .refuted(let reason) = standing {
      find(.falseSuccess, claim([]), "exited 0 from \(command.verb), though \(reason)")
    }
    let isAssumed = door.assumesClosed && command.verb == .close
    verdict.count(isAssumed ? .assumed : .exits, isWrong: !isTrue, standing)
  }

  private func success(of command: Command, _ press: Press?, _ claim: (States) -> Answer)
    -> (isTrue: Bool, Standing)
  {
    let (door, end) = (record.doors[command.door], claim([]).time)
    if command.verb == .trigger || press != nil, press?.arrived ?? .infinity > end {
      // Somebody else may have brought the door there, but a stop is its own whole job.
      if command.flags.contains(.noWait) || [.trigger, .stop].contains(command.verb) {
        return (false, .refuted("the broker had no press"))
      }
    }
    if command.verb == .trigger || press.map({ claimsOnlySending(command, $0) }) == true {
      return (true, .upheld)
    }
    let target = command.flags.contains(.halfWay) ? .stopped : command.verb.target
    if command.flags.contains(.noWait) {
      let isMidway = command.flags.contains(.halfWay)
      let aim = claim(isMidway ? [.moving, .stopped] : [command.verb.movement, target])
      let isTrue = wasTrue(aim) || door.was(aim.state, from: end, to: end + Self.reactionTime)
      let standing = command.verb == .stop || isMidway ? .upheld : underWay(command, claim)
      guard !isTrue else { return (true, standing) }
      return (false, standing.or(.excused(silence(behind: aim))))
    }
    guard command.verb == .stop else { return (wasTrue(claim(target)), backing(of: claim(target))) }
    if let press, let (time, way) = press.effect, States.moving.contains(way), time < end {
      let standing = standing(
        of: Answer(
          .known.subtracting(way), door: press.door, by: press.process, asked: command.start,
          horizon: min(end, time + door.settleTime), time: min(end, time + door.settleTime)),
        in: [.state], countingOthers: false)
      return (false, standing.or(.excused(.untold)))
    }
    let isTrue = wasTrue(claim(.resting))
    if isTrue, knewStuck(claim(.moving)) { return (true, .upheld) }
    guard press == nil, door.isDirectional, door.hasOneSwitch,
      !record.presses.contains(where: { isLike(command, $0, until: end) })
    else { return (isTrue, backing(of: claim(.resting))) }
    // A stop costs such a door nothing, so only `closed` is a reason not to send it.
    return (isTrue, backing(of: claim(.closed)))
  }

  /// No state can confirm a stop to a directional door that does not report its movement, or that
  /// had said `open`.
  private func claimsOnlySending(_ command: Command, _ press: Press) -> Bool {
    guard !command.flags.contains(.noWait) else { return true }
    let door = record.doors[command.door]
    guard command.verb == .stop, door.isDirectional else { return false }
    guard press.effect.map({ States.resting.contains($0.state) }) != false else { return false }
    let hasReadOpen = words(.state, of: command.door, until: press.sent).contains { word in
      word.meaning.allows.contains(.open)
        && word.hearings.contains {
          $0.process == press.process && (command.start...press.sent).contains($0.time)
        }
    }
    return door.sensing != .words || hasReadOpen
      || !standing(of: claim(.open, behind: press), countingOthers: false).isRefuted
  }

  /// A `--no-wait` that sent nothing says that the door is there, or on its way.
  private func underWay(_ command: Command, _ claim: (States) -> Answer) -> Standing {
    let (way, since) = (command.verb.movement, command.start - recent(for: command.door))
    let isSent =
      record.presses.contains { isLike(command, $0, until: command.end) }
      || words[command.door].contains { word in
        (word.meaning.aspect == .press || command.verb == .open)
          && word.hearings.contains { $0.isLive && $0.time > since && $0.time <= command.end }
      }
    guard isSent else {
      if knewStuck(claim(way)) { return .refuted("the door was known to be stuck") }
      let standing = standing(of: claim([way, command.verb.target]))
      return standing.or(freshness(of: claim([way, command.verb.target])))
    }
    // The door may not have shown the earlier press yet. It must not be going the other way.
    let other = States.moving.subtracting(way)
    let run = words(.state, of: command.door, until: command.end).reversed().prefix {
      $0.meaning.allows == Meaning.state(other).allows
    }
    guard let began = run.last?.time else { return .upheld }
    let lastPress = max(
      record.presses.last { isLike(command, $0, until: command.end) }?.sent ?? -.infinity,
      lastWord(.press, of: command.door, at: command.end)?.time ?? -.infinity)
    // That press is to turn it round.
    guard lastPress < began - Self.roundTrip || !record.doors[command.door].isDirectional else {
      return .upheld
    }
    return standing(of: claim(States.known.subtracting(other)))
  }

  /// Whether the press is a recent one of the same command, whose outcome `command` may share.
  private func isLike(_ command: Command, _ press: Press, until end: Time) -> Bool {
    press.door == command.door && self.command(behind: press)?.verb == command.verb
      && press.sent > command.start - recent(for: press.door) && press.sent <= end
  }

  private func recent(for door: Int) -> Time { record.doors[door].travelTime + 0.1 }
}
