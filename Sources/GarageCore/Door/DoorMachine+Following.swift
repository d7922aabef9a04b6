import TextKit

/// From the send to the outcome. Only the door confirms, and nothing here can send.
extension DoorMachine {
  mutating func follow(_ followed: Press, note: inout DoorNote, at now: Moment) -> Action {
    let isInNote = note.last?.id == followed.id
    var press = isInNote ? note.last ?? followed : followed
    if case .notSent(let reason) = delivery {
      if isInNote { note.record(replaced, at: now) }
      hasSent = false
      return finish(.unreachable(reason))
    }
    if hasSent, order.verb == .trigger || !order.waits {
      return awaitDelivery(of: press, note: &note, at: now)
    }
    if !isInNote, let action = followReplacement(of: press, note: &note, at: now) { return action }

    for seen in trail + [state] { press.witness(seen) }
    if press.reached == nil, press.mayRest(in: state) { press.reached = now }
    keep(press, in: &note, at: now)

    if let mishap = press.mishap { return fail(press, mishap, note: &note, at: now) }
    if press.isConfirmed, press.isFulfilled(by: state, at: now) { return succeed(press) }
    if isInterrupted { return fail(press, .interrupted, note: &note, at: now) }
    return judge(press, note: &note, at: now)
  }

  /// A state counts, for better or worse, once it has settled on a link that still works.
  private mutating func judge(_ followed: Press, note: inout DoorNote, at now: Moment) -> Action {
    var press = followed
    let (isFulfilled, mishap) = (press.isFulfilled(by: state, at: now), press.mishap(in: state))
    let limit = press.end + (isFulfilled ? door.settleTime + Self.roundTripLimit : 0)
    if isFulfilled || mishap != nil {
      let settled = max(heldSince, press.time.uptime) + door.settleTime
      guard let action = catchUp(to: settled, note: note, until: limit, at: now) else {
        press.isAtRest = press.isAtRest || press.mayRest(in: state)
        (press.isConfirmed, press.mishap) = (isFulfilled, isFulfilled ? nil : mishap)
        keep(press, in: &note, at: now)
        if state == .closed { note.foundClosed(at: now) }
        return press.mishap.map { fail(press, $0, note: &note, at: now) } ?? succeed(press)
      }
      if now.uptime < limit { return action }
    } else if now.uptime < limit {
      return .wait(until: limit)
    }
    let isIgnored = state.isKnown && !press.hasLeft && !isFulfilled
    let timeOut = mishap ?? (isIgnored ? .ignored : .tooSlow)
    // Our own lost link says nothing of the door to those who still hear it.
    if state != .unknown, !isFulfilled { press.mishap = timeOut }
    keep(press, in: &note, at: now)
    if isFulfilled { state = .unknown }
    return fail(press, timeOut, note: &note, at: now)
  }

  private mutating func awaitDelivery(of press: Press, note: inout DoorNote, at now: Moment)
    -> Action
  {
    if delivery == .delivered { return finish(.sent) }
    let limit = press.time.uptime + Self.freshness + Self.roundTripLimit
    if delivery == nil, !isInterrupted, now.uptime < limit { return .wait(until: limit) }
    return fail(press, isInterrupted ? .interrupted : .undelivered, note: &note, at: now)
  }

  /// The note holds another press than the one that we follow.
  private mutating func followReplacement(of press: Press, note: inout DoorNote, at now: Moment)
    -> Action?
  {
    if note.confirmedID == press.id {
      return finish(.confirmed(order.verb.target ?? (state.isAtAnEnd ? state : .stopped)))
    }
    guard let later = note.last, later.time.uptime >= press.time.uptime, later != replaced else {
      if press.id == id { return nil }
      // Its sender withdrew it unsent, so the order is ours to decide again.
      phase = .deciding
      return decide(note: &note, at: now)
    }
    guard order.verb == .stop, later.verb == .stop else {
      return fail(press, .superseded, note: &note, at: now)
    }
    return follow(later, note: &note, at: now)
  }

  private mutating func keep(_ press: Press, in note: inout DoorNote, at now: Moment) {
    phase = .following(press)
    if note.last?.id == press.id { note.record(press, at: now) }
  }

  private mutating func succeed(_ press: Press) -> Action {
    let isOnlyOffTheBottom = press.verb == .open && press.origin == .closed && !press.wasMoving
    return finish(.confirmed(state, isOnlyOffTheBottom: isOnlyOffTheBottom))
  }

  private mutating func fail(_ press: Press, _ mishap: Mishap, note: inout DoorNote, at now: Moment)
    -> Action
  {
    if order.verb == .close, !order.isDryRun { note.countFailedClose(id: press.id, at: now) }
    return finish(.unconfirmed(mishap, state))
  }
}
