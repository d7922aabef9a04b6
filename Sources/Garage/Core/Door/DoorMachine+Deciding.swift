import TextKit

/// From the command to its one send: the rules are checked afresh after every delay.
extension DoorMachine {
  mutating func decide(note: inout DoorNote, at now: Instant) -> Action {
    if isInterrupted { return finish(.refused(.cancelled)) }
    if pauses[.warning] != nil, !note.hasWarning(id: id) { return finish(.refused(.calledOff)) }
    if let hindrance { return finish(hindrance) }
    if let outcome = lease?.review(note, at: now) { return finish(outcome) }
    if let action = awaitRest(note: &note, at: now) { return action }

    let decision = decision(note: note, at: now)
    // A refusal is safe even on an old state. Anything else first needs a round trip.
    if case .end(let outcome) = decision, outcome.code != .done { return finish(outcome) }
    if case .send = decision, let action = awaitPressGap(note: note, at: now) { return action }
    guard now.uptime <= deadline else {
      return finish(lease?.refusal(beside: note, at: now) ?? Self.outOfTime)
    }
    let earliest = pauses[.warning] ?? -.infinity
    if let action = catchUp(to: earliest, note: note, until: deadline + 0.001, at: now) {
      return action
    }
    if sight.isSurelyClosed { note.foundClosed(at: now) }

    switch decision {
    case .end(let outcome): return finish(outcome)
    case .follow(let press): return join(press, note: &note, at: now)
    case .awaitArrival:
      var movement = newPress(at: now)
      movement.id = Press.unpressed + id
      (movement.hasLeft, movement.wasMoving) = (true, true)
      return join(movement, note: &note, at: now)
    case .send(let publication): return claim(newPress(at: now), publication, note: &note, at: now)
    case .sendBlindStop:
      // Nothing will confirm it, so it must not make the door count as moving.
      var press = newPress(at: now)
      press.isAtRest = true
      return claim(press, publication, note: &note, at: now)
    }
  }

  private static let outOfTime = DoorOutcome.unreachable(
    "the link did not answer within the time allowed (--timeout)")

  private mutating func claim(
    _ press: Press, _ publication: Publication, note: inout DoorNote, at now: Instant
  ) -> Action {
    if command.verb != .stop, let refusal = lease?.refusal { return finish(refusal) }
    if command.isDryRun { return finish(.wouldSend(publication)) }
    if verb == .close, let delay = door.warningTime, pauses[.warning] == nil {
      pause(for: .warning, until: now.uptime + delay, at: now)
      note.beginWarning(id: id, length: delay + Self.roundTripLimit + Self.freshness, at: now)
      return .warn(door.closeWarnings.map(\.signal))
    }
    if command.verb != .stop, let action = awaitLease(for: press, note: note, at: now) {
      return action
    }
    replaced = note.last
    note.record(press, at: now)
    // A close counts as failed until it is confirmed, since its sender may be killed.
    if command.waits { note.countFailure(of: press, at: now) }
    lease?.note(press, in: &note, at: now)
    phase = .claiming(press, publication)
    return .claim
  }

  private mutating func awaitLease(for press: Press, note: DoorNote, at now: Instant) -> Action? {
    let wasClaiming = lease?.isClaiming == true
    switch lease?.verdict(on: press, note: note, at: now) {
    case .press, nil: return nil
    case .end(let outcome): return finish(outcome)
    case .wait(let time): return .wait(until: min(time, deadline + 0.001))
    case .roundTrip:
      // One that began before the claim proves nothing of it.
      if wasClaiming, roundTripStart != nil { return .wait(until: deadline + 0.001) }
      roundTripStart = now.uptime
      return .roundTrip
    }
  }

  private mutating func join(_ press: Press, note: inout DoorNote, at now: Instant) -> Action {
    lease?.withdraw()
    if press.failure == nil, command.isDryRun || !command.waits {
      if state == .offline { return finish(.noState(state)) }
      // Only a directional door is turned round by a command.
      let goesAway =
        !door.isDirectional && press.position == nil && state == press.verb.opposite?.movement
      let hasFailed = press.failure(in: sight) != nil
      guard hasFailed || goesAway else { return finish(.underWay) }
      if hasFailed, !command.isDryRun { note.countFailure(of: press, at: now) }
      return finish(.refused(.wentWrong(state)))
    }
    (phase, trail) = (.following(press), [])
    return follow(press, note: &note, at: now)
  }

  /// If nobody stayed to see the last movement end, and the door stands where it may have, we
  /// watch it settle rather than refuse for the rest of its travel time.
  private mutating func awaitRest(note: inout DoorNote, at now: Instant) -> Action? {
    guard var press = note.movement(at: now), !takesOver(from: press), !command.pressesAgain,
      command.verb != .stop, !isSame(as: press) || press.failure != nil
    else { return nil }
    let sight = press.trusting(sight)
    press.witness(sight)
    let isWatchedByItsSender = press.reached.map { $0.age(at: now) < door.settleTime } ?? false
    guard press.mayRest(in: sight), !press.mayPredate(sight),
      !isWatchedByItsSender || pauses[.settling] != nil
    else { return nil }
    let settled = min(press.end, max(heldSince, press.time.uptime) + door.settleTime)
    if pauses[.settling] == nil { pause(for: .settling, until: settled, at: now) }
    guard settled <= pauses[.settling] ?? 0, now.uptime <= deadline else { return nil }
    if let action = catchUp(to: settled, note: note, until: deadline + 0.001, at: now) {
      return action
    }
    press.isAtRest = true
    press.isConfirmed = press.failure == nil && press.isFulfilled(by: sight, at: now)
    note.record(press, at: now)
    return nil
  }

  /// A remote ignores presses that follow each other closely. Of two `--again` at once, one goes.
  private mutating func awaitPressGap(note: DoorNote, at now: Instant) -> Action? {
    guard command.pressesAgain, !command.isDryRun, let last = note.last else { return nil }
    // A pulse that comes before the last has ended only makes that one longer.
    let due = last.time.uptime + max(Self.pressGap, (door.actuator?.pressTime ?? 0) + 0.5)
    guard now.uptime < due else { return nil }
    if let granted = pauses[.pressGap], granted < due {
      return finish(.refused(.pressedMeanwhile))
    }
    if pauses[.pressGap] == nil { pause(for: .pressGap, until: due, at: now) }
    return .wait(until: due)
  }

  /// A delay that the rules ask for comes on top of the deadline.
  private mutating func pause(for reason: Pause, until end: Seconds, at now: Instant) {
    pauses[reason] = end
    if now.uptime <= deadline { deadline += max(0, end - now.uptime) }
  }

  private func newPress(at now: Instant) -> Press {
    var press = Press(id: id, verb: verb, time: now, travelTime: door.travelTime, origin: state)
    press.position = command.position
    press.originAge = sight.heard.map { now.uptime - $0 }
    if command.position != nil || door.sense == .position { press.originPosition = sight.position }
    return press
  }
}
