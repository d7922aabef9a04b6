import TextKit

/// Takes the lease for one door command: announce, then look. `DoorMachine` asks it last of all
/// before a press, and makes the round trips for it. docs/lease.md explains why this presses once.
package struct LeaseMachine: Sendable {
  enum Verdict {
    case press
    case wait(until: Seconds)
    case roundTrip
    case end(DoorOutcome)
  }

  private struct Claim {
    let topic: LeaseTopic
    let time: Seconds
    /// The id of the ledger's press when we claimed. A later one means that somebody has sent.
    let follows: String?
    /// The uptimes at which the round trips since have ended.
    var answers: [Seconds] = []
  }

  /// Some brokers send what they retain after they have answered the first.
  private static let roundTrips = 2
  /// How long after those the claim may come back.
  package static let storeDelay: Seconds = 0.3

  package var door: DoorLease
  private let name: String
  private var mode: LeaseMode
  private let id: String
  private var attempts = 0
  private var claim: Claim?
  private var hasWarned = false
  private var actions: [DoorLease.Action] = []

  /// `name` is the door's, and `id` that of the command.
  package init(_ door: DoorLease, mode: LeaseMode, name: String, id: String) {
    self.door = door
    self.mode = mode
    self.name = name
    self.id = id
  }

  var mayBeGiven: Bool { mode != .off && door.board.obstacle == nil && !hasWarned }
  var isClaiming: Bool { claim != nil }

  /// What to do at the broker, in this order. Each action is returned once.
  package mutating func takeActions() -> [DoorLease.Action] {
    defer { actions = [] }
    return actions
  }

  /// The command has ended, or follows another's press.
  package mutating func withdraw() {
    if let claim = claim.take() { actions.append(.delete(claim.topic)) }
  }

  mutating func update(_ ledger: inout DoorLedger, at now: Instant) {
    actions += door.update(&ledger, at: now)
  }

  mutating func tidy(_ ledger: inout DoorLedger, at now: Instant) {
    actions += door.tidy(&ledger, at: now)
  }

  mutating func roundTripEnded(at now: Instant) { claim?.answers.append(now.uptime) }

  /// Yields to a record that is sent or has a lower id. Returns an outcome if the window is over.
  mutating func review(_ ledger: DoorLedger, at now: Instant) -> DoorOutcome? {
    guard let claim else { return nil }
    let holds = holds(beside: ledger, at: now)
    if ledger.last?.id != claim.follows || holds.contains(where: { $0.topic.id < claim.topic.id }) {
      withdraw()
      return nil
    }
    guard !isInWindow(at: now) else { return nil }
    withdraw()
    let rival = holds.first.map {
      ": \($0.sender?.machine ?? "a damaged record") also claims the door"
    }
    return .unreachable(
      "could not get the lease within \(door.terms.window.durationText)\(rival ?? "")")
  }

  func isInWindow(at now: Instant) -> Bool {
    claim.map { now.uptime <= $0.time + door.terms.window } ?? true
  }

  /// Why no press can follow, if that is known before a claim is made.
  var refusal: DoorOutcome? {
    mode == .required ? door.board.obstacle.map { .refused(.noLease($0)) } : nil
  }

  /// What to say if the time runs out while we wait for another's claim to be sent or to go.
  func refusal(beside ledger: DoorLedger, at now: Instant) -> DoorOutcome? {
    holds(beside: ledger, at: now).max { $0.end < $1.end }.map {
      .refused(.claimed(by: $0.sender?.machine, with: $0.sender?.verb, for: $0.end - now.uptime))
    }
  }

  /// The door rules allow `press`. This says whether the lease does.
  mutating func verdict(on press: Press, ledger: DoorLedger, at now: Instant) -> Verdict {
    let firstEnd = holds(beside: ledger, at: now).map(\.end).min()
    guard let claim else {
      if let firstEnd { return .wait(until: firstEnd) }
      if let obstacle = door.board.obstacle { return doWithout(because: obstacle) ?? .press }
      guard mode != .off else { return .press }
      announce(press, after: ledger, at: now)
      return .roundTrip
    }
    guard claim.answers.count >= Self.roundTrips else { return .roundTrip }
    if !door.board.isStored(claim.topic) {
      let limit = claim.answers[Self.roundTrips - 1] + Self.storeDelay
      guard now.uptime >= limit else { return .wait(until: limit) }
      // The claim stays, as others may see it although we cannot.
      if let end = doWithout(because: LeaseObstacle.notReturned) { return end }
    }
    // What is left has a higher id, and should withdraw.
    return firstEnd.map { .wait(until: min($0, claim.time + door.terms.window + 0.001)) } ?? .press
  }

  /// The press is in the ledger, so this machine's other processes need not wait for the claim.
  func note(_ press: Press, in ledger: inout DoorLedger, at now: Instant) {
    guard let claim else { return }
    ledger.sightings.add(claim.topic, as: .noted, at: now)
    if ledger.failedCloses.contains(where: { $0.id == press.id }) {
      ledger.sightings.add(door.failureTopic(press.id), as: .seen, at: now)
    }
  }

  /// Marks the claim as sent. A close counts as failed until it is confirmed.
  mutating func markSent(_ press: Press) {
    guard let claim = claim.take() else { return }
    var record = door.record(of: press)
    record.isSent = true
    actions.append(.put(record, on: claim.topic, lifetime: door.travelTime + door.terms.margin))
    if press.verb == .close {
      actions.append(door.failedClose(id: press.id, lifetime: DoorLedger.failureMemory))
    }
  }

  /// Whether a link that has just gone down was cut because of our claim. One that was silent for
  /// a whole round trip was not.
  package func wasHungUpOn(at now: Instant) -> Bool {
    guard let claim else { return false }
    return !door.board.isStored(claim.topic)
      && now.uptime < claim.time + DoorMachine.roundTripLimit - 0.1
  }

  /// Returns the outcome under `required`. Otherwise the command goes on, and claims no more.
  package mutating func giveUpAfterHangUp() -> DoorOutcome? {
    withdraw()
    if case .end(let outcome)? = doWithout(because: LeaseObstacle.hungUp) { return outcome }
    mode = .off
    return nil
  }

  private func holds(beside ledger: DoorLedger, at now: Instant) -> [DoorLease.Hold] {
    door.holds(beside: ledger, at: now).filter { $0.topic.commandID != id }
  }

  private mutating func announce(_ press: Press, after ledger: DoorLedger, at now: Instant) {
    attempts += 1
    let topic = LeaseTopic(.lease, key: door.key, id: "\(id).\(attempts)")
    claim = Claim(topic: topic, time: now.uptime, follows: ledger.last?.id)
    let lifetime = door.travelTime + door.terms.window + door.terms.margin
    actions += [.put(door.record(of: press), on: topic, lifetime: lifetime), .lookAgain]
  }

  private mutating func doWithout(because reason: String) -> Verdict? {
    guard mode != .required else { return .end(.refused(.noLease(reason))) }
    if !hasWarned {
      actions.append(
        .warn("\(name) has no lease, so another machine could press it too: \(reason)"))
    }
    hasWarned = true
    return nil
  }
}
