/// What the rules say, given the door's state and its ledger. The numbers are those of docs/doors.md.
extension DoorMachine {
  enum Decision {
    case send(Publication, OpenerOrder)
    /// Send a stop that no state can confirm.
    case sendBlindStop
    /// Send nothing, and wait for this press to be confirmed.
    case follow(Press)
    /// Send nothing, and wait for the movement that the door shows.
    case awaitArrival
    case end(DoorOutcome)
  }

  func decision(_ ledger: DoorLedger, at now: Instant) -> Decision {
    var movement = ledger.movement(at: now)
    if movement == nil, let other = ledger.neighbours.first(where: \.isOnOurBroker)?.press {
      // It may be another door's, so no command can share it or take it over.
      movement = .unseen(id: other.id, time: other.time, travelTime: other.travelTime)
    }
    if let movement, movement.verb == .close, command.verb != .close, !state.isMoving,
      case let left = observation.settings.closingDelay - movement.time.age(at: now), left > 0
    {
      return .end(.refused(.willClose(in: left)))
    }
    switch command.verb {
    case .open, .close: return travelDecision(ledger, movement: movement, at: now)
    case .stop: return stopDecision(ledger, movement: movement, at: now)
    case .trigger: return triggerDecision(ledger, movement: movement, at: now)
    }
  }

  func isSame(as press: Press) -> Bool {
    press.position == command.position && (press.position != nil || press.verb == command.verb)
  }

  func takesOver(from press: Press) -> Bool {
    door.isDirectional && press.verb.target != nil && command.verb.target != nil
      && !isSame(as: press)
  }

  /// Whether what we are about to send may bring the door down, and so needs its warning.
  var mayLower: Bool {
    guard verb == .trigger else { return verb == .close }
    // A movement that is only retained, and that the door has not confirmed, may be over.
    let isMoving = observation.standing.isMoving && !observation.mayBeCorrected
    return !(observation.isSurelyClosed || isMoving)
  }

  private func travelDecision(_ ledger: DoorLedger, movement: Press?, at now: Instant) -> Decision {
    let (isForced, seen) = (command.isForced, observation)
    // 1. One at a time.
    if let movement, !takesOver(from: movement) {
      return isSame(as: movement) ? .follow(movement) : .end(Self.busy(with: movement, at: now))
    }
    // 2. Know first.
    guard state.isKnown || isForced else {
      return .end(isUnanswered ? .unanswered : .noState(state))
    }
    // 3. Already there, or on its way.
    if movement == nil, !(isForced && (door.isDirectional || command.position != nil)) {
      if let arrival = arrival(ledger.belief, at: now) { return arrival }
    }
    // From midway, a position has a direction where a press has none.
    let toEnd =
      seen.standing == .stopped && command.position == nil ? door.publication(toEndOf: verb) : nil
    let sending = toEnd ?? publication
    let order = door.order(for: verb, toPosition: sending.topic == door.actuator?.positionTopic)
    if order == .push, let refusal = hiddenMovement(ledger, at: now) { return refusal }
    if isForced { return .send(sending, order) }
    // 4. Obstructed. A door that is only assumed closed may stand midway, and come down.
    if verb == .close || seen.marks.contains(.assumed), let obstruction { return obstruction }
    if let refusal = refusalToLowerAlone(ledger, at: now) { return .end(refusal) }
    // 5. Do not hammer.
    if verb == .close, let refusal = ledger.refusalToClose(door, seen, at: now) {
      return .end(.refused(refusal))
    }
    // 6. The right way from every pose.
    let isSafe = ledger.belief.isSure(toReach: verb == .open ? .open : .closed, by: order, at: now)
    guard isSafe, door.isDirectional || !seen.standing.isMoving else {
      let looksRight = seen.standing == verb.opposite?.target
      return .end(.refused(looksRight ? .mayStandAnywhere : .unsafeFrom(seen.standing)))
    }
    return .send(sending, order)
  }

