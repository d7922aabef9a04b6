import TextKit

/// From the command to its one send: the rules are checked afresh after every delay.
extension DoorMachine {
  private static let outOfTime = DoorOutcome.unreachable(
    "the link did not answer within the time allowed (--timeout)")

  mutating func decide(_ ledger: inout DoorLedger, at now: Instant) -> Action {
    if pauses[.warning] != nil, !isInterrupted, !ledger.warnings.contains(where: { $0.id == id }) {
      return finish(.refused(.calledOff))
    }
    if let obstacle { return finish(obstacle) }
    if case .refused(let outcome) = clearance { return finish(outcome) }
    if let refusal = refusalForHold(in: ledger, at: now) { return finish(refusal) }
    if let action = awaitRest(&ledger, at: now) { return action }

    let decision = decision(ledger, at: now)
    // A refusal is safe even on an old state, but may be needless on one that the ledger ignored.
    if case .end(let outcome) = decision, outcome.code != .done,
      !(state.isKnown && ledger.isNewer(than: observation)) || now.uptime > deadline
    {
      return finish(outcome)
    }
    if case .send = decision, let action = awaitPressGap(ledger, at: now) { return action }
    guard now.uptime <= deadline else {
      let rival = rival(in: ledger).map { Self.busy(with: $0, at: now) }
      if case .pending(_, _, let refusal?) = clearance { return finish(refusal) }
      return finish(rival ?? Self.outOfTime)
    }
    let earliest = pauses[.warning] ?? -.infinity
    if let action = catchUp(to: earliest, ledger, until: deadline + 0.001, at: now) {
      return action
    }

    var press = Press(id: id, verb: verb, time: now, travelTime: door.travelTime, from: observation)
    press.position = command.position
    if command.position != nil || door.sense == .position {
      press.origin.position = observation.position
    }
    switch decision {
    case .end(let outcome): return finish(outcome)
    case .follow(let earlier): return join(earlier, &ledger, at: now)
    case .awaitArrival:
      (press.author, press.progress) = (.stranger, .left)
      if door.sensing == .topSwitch {
        // Its switch will say no more, so only the time can show that it has arrived.
        (press.origin.state, press.travelTime) = (.open, ledger.belief.restsBy - now.uptime)
      }
      return join(press, &ledger, at: now)
    case .send(let publication, let order):
      return claim(press, publication, order, &ledger, at: now)
    case .sendBlindStop:
      // Nothing will confirm it, so it must not hold the door.
      press.progress = .settled(nil)
      return claim(press, publication, .halt, &ledger, at: now)
    }
  }

  private mutating func claim(
    _ press: Press, _ publication: Publication, _ order: OpenerOrder, _ ledger: inout DoorLedger,
    at now: Instant
  ) -> Action {
    if command.isDryRun { return finish(.wouldSend(publication)) }
    if let ledgerFault, order != .halt { return finish(.refused(.noLedger(ledgerFault))) }
    if let rival = rival(in: ledger) {
      if clearance.intent != nil { return .ask(nil, for: press) }
      // What we hear of the door may be that press's doing.
      lastRoundTrip = nil
      return .wait(until: min(rival.end, deadline + 0.001))
    }
    if mayLower, let delay = door.warningTime, pauses[.warning] == nil {
      if let action = awaitClearance(to: .warn, press, ledger, at: now) { return action }
      pause(for: .warning, until: now.uptime + delay, at: now)
      ledger.beginWarning(
        id: id, length: delay + Self.roundTripLimit + Self.freshness,
        isOfRule: isOfRule && state.isKnown, at: now)
      return .warn(door.closeWarnings.map(\.signal))
    }
    // A real stop can do no harm, so it waits for nobody.
    if order != .halt, let action = awaitClearance(to: .press, press, ledger, at: now) {
      return action
    }
    phase = .claiming(Attempt(press: press, publication: publication, before: ledger))
    ledger.begin(press, order)
    if isOfRule, verb == .close {
      // It is entered first, since its sender may not live to see it fail.
      let attempt = "\(id).\(Int(now.uptime * 1000))"
      ledger.holds.merge(Hold(id: attempt, .unconfirmed, from: now), at: now)
    }
    return .claim
  }

  /// A press of this relay at another broker address. Only two leases can tell if it was this door.
  private func rival(in ledger: DoorLedger) -> Press? {
    guard command.verb != .stop else { return nil }
    return ledger.neighbours.first { !($0.hasLease && clearance != .free) }?.press
  }

  private mutating func awaitClearance(
    to intent: Clearance.Intent, _ press: Press, _ ledger: DoorLedger, at now: Instant
  ) -> Action? {
    let limit = deadline + 0.001
    guard clearance != .free else { return nil }
    // The door may have moved for a press whose record has come and gone, so we look at it again.
    return switch clearance {
    case .granted(intent, let since, _): catchUp(to: since, ledger, until: limit, at: now)
    case .pending(intent, let since, _):
      since.flatMap { catchUp(to: $0, ledger, until: limit, at: now) } ?? .wait(until: limit)
    default: .ask(intent, for: press)
    }
  }

  private mutating func join(_ press: Press, _ ledger: inout DoorLedger, at now: Instant) -> Action
  {
    if clearance.intent != nil { return .ask(nil, for: press) }
    if press.failure == nil, command.isDryRun || !command.waits {
      if state == .offline { return finish(.noState(state)) }
      // Only a directional door is turned round by a command, and it does that at once.
      let mayTurn = door.isDirectional && press.time.age(at: now) < Self.roundTripLimit
      // Another process may have heard which way it goes.
      let said = state.isKnown ? state : observation.presumed
      let way = said.isMoving ? said : ledger.belief.heading(at: now) ?? state
      let goesAway = !mayTurn && press.position == nil && way == press.verb.opposite?.movement
      let reading = PressReading(press, observation, of: door, in: ledger, at: now)
      return finish(reading.failure != nil || goesAway ? .refused(.wentWrong(way)) : .underWay)
    }
    (phase, trail) = (.following(press, nil), [])
    return follow(press, nil, &ledger, at: now)
  }

  /// If nobody stayed to see the last movement end, and the door stands where it may have, we
  /// watch it settle rather than refuse for the rest of its travel time.
  private mutating func awaitRest(_ ledger: inout DoorLedger, at now: Instant) -> Action? {
    guard let press = ledger.movement(at: now), !takesOver(from: press), !command.pressesAgain,
      command.verb != .stop, !isSame(as: press) || press.failure != nil,
      case let reading = PressReading(press, observation, of: door, in: ledger, at: now),
      reading.mayRest, !reading.mayBeOlder
    else { return nil }
    if case .arrived(let time) = press.progress, time.age(at: now) < door.settleTime,
      pauses[.settling] == nil
    {
      return nil
    }
    let settled = min(press.end, max(heldSince, press.time.uptime) + door.settleTime)
    if pauses[.settling] == nil { pause(for: .settling, until: settled, at: now) }
    guard settled <= pauses[.settling] ?? 0, now.uptime <= deadline else { return nil }
    if let action = catchUp(to: settled, ledger, until: deadline + 0.001, at: now) { return action }
    ledger.settle(reading, at: now)
    return nil
  }

  /// A remote ignores presses that follow each other closely. Of two `--again` at once, one goes.
  private mutating func awaitPressGap(_ ledger: DoorLedger, at now: Instant) -> Action? {
    guard command.pressesAgain, !command.isDryRun, let last = ledger.last else { return nil }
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
}
