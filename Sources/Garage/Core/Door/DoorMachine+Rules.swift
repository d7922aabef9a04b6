/// What the rules say, given the door's state and its note. The numbers are those of docs/doors.md.
extension DoorMachine {
  enum Decision {
    case send(Publication)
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
  private var standing: DoorState { sight.marks.contains(.stuck) ? .stopped : state }
  private var isObstructed: Bool { sight.marks.contains(.obstructed) }

  func isSame(as press: Press) -> Bool {
    press.position == command.position && (press.position != nil || press.verb == command.verb)
  }

  func takesOver(from press: Press) -> Bool {
    door.isDirectional && press.verb.target != nil && command.verb.target != nil
      && !isSame(as: press)
  }

  private func travelDecision(note: DoorNote, movement: Press?, at now: Instant) -> Decision {
    let isForced = command.isForced
    // 1. One at a time.
    if let movement, !takesOver(from: movement) {
      return isSame(as: movement) ? .follow(movement) : busy(with: movement, at: now)
    }
    // 2. Know first.
    guard state.isKnown || isForced else { return .end(.noState(state)) }
    // 3. Already there, or on its way.
    if movement == nil, !(isForced && (door.isDirectional || command.position != nil)) {
      if let arrival = arrival(note: note, at: now) { return arrival }
    }
    // From midway, a position has a direction where a press has none.
    let toEnd =
      standing == .stopped && command.position == nil ? door.publication(toEndOf: verb) : nil
    let send = Decision.send(toEnd ?? publication)
    if isForced { return send }
    // 4. Obstructed. A door that is only assumed closed may stand midway, and come down.
    if verb == .close || sight.marks.contains(.assumed), isObstructed {
      return .end(.refused(.obstructed))
    }
    // 5. Do not hammer.
    if verb == .close, note.forbidsClosing(at: now) { return .end(.refused(.failedTwice)) }
    // 6. Assume a push button.
    let isSafe =
      command.position == nil ? toEnd != nil || state == verb.opposite?.target : !standing.isMoving
    return door.isDirectional || isSafe ? send : .end(.refused(.unsafeFrom(standing)))
  }

  /// What to do if the door is where it is asked to be, or on its way there.
  private func arrival(note: DoorNote, at now: Instant) -> Decision? {
    if let target = command.position {
      guard let position = sight.position, sight.isNear(target),
        position == target || (!state.isAtAnEnd && target > 0 && target < 100)
      else { return nil }
      return .end(.alreadyAt(position))
    }
    if state == verb.target { return .end(.already(state)) }
    // A movement that is only inferred goes on after a stop.
    let wasStopped =
      sight.marks.contains(.inferred)
      && note.last.map { $0.verb == .stop && now.uptime < $0.end } == true
    return standing == verb.movement && !wasStopped ? .awaitArrival : nil
  }

  /// 9. To a push button, a stop that finds the door standing is a start.
  private func stopDecision(movement: Press?, at now: Instant) -> Decision {
    if movement == nil, door.needsNoStop(sight) { return .end(.already(state)) }
    let isInferred = sight.marks.contains(.inferred)
    if door.isDirectional {
      let isBlind = isInferred || (state == .open && movement == nil)
      return isBlind ? .sendBlindStop : .send(publication)
    }
    if isInferred || sight.marks.contains(.stuck) { return .end(.refused(.mayStandStill(state))) }
    if let movement, movement.verb == .stop, !(movement.wasMoving && state.isMoving) {
      return movement.failure == nil ? .follow(movement) : .end(.refused(.alreadyToldToStop))
    }
    if state.isMoving { return .send(publication) }
    return movement.map { busy(with: $0, at: now) } ?? .end(.noState(state))
  }

  /// 10. One press, with no target.
  private func triggerDecision(movement: Press?, at now: Instant) -> Decision {
    if state == .offline { return .end(.noState(state)) }
    if isObstructed, !sight.isSurelyClosed { return .end(.refused(.obstructed)) }
    if command.pressesAgain { return .send(publication) }
    if let movement { return busy(with: movement, at: now) }
    return standing.isMoving ? .end(.refused(.moving(state))) : .send(publication)
  }

  func busy(with press: Press, at now: Instant) -> Decision {
    let left = max(0, press.end - now.uptime)
    return .end(.refused(.busy(with: press.verb, for: left, machine: press.sender?.machine)))
  }
}

extension Door {
  /// Whether a `stop` takes this state for rest. One reed switch says `open` all the way up and
  /// down, but only a directional door can be stopped to no harm.
  package func needsNoStop(_ sight: DoorSight) -> Bool {
    let state = sight.state
    guard state.isKnown, !state.isMoving, !sight.isSomewhereBetween else { return false }
    let mayMove = sight.marks.contains(.inferred) || (state == .open && !reportsMovement)
    return !(isDirectional && mayMove)
  }
}
