import TextKit

/// Carries one command out under the door rules. Nothing else may move a door.
///
/// Tell it what happens, then call `advance` and do what it returns. A call that changes the ledger
/// counts only if it was made, and the ledger saved, under the door's lock.
package struct DoorMachine: Sendable {
  package enum Action: Equatable, Sendable {
    /// Call `advance` at this uptime, or on any event.
    case wait(until: Seconds)
    /// Make a round trip on each of the door's links, then call `roundTripEnded`.
    case roundTrip
    /// Get this clearance from other machines, in place of any that was asked for before.
    case ask(Clearance.Intent?, for: Press)
    /// Publish the warnings that precede a close.
    case warn([Publication])
    /// Save the ledger, then call `ledgerSaved`.
    case claim
    /// Write this at once, and report with `commandEnded`.
    case send(Publication)
    case finish(DoorOutcome)
  }

  /// Our own press, from its entry in the ledger on.
  struct Attempt: Sendable {
    let press: Press
    let publication: Publication
    /// The ledger to go back to if it never goes out.
    let before: DoorLedger
    var delivery: Delivery?
  }

  enum Phase: Sendable {
    case deciding
    case claiming(Attempt)
    /// Waiting for the door to confirm a press: ours, another process's, or its own movement.
    case following(Press, Attempt?)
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

  private let configured: Door
  /// A door that has this reports by itself, so its silence is a fault.
  let expireAfter: Seconds?
  package let command: DoorCommand
  /// What the command usually sends.
  let publication: Publication
  package let id: String
  package var clearance: Clearance = .free
  /// The uptime after which nothing may be sent.
  package internal(set) var deadline: Seconds
  var phase: Phase = .deciding
  var pauses: [Pause: Seconds] = [:]
  package internal(set) var hasSent: Bool = false
  /// What ends the command, unless it is past its decision. Only an interruption ends it later.
  var obstacle: DoorOutcome?
  /// Why the ledger cannot be saved.
  package var ledgerFault: String?

  var observed = DoorObservation(.unknown)
  var heldSince: Seconds
  /// The states seen since the last `advance`.
  var trail: [DoorObservation] = []

  var lastRoundTrip: (asked: Seconds, answered: Seconds)?
  var roundTripStart: Seconds?

  /// `id` tells this command from all others. Fails if the device can never take the command.
  package init(
    _ command: DoorCommand, for device: Device, id: String, deadline: Seconds, now: Instant
  )
    throws(Failure)
  {
    publication = try command.publication(for: device)
    configured = device.door ?? Door()
    expireAfter = device.expireAfter
    self.command = command
    self.id = id
    self.deadline = deadline
    heldSince = now.uptime
  }

  var door: Door { configured.adjusted(to: observed.settings, for: command) }

  /// Whether it may still send.
  package var isDeciding: Bool {
    switch phase {
    case .deciding, .claiming: true
    case .following, .finished: false
    }
  }

  /// The uptime by which the door must have arrived, while we wait for it.
  package var travelEnd: Seconds? {
    if case .following(let press, _) = phase { press.end } else { nil }
  }

  /// The delay that holds up the decision, and the uptime of its end.
  package func pause(at now: Instant) -> (reason: Pause, end: Seconds)? {
    guard case .deciding = phase else { return nil }
    return pauses.first { $0.value > now.uptime }.map { ($0.key, $0.value) }
  }

  package mutating func observe(_ next: DoorObservation, at now: Instant) {
    let before = observed.state
    guard observed.update(to: next, at: now) else { return }
    if next.state != before || before == .stopped || command.position != nil {
      heldSince = now.uptime
    }
    trail.append(observed)
  }

  /// With several links, `now` is the time of the oldest answer.
  package mutating func roundTripEnded(at now: Instant) {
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
    prevent(.unreachable(reason))
  }

  /// Before the send this ends the command, even if its cause passes.
  package mutating func prevent(_ outcome: DoorOutcome) { obstacle = obstacle ?? outcome }

  package mutating func interrupt() { obstacle = .refused(.cancelled) }

  package var isInterrupted: Bool { obstacle == .refused(.cancelled) }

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

  package mutating func commandEnded(_ delivery: Delivery) {
    guard case .following(let press, var attempt?) = phase else { return }
    attempt.delivery = delivery
    phase = .following(press, attempt)
  }

  /// Whether the link has our command, and has not said what became of it.
  package var isDeliveryPending: Bool {
    if case .following(_, let attempt?) = phase { attempt.delivery == nil } else { false }
  }

  package mutating func advance(ledger: inout DoorLedger, at now: Instant) -> Action {
    if case .claiming(let attempt) = phase {
      ledger.withdraw(attempt.press, restoring: attempt.before, at: now)
      phase = .deciding
    }
    var informed = ledger
    informed.observe(observation, of: door, at: now)
    // Seeing the door where it was is not worth a write at every step.
    if informed.belief.poses == ledger.belief.poses { informed.belief = ledger.belief }
    ledger = informed
    defer {
      trail = []
      if !isDeciding { ledger.warnings.removeAll { $0.id == id } }
    }
    switch phase {
    case .deciding, .claiming: return decide(&ledger, at: now)
    case .following(let press, let attempt): return follow(press, attempt, &ledger, at: now)
    case .finished(let outcome): return .finish(outcome)
    }
  }

  /// The last check. If saving took too long, the next `advance` takes the press out again.
  package mutating func ledgerSaved(at now: Instant) -> Action {
    if case .granted(_, _, let end) = clearance, now.uptime > end {
      return .wait(until: now.uptime)
    }
    guard case .claiming(let attempt) = phase, isLinkFresh(at: now), now.uptime <= deadline,
      !isInterrupted
    else { return .wait(until: now.uptime) }
    (phase, hasSent) = (.following(attempt.press, attempt), true)
    return .send(attempt.publication)
  }

  mutating func finish(_ outcome: DoorOutcome) -> Action {
    phase = .finished(outcome)
    return .finish(outcome)
  }

  /// A push button that was asked for its state gets no press on an older one.
  var isUnanswered: Bool {
    observed.marks.contains(.unanswered) && observed.state.isKnown && !door.isDirectional
      && command.verb != .trigger && (command.verb == .stop || !command.isForced)
      && travelEnd == nil
  }

  var observation: DoorObservation {
    var current = isUnanswered ? DoorObservation(.unknown, observed.marks) : observed
    current.asOf = max(observed.asOf, lastRoundTrip?.asked ?? 0)
    return current
  }

  var state: DoorState { observation.state }

  /// The verb whose rules apply. Going to a lower position, or from an unknown one, is a close.
  var verb: DoorVerb {
    guard let target = command.position else { return command.verb }
    return observation.position.map { target > $0 } == true ? .open : .close
  }

  func isLinkFresh(at now: Instant) -> Bool {
    guard let lastRoundTrip else { return false }
    return now.uptime - lastRoundTrip.answered <= Self.freshness
      && lastRoundTrip.answered - lastRoundTrip.asked <= Self.roundTripLimit
  }

  /// Returns the wait or round trip that is needed before we have all messages up to `time`, and
  /// all that the ledger's last writer saw. Nil once we have them.
  mutating func catchUp(
    to time: Seconds, _ ledger: DoorLedger, until limit: Seconds, at now: Instant
  )
    -> Action?
  {
    let needed = max(time, ledger.changed?.uptime ?? -.infinity)
    if let lastRoundTrip, lastRoundTrip.asked >= needed, isLinkFresh(at: now) { return nil }
    if now.uptime < time { return .wait(until: min(time, limit)) }
    guard roundTripStart == nil else { return .wait(until: limit) }
    roundTripStart = now.uptime
    return .roundTrip
  }
}
