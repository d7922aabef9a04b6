/// From the send to the outcome. Only the door confirms, and nothing here can send.
extension DoorMachine {
  mutating func follow(_ followed: Press, note: inout DoorNote, at now: Instant) -> Action {
    let isInNote = note.last?.id == followed.id
    var press = isInNote ? note.last ?? followed : followed
    if case .notSent(let reason) = delivery {
      note.withdraw(press, restoring: replaced, at: now)
      hasSent = false
      return finish(.unreachable(reason))
    }
    if hasSent, command.verb == .trigger || !command.waits || followed.isBlindStop {
      return awaitDelivery(of: press, at: now)
    }
    if !isInNote, let action = followReplacement(of: press, note: &note, at: now) { return action }

    let sight = press.trusting(sight)
    for seen in trail + [sight] { press.witness(seen) }
    if press.reached == nil, press.mayRest(in: sight) { press.reached = now }
    keep(press, in: &note, at: now)

    if let failure = press.failure { return fail(failure) }
    if press.isConfirmed, press.isFulfilled(by: sight, at: now) { return succeed(press) }
    if isInterrupted { return fail(.interrupted) }
    return judge(press, note: &note, at: now)
  }

  /// A state counts, for better or worse, once it has settled on a link that still works.
  private mutating func judge(_ followed: Press, note: inout DoorNote, at now: Instant) -> Action {
    var press = followed
    let sight = press.trusting(sight)
    let (isFulfilled, failure) = (press.isFulfilled(by: sight, at: now), press.failure(in: sight))
    let limit = press.end + (isFulfilled ? door.settleTime + Self.roundTripLimit : 0)
    if isFulfilled || failure != nil {
      let isAssumed = isFulfilled && sight.marks.contains(.assumed)
      let settled = isAssumed ? press.end : max(heldSince, press.time.uptime) + door.settleTime
      guard let action = catchUp(to: settled, note: note, until: limit, at: now) else {
        press.isAtRest = press.isAtRest || press.mayRest(in: sight)
        (press.isConfirmed, press.failure) = (isFulfilled, isFulfilled ? nil : failure)
        keep(press, in: &note, at: now)
        if sight.isSurelyClosed { note.foundClosed(at: now) }
        return press.failure.map { fail($0) } ?? succeed(press)
      }
      if now.uptime < limit { return action }
    } else if now.uptime < limit {
      return .wait(until: limit)
    }
    let isIgnored = sight.state.isKnown && !press.hasLeft && !isFulfilled
    let timeOut = failure ?? (isIgnored ? .ignored : sight.state == .stopped ? .stopped : .tooSlow)
    // Our own lost link says nothing of the door to those who still hear it.
    if sight.state != .unknown, !isFulfilled { press.failure = timeOut }
    keep(press, in: &note, at: now)
    if isFulfilled { self.sight = DoorSight(.unknown) }
    return fail(timeOut)
  }

  private mutating func awaitDelivery(of press: Press, at now: Instant) -> Action {
    if delivery == .delivered { return finish(press.isBlindStop ? .sentBlind : .sent) }
    let limit = press.time.uptime + Self.freshness + Self.roundTripLimit
    if delivery == nil, !isInterrupted, now.uptime < limit { return .wait(until: limit) }
    return fail(isInterrupted ? .interrupted : .undelivered)
  }

  /// The note holds another press than the one that we follow.
  private mutating func followReplacement(of press: Press, note: inout DoorNote, at now: Instant)
    -> Action?
  {
    // If we knew of the confirmation and went on, the door has moved again since.
    if note.confirmedID == press.id, !press.isConfirmed {
      if let position = press.position { return finish(.reached(position)) }
      return finish(.confirmed(command.verb.target ?? (state.isAtAnEnd ? state : .stopped)))
    }
    guard let later = note.last, later.time.uptime >= press.time.uptime, later != replaced else {
      if press.id.hasSuffix(id) { return nil }
      // Its sender withdrew it unsent, so the command is ours to decide again.
      phase = .deciding
      return decide(note: &note, at: now)
    }
    // A stop shares the outcome of the next, but a row of them must not hold it for ever.
    guard command.verb == .stop, later.verb == .stop,
      later.time.uptime <= deadline + door.travelTime
    else {
      return fail(.superseded)
    }
    return follow(later, note: &note, at: now)
  }

  private mutating func keep(_ press: Press, in note: inout DoorNote, at now: Instant) {
    phase = .following(press)
    if note.last?.id == press.id { note.record(press, at: now) }
  }

  private mutating func succeed(_ press: Press) -> Action {
    if press.position != nil, let position = sight.position { return finish(.reached(position)) }
    if sight.marks.contains(.assumed) { return finish(.confirmed(press.verb.target ?? state)) }
    let isOnlyOffTheBottom =
      press.verb == .open && press.origin == .closed && !press.wasMoving && door.sense == .words
    return finish(.confirmed(state, isOnlyOffTheBottom: isOnlyOffTheBottom))
  }

  private mutating func fail(_ failure: DoorFailure) -> Action {
    finish(.unconfirmed(failure, state))
  }
}
