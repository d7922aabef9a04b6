/// What the rules say, given the door's state and its note. The numbers are those of docs/doors.md.
extension DoorMachine {
  enum Decision {
    case send
    /// Send a stop that no state can confirm.
    case sendBlindStop
    /// Send nothing, and wait for this press to be confirmed.
    case follow(Press)
    /// Send nothing, and wait for the movement that the door reports.
    case awaitArrival
    case end(DoorOutcome)
  }

  func decision(note: DoorNote, at now: Instant) -> Decision {
    var movement = note.movement(at: now)
    if movement == nil, var press = note.boardPress, press.countsAsMoving(at: now) {
      // It may be another door's, so no command can share it or take it over.
      press.verb = .trigger
      movement = press
    }
    switch command.verb {
    case .open, .close: return travelDecision(note: note, movement: movement, at: now)
    case .stop: return stopDecision(movement: movement, at: now)
    case .trigger: return triggerDecision(movement: movement, at: now)
    }
  }

  /// Stuck is not moving.
  private var standing: DoorState { marks.contains(.stuck) ? .stopped : state }
  private var isObstructed: Bool { marks.contains(.obstructed) }

  func takesOver(from press: Press) -> Bool {
    door.isDirectional && press.verb == command.verb.opposite
  }

  private func travelDecision(note: DoorNote, movement: Press?, at now: Instant) -> Decision {
    let (verb, isForced) = (command.verb, command.isForced)
    // 1. One at a time.
    if let movement, !takesOver(from: movement) {
      return movement.verb == verb ? .follow(movement) : busy(with: movement, at: now)
    }
    // 2. Know first.
    guard state.isKnown || isForced else { return .end(.noState(state)) }
    // 3. Already there, or on its way.
    if movement == nil, !(isForced && door.isDirectional) {
      if state == verb.target { return .end(.already(state)) }
      if standing == verb.movement { return .awaitArrival }
    }
    if isForced { return .send }
    // 4. Obstructed.
    if verb == .close, isObstructed { return .end(.refused(.obstructed)) }
    // 5. Do not hammer.
    if verb == .close, note.forbidsClosing(at: now) { return .end(.refused(.failedTwice)) }
    // 6. Assume a push button.
    guard door.isDirectional || state == verb.opposite?.target else {
      return .end(.refused(.unsafeFrom(standing)))
    }
    return .send
  }

  /// 9. To a push button, a stop that finds the door standing is a start.
  private func stopDecision(movement: Press?, at now: Instant) -> Decision {
    if state.isKnown, !state.isMoving, movement == nil {
      return door.needsNoStop(in: state) ? .end(.already(state)) : .sendBlindStop
    }
    if door.isDirectional { return .send }
    if marks.contains(.stuck) { return .end(.refused(.mayStandStill(state))) }
    if let movement, movement.verb == .stop, !(movement.wasMoving && state.isMoving) {
      return movement.failure == nil ? .follow(movement) : .end(.refused(.alreadyToldToStop))
    }
    if state.isMoving { return .send }
    return movement.map { busy(with: $0, at: now) } ?? .end(.noState(state))
  }

  /// 10. One press, with no target.
  private func triggerDecision(movement: Press?, at now: Instant) -> Decision {
    if state == .offline { return .end(.noState(state)) }
    if isObstructed, state != .closed { return .end(.refused(.obstructed)) }
    if command.pressesAgain { return .send }
    if let movement { return busy(with: movement, at: now) }
    return standing.isMoving ? .end(.refused(.moving(state))) : .send
  }

  func busy(with press: Press, at now: Instant) -> Decision {
    .end(.refused(.busy(with: press.verb, for: max(0, press.end - now.uptime))))
  }
}

extension Door {
  /// Whether a `stop` takes this state for rest. One reed switch says `open` all the way up and
  /// down, but only a directional door can be stopped to no harm.
  package func needsNoStop(in state: DoorState) -> Bool {
    state.isKnown && !state.isMoving && !(isDirectional && state == .open && !reportsMovement)
  }
}
