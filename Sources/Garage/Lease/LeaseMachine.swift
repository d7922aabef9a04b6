import GarageCore
import TextKit

/// Gets one door command its clearance. docs/development/formats.md says why it presses once.
package struct LeaseMachine: Sendable {
  /// What it means for a command if the broker gives no lease.
  package enum Need: Sendable {
    case optional
    /// The broker has given one before, or a stall has kept it from answering.
    case given
    /// The config demands one.
    case required
  }

  private struct Request {
    let intent: Clearance.Intent
    let press: Press
    /// Nil until no other claim is in the way.
    var announcement: (topic: LeaseTopic, time: Seconds, follows: String?)?
    var countsAsFailed = false
  }

  package var door: DoorLease
  package var link: LeaseClient.State = .connecting
  package var need: Need = .optional
  private let id: String
  private var attendance = DoorCommand.Attendance.attended
  private var attempts = 0
  private var request: Request?
  /// Our warning, while others may call it off.
  private var warning: LeaseTopic?
  private var actions: [DoorLease.Action] = []

  /// `id` is that of the command.
  package init(_ door: DoorLease, id: String) {
    self.door = door
    self.id = id
  }

  /// What to do at the broker, in this order. Each action is returned once.
  package mutating func takeActions() -> [DoorLease.Action] {
    defer { actions = [] }
    return actions
  }

  /// Steps a door's machine, with the records in its ledger and the clearance that they give.
  package mutating func advance(
    _ machine: inout DoorMachine, _ ledger: inout DoorLedger, at now: Instant
  )
    -> DoorMachine.Action
  {
    actions += door.update(&ledger, at: now)
    let wasDeciding = machine.isDeciding
    attendance = machine.command.attendance
    if wasDeciding { machine.clearance = clearance(ledger, at: now) }
    let action = machine.advance(ledger: &ledger, at: now)
    switch action {
    case .ask(let intent, let press):
      withdraw()
      request = intent.map { Request(intent: $0, press: press) }
    case .warn: warning = request.take()?.announcement?.topic
    case .claim: enterClaim(in: &ledger, at: now)
    default: break
    }
    if !machine.command.isDryRun { actions += door.tidy(&ledger, lifts: wasDeciding, at: now) }
    return action
  }

  /// Marks the claim as sent. A close counts as failed until it is confirmed.
  package mutating func markSent() {
    guard let request = request.take(), let topic = request.announcement?.topic else {
      return end()
    }
    var record = door.record(of: request.press)
    record.isSent = true
    actions.append(.put(record, on: topic, lifetime: door.travelTime + door.terms.margin))
    if request.countsAsFailed {
      actions.append(door.failedClose(id: id, lifetime: DoorLedger.failureMemory))
    }
    end()
  }

  /// The command will send nothing more.
  package mutating func end() {
    withdraw()
    if let warning = warning.take() { actions.append(.delete(warning)) }
  }

  private mutating func withdraw() {
    if let topic = request?.announcement?.topic { actions.append(.delete(topic)) }
    request?.announcement = nil
  }

  private mutating func clearance(_ ledger: DoorLedger, at now: Instant) -> Clearance {
    if let warning, door.board.deleted.contains(warning) { return .refused(.refused(.calledOff)) }
    let holds = door.holds(beside: ledger, at: now).filter { $0.topic.commandID != id }
    let refusal = holds.max { $0.end < $1.end }.map {
      DoorOutcome.refused(
        .claimed(by: $0.sender?.machine, with: $0.sender?.verb, for: $0.end - now.uptime))
    }
    let intent = request?.intent ?? .press
    let waiting =
      request == nil ? .unasked : Clearance.pending(intent, since: nil, refusal: refusal)
    guard link == .ready else {
      withdraw()
      // Nobody could call the warning off.
      if warning != nil {
        return .refused(.unreachable("the lease's link was lost in the warning"))
      }
      if link == .connecting { return waiting }
      if let outcome = outcomeWithoutLease { return request == nil ? .unasked : .refused(outcome) }
      return holds.isEmpty ? .free : waiting
    }
    guard let press = request?.press else { return .unasked }
    guard let (topic, time, follows) = request?.announcement else {
      guard holds.isEmpty else { return waiting }
      announce(intent, press, after: ledger, at: now)
      return .pending(intent, since: now.uptime, refusal: nil)
    }
    if intent == .warn, door.board.deleted.contains(topic) { return .refused(.refused(.calledOff)) }
    // We yield to a press, and to a claim with a lower id. One with a higher id should withdraw.
    if ledger.last?.id != follows || holds.contains(where: { $0.topic.id < topic.id }) {
      withdraw()
      request = nil
      return .unasked
    }
    let end = time + door.terms.window
    guard now.uptime <= end else {
      let rival = holds.first.map {
        ": \($0.sender?.machine ?? "a damaged record") also claims the door"
      }
      return .refused(
        .unreachable(
          "could not get the lease within \(door.terms.window.durationText)\(rival ?? "")"))
    }
    return door.board.checked.contains(topic) && holds.isEmpty
      ? .granted(intent, since: time, until: end) : .pending(intent, since: time, refusal: refusal)
  }

  /// Nil if the command may go on under the local lock.
  private var outcomeWithoutLease: DoorOutcome? {
    guard need != .optional else { return nil }
    let wayOut = need == .given ? "; if no other machine can be pressing it, use --force" : ""
    return switch link {
    case .denied(let obstacle): .refused(.noLease(obstacle.text + wayOut))
    case .down(let failure): .unreachable("no lease: \(failure.message)\(wayOut)")
    case .connecting, .ready: nil
    }
  }

  private mutating func announce(
    _ intent: Clearance.Intent, _ press: Press, after ledger: DoorLedger, at now: Instant
  ) {
    attempts += 1
    let topic = LeaseTopic(
      intent == .warn ? .warning : .lease, key: door.key, id: "\(id).\(attempts)")
    request?.announcement = (topic, now.uptime, ledger.last?.id)
    let length = intent == .warn ? door.warningTime + door.terms.window : door.travelTime
    var record = door.record(of: press)
    if intent == .warn, attendance != .attended, press.origin.state.isKnown {
      record.hold = .init(cause: .calledOff, isOpened: true, length: nil)
    }
    actions.append(
      .put(record, on: topic, lifetime: length + door.terms.window + door.terms.margin))
  }

  /// The press is in the ledger, so this machine's other processes need not wait for the claim.
  private mutating func enterClaim(in ledger: inout DoorLedger, at now: Instant) {
    guard let announcement = request?.announcement, let press = ledger.last else { return }
    request = Request(intent: .press, press: press, announcement: announcement)
    ledger.sightings.add(announcement.topic, as: .noted, at: now)
    request?.countsAsFailed = ledger.mayHaveFailed(door.door)
    guard request?.countsAsFailed == true else { return }
    ledger.sightings.add(door.failureTopic(id), as: .noted, at: now)
  }
}
