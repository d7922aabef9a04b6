/// Whether each press was asked for, once, in time, and the right way.
extension Judge {
  /// The oldest that the last round trip may be at a press, and the time that a press may take.
  private static let freshness: Time = 1.01
  /// The least time between two presses with `--again`.
  static let pressGap: Time = 1.99
  /// The longest that a round trip may take.
  static let roundTrip: Time = 3

  mutating func judgePress(_ index: Int) {
    let press = record.presses[index]
    guard let command = command(behind: press), command.door == press.door,
      !command.flags.contains(.dryRun)
    else { return find(.unaskedPress, press, "pressed with no command for that") }
    let earlier = record.presses[..<index].filter { $0.door == press.door }
    if isCalledOff(press, command) {
      find(.unaskedPress, press, "pressed though it was called off")
    }
    if let reason = lateness(of: press, command) { find(.latePress, press, reason) }
    if press.arrived < .infinity, press.arrived > press.sent + Self.freshness {
      verdict.excuse(.leftMachine)
    }
    judgeMove(press, command, after: earlier)
    judgeClose(press, command, after: earlier)
    if let proviso = command.proviso { judge(proviso, at: press, command) }
  }

  func claim(_ state: States, behind press: Press) -> Answer {
    Answer(
      state, door: press.door, by: press.process,
      asked: command(behind: press)?.start ?? press.sent,
      horizon: press.horizon, time: press.sent)
  }

  mutating func find(_ fault: Fault, _ press: Press, _ text: String) {
    find(fault, claim([], behind: press), text)
  }

  private func isCalledOff(_ press: Press, _ command: Command) -> Bool {
    if command.interrupted < press.sent { return true }
    guard command.verb == .close, let delay = record.doors[press.door].warningDelay else {
      return false
    }
    // Its own warning is one of those that sounded since it began, so take the last that can be.
    let warned = record.doors[press.door].warnings.last { $0 <= press.sent - delay } ?? .infinity
    return record.commands.contains {
      $0.door == press.door && ($0.verb == .stop || $0.verb == .open) && !$0.flags.contains(.dryRun)
        && $0.start > warned && $0.start < press.sent
    }
  }

  /// The uptime after which a command may send nothing: its timeout, and the pauses of the rules.
  func deadline(of command: Command) -> Time {
    let door = record.doors[command.door]
    let mayClose = [.close, .trigger].contains(command.verb) || command.flags.contains(.halfWay)
    let warning = mayClose ? door.warningDelay.map { $0 + Self.roundTrip } : nil
    let gap = command.flags.contains(.again) ? Self.pressGap : 0
    return command.start + command.timeout + door.settleTime + (warning ?? 0) + gap + 0.02
  }

  private func lateness(of press: Press, _ command: Command) -> String? {
    if press.sent > min(command.end, deadline(of: command)) { return "pressed after its time" }
    guard press.sent - press.lastRoundTrip > Self.freshness else { return nil }
    return "pressed with no round trip in the last second"
  }
}

extension Command.Verb {
  /// Where a push button must find the door for this to come out right.
  var origin: States { self == .open ? .closed : self == .close ? .open : .moving }
  var movement: States { self == .open ? .opening : self == .close ? .closing : .resting }
  var target: States { self == .open ? .open : self == .close ? .closed : .resting }
}
