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
    guard let number = press.command, case let command = record.commands[number],
      command.door == press.door, !command.flags.contains(.dryRun)
    else { return find(.unaskedPress, press, "pressed with no command for that") }
    let earlier = record.presses[..<index].filter { $0.door == press.door }
    if isCalledOff(press, command) {
      find(.unaskedPress, press, "pressed though it was called off")
    }
    if let reason = lateness(of: press, command) { find(.latePress, press, reason) }
    if press.arrived < .infinity, press.arrived > press.sent + Self.freshness {
      verdict.excuse(.leftMachine)
    }
    switch repetition(by: press, command, after: earlier) {
    case .refuted(let reason): find(.secondPress, press, reason)
    case .excused(let excuse): verdict.excuse(excuse)
    case .upheld: judgeDirection(of: press, command)
    }
    if command.verb == .close || lowers(press, command) {
      judgeClose(press, command, after: earlier)
    }
    if let proviso = command.proviso { judge(proviso, at: press, command) }
  }

  func claim(_ state: States, behind press: Press) -> Answer {
    Answer(
      state, door: press.door, by: press.process,
      asked: press.command.map { record.commands[$0].start } ?? press.sent, horizon: press.horizon,
      time: press.sent)
  }

  mutating func find(_ fault: Fault, _ press: Press, _ text: String) {
    find(fault, claim([], behind: press), text)
  }

  /// Whether it sends a door half way that is known to be at the top.
  private func lowers(_ press: Press, _ command: Command) -> Bool {
    guard command.flags.contains(.halfWay),
      case .refuted = standing(of: claim(.known.subtracting(.open), behind: press))
    else { return false }
    return true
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
    let mayClose = command.verb == .close || command.flags.contains(.halfWay)
    let warning = mayClose ? door.warningDelay.map { $0 + Self.roundTrip } : nil
    let gap = command.flags.contains(.again) ? Self.pressGap : 0
    return command.start + command.timeout + door.settleTime + (warning ?? 0) + gap + 0.02
  }

  private func lateness(of press: Press, _ command: Command) -> String? {
    if press.sent > min(command.end, deadline(of: command)) { return "pressed after its time" }
    guard press.sent - press.lastRoundTrip > Self.freshness else { return nil }
    return "pressed with no round trip in the last second"
  }

  private mutating func judgeDirection(of press: Press, _ command: Command) {
    let door = record.doors[press.door]
    guard command.verb != .trigger, !(command.verb == .stop && door.isDirectional) else { return }
    let wanted: States = command.verb == .stop ? .resting : command.verb.movement
    let isWrong = !press.hasDirection && press.effect.map { !wanted.contains($0.state) } ?? false
    if command.flags.contains(.force), command.verb != .stop {
      if isWrong { verdict.excuse(.forced) }
      return
    }
    let basis = claim(
      door.isDirectional || press.hasDirection ? .known : command.verb.origin, behind: press)
    let fault: Fault = isWrong ? .wrongDirection : .staleAnswer
    var text: String { "pressed to \(command.verb), as if the door were \(basis.state)" }
    if command.verb == .stop, knewStuck(basis) {
      return find(fault, press, "\(text), though it was known to be stuck")
    }
    if !door.isDirectional, door.canBeAsked, command.verb != .stop, !hadLiveState(basis) {
      return find(fault, press, "\(text), though it had not answered")
    }
    switch standing(of: basis) {
    case .refuted(let reason): find(fault, press, "\(text), though \(reason)")
    case .excused(let excuse): verdict.excuse(excuse)
    case .upheld where isWrong:
      let truth = door.truth(at: press.sent).state
      let isHidden =
        command.verb == .close
        ? door.hasOneSwitch && truth != .closed : door.sensing == .topSwitch && truth != .open
      verdict.excuse(basis.state.contains(truth) ? .overtaken : isHidden ? .oneSwitch : .untold)
    case .upheld: break
    }
  }

  /// Whether the process, or a watcher that it could ask, had a state that was not retained.
  private func hadLiveState(_ answer: Answer) -> Bool {
    words[answer.door].contains { word in
      word.meaning.aspect == .state
        && word.hearings.contains {
          let process = record.processes[$0.process]
          return $0.isLive && $0.time <= answer.time
            && ($0.process == answer.process || (process.isWatcher && process.end > answer.asked))
        }
    }
  }

  private mutating func judgeClose(_ press: Press, _ command: Command, after earlier: [Press]) {
    let door = record.doors[press.door]
    if let delay = door.warningDelay,
      !door.warnings.contains(where: { $0 >= command.start && $0 <= press.sent - delay })
    {
      find(.unsafeClose, press, "closed without its warning")
    }
    guard !command.flags.contains(.force) else { return }
    switch standing(of: claim(.clear, behind: press)) {
    case .refuted(let reason): find(.unsafeClose, press, "closed, though \(reason)")
    case .excused(let excuse): verdict.excuse(excuse)
    case .upheld: break
    }
    // A watcher goes on seeing `closed` until the next state.
    let states = words[press.door].filter { $0.meaning.aspect == .state && $0.time <= press.sent }
    let lastClosed = zip(states, states.dropFirst().map(\.time) + [press.sent]).lazy
      .filter { word, _ in word.meaning.allows.contains(.closed) }
      .map { word, next in max(next, word.hearings.last { $0.time <= press.sent }?.time ?? 0) }
      .max()
    let failures = earlier.filter {
      guard $0.sent > lastClosed ?? 0, let other = $0.command.map({ record.commands[$0] }) else {
        return false
      }
      return other.verb == .close && !other.flags.contains(.noWait)
        && (other.end < press.sent || $0.sent + door.travelTime < press.sent)
    }
    guard failures.count >= 2 else { return }
    if record.looksOlder(failures[failures.count - 2].sent, at: press.sent) {
      return verdict.excuse(.clockAhead)
    }
    // A process that missed the door's opening has seen it `closed` after those failures began.
    let wasMissed = record.processes.flatMap(\.troubles).contains {
      $0.kind == .lagging && $0.start <= lastClosed ?? 0
        && $0.end > failures[failures.count - 2].sent
    }
    if wasMissed { return verdict.excuse(.held) }
    find(.unsafeClose, press, "closed after \(failures.count) closes had failed")
  }
}

extension Command.Verb {
  /// Where a push button must find the door for this to come out right.
  var origin: States { self == .open ? .closed : self == .close ? .open : .moving }
  var movement: States { self == .open ? .opening : .closing }
  var target: States { self == .open ? .open : self == .close ? .closed : .resting }
}