  /// What to do if the door is where it is asked to be, or on its way there.
  private func arrival(_ belief: DoorBelief, at now: Instant) -> Decision? {
    if let target = command.position {
      guard let position = observation.position, observation.isNear(target),
        position == target || (!state.isAtAnEnd && target > 0 && target < 100)
      else { return nil }
      return .end(.alreadyAt(position))
    }
    guard state == verb.target else {
      return observation.standing == verb.movement ? .awaitArrival : nil
    }
    guard verb == .close, !observation.isSurelyClosed else { return .end(.already(state)) }
    if belief.mayMove(at: now) { return belief.heading(at: now) == .closing ? .awaitArrival : nil }
    return .end(door.assumesClosed ? .already(state) : .unmeasured)
  }

  /// 9. To a push button, a stop that finds the door standing is a start.
  private func stopDecision(_ ledger: DoorLedger, movement: Press?, at now: Instant) -> Decision {
    let hidden = hiddenMovement(ledger, at: now)
    if movement == nil, hidden == nil, door.needsNoStop(observation) {
      return .end(.already(state))
    }
    let isInferred = observation.marks.contains(.inferred)
    if door.isDirectional {
      let showsMovement = movement != nil && ledger.sensing(of: door, observation) == .words
      let isBlind = isInferred || (state == .open && !showsMovement)
      return isBlind ? .sendBlindStop : .send(publication, .halt)
    }
    if isInferred || observation.marks.contains(.stuck) {
      return .end(.refused(.mayStandStill(state)))
    }
    if let movement, movement.verb == .stop, !(movement.hasLeft && state.isMoving) {
      return movement.failure == nil ? .follow(movement) : .end(.refused(.alreadyToldToStop))
    }
    if state.isMoving { return .send(publication, .push) }
    if let movement { return .end(Self.busy(with: movement, at: now)) }
    return hidden ?? .end(isUnanswered ? .unanswered : .noState(state))
  }

  /// 10. One press, with no target.
  private func triggerDecision(_ ledger: DoorLedger, movement: Press?, at now: Instant) -> Decision
  {
    if state == .offline { return .end(.noState(state)) }
    if observation.marks.contains(.mayBeOffline), !command.isForced { return .end(.mayBeOffline) }
    if !observation.isSurelyClosed, let obstruction { return obstruction }
    if movement == nil, let refusal = refusalToLowerAlone(ledger, at: now) { return .end(refusal) }
    // It was to bring the door down, and would now send it up.
    if pauses[.warning] != nil, !mayLower { return .end(.refused(.pressedMeanwhile)) }
    if command.pressesAgain { return .send(publication, .push) }
    if let movement { return .end(Self.busy(with: movement, at: now)) }
    if observation.presumed.isMoving { return .end(.refused(.moving(state))) }
    return hiddenMovement(ledger, at: now) ?? .send(publication, .push)
  }

  private var obstruction: Decision? {
    if observation.marks.contains(.obstructed) { return .end(.refused(.obstructed)) }
    return observation.marks.contains(.unclear) ? .end(.refused(.mayBeObstructed)) : nil
  }

  /// The refusal for a door that may be moving, although its state does not say so.
  private func hiddenMovement(_ ledger: DoorLedger, at now: Instant) -> Decision? {
    guard ledger.belief.mayMove(at: now), !state.isMoving else { return nil }
    return .end(.refused(.mayBeMoving(for: ledger.belief.restsBy - now.uptime)))
  }

  static func busy(with press: Press, at now: Instant) -> DoorOutcome {
    let left = max(0, press.end - now.uptime)
    return .refused(.busy(with: press.verb, for: left, machine: press.sender?.machine))
  }
}

extension Door {
  /// Whether a `stop` takes this state for rest. One reed switch says `open` all the way up and
  /// down, but only a directional door can be stopped to no harm.
  package func needsNoStop(_ seen: DoorObservation) -> Bool {
    let state = seen.state
    guard state.isKnown, !state.isMoving, !seen.isSomewhereBetween else { return false }
    let mayMove =
      seen.marks.contains(.inferred)
      || (state == .open && (!reportsMovement || seen.settings.sensing == .bottomSwitch))
    return !(isDirectional && mayMove)
  }
}
