import TextKit

/// Carries one command out under the door rules. Nothing else may move a door.
///
/// Tell it what happens, then call `advance` and do what it returns. A call that changes the note
/// counts only if it was made, and the note saved, under the door's lock.
package struct DoorMachine: Sendable {
  package enum Action: Equatable, Sendable {
    /// Call `advance` at this uptime, or on any event.
    case wait(until: Seconds)
    /// Make a round trip on each of the door's links, then call `roundTripEnded`.
    case roundTrip
    /// Publish the warnings that precede a close.
    case warn([Publication])
    /// Save the note, then call `noteSaved` or `noteUnavailable`.
    case claim
    /// Write this at once, and report with `commandEnded`.
    case send(Publication)
    case finish(DoorOutcome)
  }

  enum Phase: Sendable {
    case deciding
    case claiming(Press, Publication)
    /// Waiting for the door to confirm a press: ours, another process's, or its own movement.
    case following(Press)
    case finished(DoorOutcome)
  }

  /// What a delay before the decision is for. Each is granted once.
  package enum Pause: Hashable, Sendable {
    case settling, pressGap, warning
  }

  /// The oldest that the last round trip's answer may be at the write.
  package static let freshness: Seconds = 1
  /// The longest that a round trip may take.
  package static let roundTripLimit: Seconds = 3
  /// How long the kernel may keep trying to deliver a command.
  package static let deliveryLimit: Seconds = 2
  /// The least time between two presses.
  package static let pressGap: Seconds = 2

  let door: Door
  package let command: DoorCommand
  /// What the command usually sends.
  let publication: Publication
  package let id: String
  /// Nil for a door that has none. Carry out its actions after each call.
  package var lease: LeaseMachine?
  /// The uptime after which nothing may be sent.
  package internal(set) var deadline: Seconds
  var phase: Phase = .deciding
  var pauses: [Pause: Seconds] = [:]
  package internal(set) var hasSent: Bool = false
  /// Whether this command must end the warning: it gave one, and no other close needs it.
  package private(set) var endsWarning: Bool = false
  /// The press that ours replaced in the note, to put back if ours never goes out.
  var replaced: Press?
  var delivery: Delivery?
  var isInterrupted = false
  /// What ends the command, unless it is past its decision.
  var hindrance: DoorOutcome?

  var sight = DoorSight(.unknown)
  var heldSince: Seconds
  /// The states seen since the last `advance`.
  var trail: [DoorSight] = []

  var lastRoundTrip: (asked: Seconds, answered: Seconds)?
  var roundTripStart: Seconds?

  /// `id` tells this command from all others. Fails if the device can never take the command.
  package init(
    _ command: DoorCommand, for device: Device, id: String, deadline: Seconds, now: Instant
  )
    throws(Failure)
  {
    publication = try command.publication(for: device)
    door = device.door ?? Door()
    self.command = command
    self.id = id
    self.deadline = deadline
    heldSince = now.uptime
  }

  /// The uptime by which the door must have arrived, while we wait for it.
  package var travelEnd: Seconds? {
    if case .following(let press) = phase { press.end } else { nil }
  }

  /// The delay that holds up the decision, and the uptime of its end.
  package func pause(at now: Instant) -> (reason: Pause, end: Seconds)? {
    guard case .deciding = phase else { return nil }
    return pauses.first { $0.value > now.uptime }.map { ($0.key, $0.value) }
  }

  package mutating func observe(_ next: DoorSight, at now: Instant) {
    let before = state
    guard sight.update(to: next, at: now) else { return }
    if state != before || state == .stopped || command.position != nil { heldSince = now.uptime }
    trail.append(sight)
  }

  /// With several links, `now` is the time of the oldest answer.
  package mutating func roundTripEnded(at now: Instant) {
    if roundTripStart != nil { lease?.roundTripEnded(at: now) }
    lastRoundTrip = roundTripStart.map { ($0, now.uptime) }
    roundTripStart = nil
  }

  /// Each of the door's links has made a round trip that came after its subscriptions, so a command
  /// that has just connected needs no other.
  package mutating func linksCaughtUp(asked: Seconds, answered: Seconds) {
    // After a slow start, or a stall, the answer may have been on its way for long.
    if answered - asked <= Self.freshness { lastRoundTrip = (asked, answered) }
  }

  /// Before the send this ends the command, as a command never waits for a link to come back.
  package mutating func linkLost(_ reason: String) {
    (lastRoundTrip, roundTripStart) = (nil, nil)
    hindrance = hindrance ?? .unreachable(reason)
  }

  /// A condition has failed. Before the send this ends the command, even if it holds again.
  package mutating func veto(_ failure: Failure) { hindrance = hindrance ?? .vetoed(failure) }

  /// A round trip that was asked for while one of the door's links was away has no answer coming.
  package mutating func linkCameBack() { roundTripStart = nil }

  /// The wait after a warning counts from when the other end has it.
  package mutating func warningDelivered(at now: Instant) {
    guard let end = pauses[.warning], let delay = door.warningTime else { return }
    pauses[.warning] = now.uptime + delay
    extendDeadline(by: now.uptime + delay - end)
  }

  /// For time that was spent on the user, as in a login.
  package mutating func extendDeadline(by time: Seconds) { deadline += time }

  /// The link has taken what `send` gave.
  package mutating func commandWritten() {
    guard case .following(let press) = phase else { return }
    lease?.markSent(press, countsAsFailed: press.verb == .close && command.waits)
  }

  package mutating func commandEnded(_ delivery: Delivery) { self.delivery = delivery }

  package mutating func interrupt() { isInterrupted = true }

  package mutating func advance(note: inout DoorNote, at now: Instant) -> Action {
    lease?.update(&note, at: now)
    defer {
      trail = []
      leaveWarning(note: &note, at: now)
      if !command.isDryRun { lease?.tidy(&note, at: now) }
    }
    switch phase {
    case .deciding: return decide(note: &note, at: now)
    case .claiming: return .claim
    case .following(let press): return follow(press, note: &note, at: now)
    case .finished(let outcome): return .finish(outcome)
    }
  }

  /// The last check. If saving took too long, the press is taken out of the note again.
  package mutating func noteSaved(note: inout DoorNote, at now: Instant) -> Action {
    guard case .claiming(let press, let publication) = phase else {
      return advance(note: &note, at: now)
    }
    guard isLinkFresh(at: now), now.uptime <= deadline, lease?.isInWindow(at: now) != false,
      !isInterrupted
    else {
      note.withdraw(press, restoring: replaced, at: now)
      phase = .deciding
      return advance(note: &note, at: now)
    }
    (phase, hasSent) = (.following(press), true)
    return .send(publication)
  }

  /// The lock or the note cannot be had. Returns nil if the command goes on with a note in memory:
  /// it is past its send, or is a stop that can do no harm.
  package mutating func noteUnavailable(_ reason: String) -> Action? {
    switch phase {
    case .following, .finished: return nil
    case .deciding, .claiming:
      return command.verb == .stop && door.isDirectional ? nil : finish(.refused(.noNote(reason)))
    }
  }

  private mutating func leaveWarning(note: inout DoorNote, at now: Instant) {
    guard pauses[.warning] != nil else { return }
    switch phase {
    case .deciding, .claiming: endsWarning = true
    case .following, .finished:
      note.endWarning(id: id)
      endsWarning = !note.isWarning(at: now)
    }
  }

  mutating func finish(_ outcome: DoorOutcome) -> Action {
    phase = .finished(outcome)
    return .finish(outcome)
  }

  var state: DoorState { sight.state }

  /// The verb whose rules apply. Going to a lower position, or from an unknown one, is a close.
  var verb: DoorVerb {
    guard let target = command.position else { return command.verb }
    return sight.position.map { target > $0 } == true ? .open : .close
  }

  func isLinkFresh(at now: Instant) -> Bool {
    guard let lastRoundTrip else { return false }
    return now.uptime - lastRoundTrip.answered <= Self.freshness
      && lastRoundTrip.answered - lastRoundTrip.asked <= Self.roundTripLimit
  }

  /// Returns the wait or round trip that is needed before we have all messages up to `time`, and
  /// all that the note's last writer saw. Nil once we have them.
  mutating func catchUp(to time: Seconds, note: DoorNote, until limit: Seconds, at now: Instant)
    -> Action?
  {
    let needed = max(time, note.changed?.uptime ?? -.infinity)
    if let lastRoundTrip, lastRoundTrip.asked >= needed, isLinkFresh(at: now) { return nil }
    if now.uptime < time { return .wait(until: min(time, limit)) }
    guard roundTripStart == nil else { return .wait(until: limit) }
    roundTripStart = now.uptime
    return .roundTrip
  }
}
