/// From the send to the outcome. Only the door confirms, and nothing here can send.
extension DoorMachine {
  /// `attempt` is nil if the press is not this command's.
  mutating func follow(
    _ followed: Press, _ attempt: Attempt?, _ ledger: inout DoorLedger, at now: Instant
  ) -> Action {
    let isInLedger = ledger.last?.id == followed.id
    var press = isInLedger ? ledger.last ?? followed : followed
    if let attempt {
      if case .notSent(let reason) = attempt.delivery {
        ledger.withdraw(press, restoring: attempt.before, at: now)
        hasSent = false
        return finish(.unreachable(reason))
      }
      let isSent = command.verb == .trigger || !command.waits || attempt.press.isSettled
      // A door that stands still would confirm a stop that was lost.
      if attempt.delivery != .delivered, isSent || command.verb == .stop {
        return awaitDelivery(of: attempt, at: now)
      }
      if isSent { return finish(attempt.press.isSettled ? .sentBlind : .sent) }
      // A real stop does not wait to hear the door, which may turn out unable to show it.
      if command.verb == .stop, !press.origin.state.isKnown, !canShowStop(ledger) {
        let limit = press.time.uptime + Self.roundTripLimit
        // It may yet say `stopped`.
        if state == .unknown, now.uptime < limit, !isInterrupted { return .wait(until: limit) }
        press.progress = .settled(nil)
        if isInLedger { ledger.record(press, at: now) }
        return finish(.sentBlind)
      }
    }
    if !isInLedger, let action = followReplacement(of: press, attempt, &ledger, at: now) {
      return action
    }

    func read(_ seen: DoorObservation) -> PressReading {
      PressReading(press, seen, of: door, in: ledger, at: now)
    }
    if press.progress == .sent, (trail + [observation]).contains(where: { read($0).hasLeft }) {
      press.progress = .left
    }
    if press.progress == .left, read(observation).mayRest { press.progress = .arrived(now) }
    let reading = read(observation)
    phase = .following(press, attempt)
    if isInLedger { ledger.record(press, at: now) }

    if let failure = press.failure { return fail(failure) }
    if press.verdict == .confirmed, reading.isFulfilled(at: now) {
      return succeed(press, ledger, now)
    }
    if isInterrupted { return fail(.interrupted) }
    return judge(reading, &ledger, at: now)
  }

  private func canShowStop(_ ledger: DoorLedger) -> Bool {
    let said = state == .offline ? state : observation.presumed
    let isMute = said == .open || (said == .unknown && expireAfter == nil)
    return !observation.marks.contains(.inferred)
      && (!isMute || ledger.sensing(of: door, observation) == .words)
  }

  /// A state counts, for better or worse, once it has settled on a link that still works.
  private mutating func judge(_ reading: PressReading, _ ledger: inout DoorLedger, at now: Instant)
    -> Action
  {
    var (press, seen) = (reading.press, reading.observation)
    let (isFulfilled, failure) = (reading.isFulfilled(at: now), reading.failure)
    let isAssumed = isFulfilled && seen.marks.contains(.assumed)
    // After an alarm, a door leaves its switch at the top late, and may come back as much later.
    let end = isAssumed ? max(press.end, ledger.belief.restsBy) : press.end
    let limit = end + (isFulfilled ? door.settleTime + Self.roundTripLimit : 0)
    if isFulfilled || failure != nil {
      let settled = isAssumed ? end : max(heldSince, press.time.uptime) + door.settleTime
      guard let action = catchUp(to: settled, ledger, until: limit, at: now) else {
        ledger.settle(reading, at: now)
        return isFulfilled ? succeed(press, ledger, now) : fail(failure ?? .tooSlow)
      }
      if now.uptime < limit { return action }
    } else if now.uptime < limit {
      return .wait(until: limit)
    }
    let isIgnored = seen.state.isKnown && !reading.hasLeft && !isFulfilled
    let timeOut = failure ?? (isIgnored ? .ignored : seen.state == .stopped ? .stopped : .tooSlow)
    if isFulfilled { return finish(.unconfirmed(timeOut, .unknown)) }
    // Our own lost link says nothing of the door to those who still hear it.
    if seen.state != .unknown, ledger.last?.id == press.id, !press.isSettled {
      press.progress = .judged(.failed(timeOut))
      ledger.record(press, at: now)
    }
    return fail(timeOut)
  }

  private mutating func awaitDelivery(of attempt: Attempt, at now: Instant) -> Action {
    let limit = attempt.press.time.uptime + Self.freshness + Self.roundTripLimit
    if attempt.delivery == nil, !isInterrupted, now.uptime < limit { return .wait(until: limit) }
    return fail(isInterrupted ? .interrupted : .undelivered)
  }

  /// The ledger holds another press than the one that we follow.
  private mutating func followReplacement(
    of press: Press, _ attempt: Attempt?, _ ledger: inout DoorLedger, at now: Instant
  ) -> Action? {
    // If we knew of the confirmation and went on, the door has moved again since.
    if ledger.confirmedID == press.id, press.verdict != .confirmed {
      if let position = press.position { return finish(.reached(position)) }
      return arrive(at: command.verb.target ?? (state.isAtAnEnd ? state : .stopped))
    }
    guard let later = ledger.last, later.time.uptime >= press.time.uptime,
      later != attempt?.before.last
    else {
      if press.id == id { return nil }
      guard attempt == nil else { return fail(.superseded) }
      // Its sender withdrew it unsent, so the command is ours to decide again.
      phase = .deciding
      return decide(&ledger, at: now)
    }
    // A stop shares the outcome of the next, but a row of them must not hold it for ever.
    guard command.verb == .stop, later.verb == .stop,
      later.time.uptime <= deadline + door.travelTime
    else { return fail(.superseded) }
    return follow(later, attempt, &ledger, at: now)
  }

  private mutating func succeed(_ press: Press, _ ledger: DoorLedger, _ now: Instant) -> Action {
    if press.position != nil, let position = observation.position {
      return finish(.reached(position))
    }
    if observation.marks.contains(.assumed) { return arrive(at: press.verb.target ?? state) }
    let mayRise = press.verb == .open && ledger.belief.mayMove(at: now)
    return finish(.confirmed(state, isOnlyOffTheBottom: mayRise))
  }

  private mutating func arrive(at end: DoorState) -> Action {
    let isMeasured = door.sensing != .topSwitch && !observation.marks.contains(.assumed)
    guard command.verb == .close, !isMeasured, !door.assumesClosed else {
      return finish(.confirmed(end))
    }
    return finish(.unconfirmed(.unmeasured, end))
  }

  private mutating func fail(_ failure: DoorFailure) -> Action {
    finish(.unconfirmed(failure, state))
  }
}
