/// What an observation shows of a press.
struct PressReading {
  let press: Press
  /// Unknown, if what was observed may be older than what others have seen since.
  let observation: DoorObservation
  /// Whether the door is, or has been, away from where it was sent from.
  let hasLeft: Bool
  private let excludesMovement: Bool
  private let showsRest: Bool

  init(
    _ press: Press, _ seen: DoorObservation, of door: Door, in ledger: DoorLedger, at now: Instant
  ) {
    let sensing = ledger.sensing(of: door, seen)
    let fitting = sensing.poses(reading: seen.state)
    let hasShifted = press.origin.position.flatMap { old in seen.position.map { $0 != old } }
    let isAway = fitting != sensing.poses(reading: press.origin.state) || hasShifted == true
    let hasChanged = press.origin.state.isKnown && isAway
    // Only our own press is noted before the door moves.
    let isNews =
      seen.heard.map { $0 >= press.time.uptime || (hasChanged && press.author != .us) }
      ?? hasChanged
    self.press = press
    observation = isNews || !(isAway || press.hasLeft) ? seen : DoorObservation(.unknown)
    hasLeft = press.hasLeft || (isAway && observation.state.isKnown)
    excludesMovement = fitting.isDisjoint(with: [.rising, .falling])
    showsRest = excludesMovement && !ledger.belief.mayMove(at: now)
  }

  private var state: DoorState { observation.state }

  /// Whether settling there would show that the door is at rest.
  var mayRest: Bool {
    guard hasLeft, state.isKnown, !observation.marks.contains(.assumed) else { return false }
    if press.position.map(observation.isNear) == true { return true }
    if press.verb == .stop { return excludesMovement && !observation.isSomewhereBetween }
    return state.isAtAnEnd && showsRest
  }

  /// Some devices retain only some of their states, so an earlier one stays in the broker's store.
  var mayBeOlder: Bool { observation.heard == nil && press.origin.age != nil }

  /// Whether settling there would confirm the command.
  func isFulfilled(at now: Instant) -> Bool {
    if press.verb == .stop { return mayRest && failure == nil }
    // A switch at the top can only show that the door has not come back.
    if press.verb == .close, press.position == nil,
      observation.marks.contains([.assumed, .inferred])
    {
      return hasLeft && now.uptime >= press.end
    }
    let isThere = press.position.map(observation.isNear) ?? (state == press.verb.target)
    return isThere && (hasLeft || now.uptime >= press.end)
  }

  /// What went wrong, should the door settle there.
  var failure: DoorFailure? {
    if state == .offline { return hasLeft || press.origin.state != .offline ? .wentOffline : nil }
    let stopped = DoorVerb.allCases.first {
      press.verb == .stop && $0.movement == press.origin.state
    }
    guard hasLeft, let opposite = (stopped ?? press.verb).opposite else { return nil }
    let goesBack = state == opposite.movement && !observation.marks.contains(.inferred)
    if let position = press.position {
      // From an unknown position, either way may be right.
      return press.origin.position != nil && goesBack && !observation.isNear(position)
        ? .reversed : nil
    }
    if state == .stopped {
      return stopped != nil || observation.isSomewhereBetween ? nil : .stopped
    }
    return state == opposite.target || goesBack ? .reversed : nil
  }

  /// The press, once the door has held this state for its settle time.
  func settled(at now: Instant) -> Press {
    let verdict = isFulfilled(at: now) ? .confirmed : failure.map(Press.Verdict.failed)
    var press = press
    let final = press.failure.map(Press.Verdict.failed) ?? verdict
    press.progress = mayRest ? .settled(final) : final.map { .judged($0) } ?? press.progress
    return press
  }
}
