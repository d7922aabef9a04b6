import TextKit

/// All that a user's processes know of one door. Commands, watchers and the lease change it, under
/// the door's lock.
package struct DoorLedger: Equatable, Sendable {
  package struct FailedClose: Equatable, Sendable {
    package let id: String
    package let time: Instant
  }

  struct Warning: Equatable {
    let id: String
    let time: Instant
    /// After this long its close should be through.
    let length: Seconds
    /// Whether to call it off keeps rules from closing the door.
    let isOfRule: Bool

    func lasts(at now: Instant) -> Bool { time.age(at: now) < length }
  }

  /// A press of the same relay under another ledger, which may or may not have moved this door.
  struct Neighbour: Equatable {
    let press: Press
    let isOnOurBroker: Bool
    let hasLease: Bool
  }

  package static let failureMemory: Seconds = 12 * 3600
  static let mostFailures = 2

  package internal(set) var belief: DoorBelief = DoorBelief()
  /// Which words the door has turned out to use, if not those that its config names.
  var learnedSensing: Sensing?
  package internal(set) var last: Press?
  /// When the belief or the press changed. A view of the door from before then may be out of date.
  var changed: Instant?
  /// Lets a slow sender learn of its success after the next press has replaced its own.
  var confirmedID: String?
  /// Closes that were sent and not confirmed.
  package internal(set) var failedCloses: [FailedClose] = []
  /// When the door was last seen closed, which lifts the earlier closes of other machines too.
  package internal(set) var lastClosed: Instant?
  /// The closes that are giving their warning.
  var warnings: [Warning] = []
  package var holds: Holds = Holds()
  /// The lease's records, from this machine and others.
  package var sightings: Sightings = Sightings()
  /// These are not saved here.
  var neighbours: [Neighbour] = []

  package init() {}

  /// Stands in for a ledger that cannot be read: somebody pressed when it was written.
  package init(damagedAt time: Instant, travelTime: Seconds) {
    begin(.unseen(id: "", time: time, travelTime: travelTime), .push)
    holds.merge(Hold(id: "lost-\(Int(time.wall))", .unconfirmed, from: time), at: time)
  }

  /// The press that still holds the door.
  package func movement(at now: Instant) -> Press? {
    last.flatMap { $0.holdsDoor(at: now) ? $0 : nil }
  }

  /// The uptime until which the door counts as moving, if it does.
  package func movementEnd(at now: Instant) -> Seconds? {
    [movement(at: now)?.end, belief.mayMove(at: now) ? belief.restsBy : nil].compactMap { $0 }.max()
  }

  func sensing(of door: Door, _ seen: DoorObservation) -> Sensing {
    guard door.sense == .words else { return door.sensing }
    if let sensing = seen.settings.sensing { return sensing }
    return seen.marks.contains(.assumed) ? .guess : learnedSensing ?? door.sensing
  }

  package func isNewer(than seen: DoorObservation) -> Bool {
    seen.asOf < changed?.uptime ?? -.infinity
  }

  /// Whether another process has heard something else since the door said this.
  package func overrules(_ seen: DoorObservation, of door: Door) -> Bool {
    seen.state.isKnown && isNewer(than: seen) && !belief.poses.isEmpty
      && belief.poses.isDisjoint(with: sensing(of: door, seen).poses(reading: seen.standing))
  }

  /// Takes in a door's state, unless another process has had a newer one. `previous` is what the
  /// door said until just now. A report that is no current state informs only the belief.
  package mutating func observe(
    _ seen: DoorObservation, after previous: DoorState? = nil, of door: Door, at now: Instant
  ) {
    let agrees = seen.state == .closed && belief.poses == [.closed]
    guard seen.isEvidence, agrees || !isNewer(than: seen) else { return }
    let known = sensing(of: door, seen)
    let sensing = known.learning(from: seen.state, after: previous)
    if sensing != known { learnedSensing = sensing }
    let (old, evidence) = (belief, sensing.evidence(of: seen.presumed, after: previous))
    belief.learn(evidence, travelTime: door.travelTime, at: now)
    if belief.poses != old.poses {
      changed = now + (seen.asOf - now.uptime)
    } else if sensing == .words, !belief.mayMove(at: now) {
      // It will say when it sets off, so when it was last seen is not worth a write.
      belief = old
    }
    updateHolds(for: seen, after: previous, of: door, at: now)
    guard seen.state == .closed, movement(at: now) == nil else { return }
    if seen.isSurelyClosed {
      if belief != old { lastClosed = now }
      return forgetFailedCloses()
    }
    // A close that ends where no sensor can follow it has not failed, and lifts nothing.
    if let last, last.failure == nil, last.origin.state == .open, !belief.mayMove(at: now) {
      forgetFailedCloses(only: last.commandID)
    }
  }

  /// A read has found the door closed, and does not stay to see it settle. If it bounces, whoever
  /// sees that counts the close again.
  package mutating func glimpse(_ seen: DoorObservation, of door: Door, at now: Instant) {
    guard seen.isSurelyClosed, !isNewer(than: seen), let press = movement(at: now),
      case let reading = PressReading(press, seen, of: door, in: self, at: now),
      press.verb == .close, press.failure == nil, reading.mayRest, !reading.mayBeOlder
    else { return }
    forgetFailedCloses(only: hasOneTry(door, seen) ? nil : press.commandID)
  }

  /// Enters a press that is about to go out, or has. A close counts as failed until it is
  /// confirmed, since its sender may not stay.
  package mutating func begin(_ press: Press, _ order: OpenerOrder) {
    let (time, travel) = (press.time, press.travelTime)
    let isBlind = !press.origin.state.isKnown
    belief.learn(.press(order, isBlind: isBlind), travelTime: travel, at: time)
    record(press, at: time)
    if press.author == .us { countFailure(of: press, at: time) }
  }

  /// Enters what has become of a press.
  mutating func record(_ press: Press, at now: Instant) {
    guard press != last else { return }
    (last, changed) = (press, now)
    if press.isSettled {
      sightings.set(to: .done) { $0.topic.kind == .lease && $0.status == .noted }
    }
    if press.verdict == .confirmed {
      confirmedID = press.id
      if press.verb == .close, press.position == nil { holds.lift { $0.cause != .asked } }
      forgetFailedCloses(only: press.commandID)
      if press.position != nil { belief.learn(.rest, travelTime: 0, at: now) }
    } else if press.failure != nil || press.isSettled {
      countFailure(of: press, at: now)
    }
  }

  /// The door has held a state for its settle time.
  mutating func settle(_ reading: PressReading, at now: Instant) {
    if last?.id == reading.press.id { record(reading.settled(at: now), at: now) }
    guard reading.observation.isSurelyClosed, movement(at: now) == nil else { return }
    forgetFailedCloses()
    holds.noteClosed(bounceTime: 0, at: now)
  }

  /// Takes out a press that was never sent.
  mutating func withdraw(_ press: Press, restoring earlier: DoorLedger, at now: Instant) {
    failedCloses.removeAll { $0.id == press.id }
    sightings.forget(commandID: press.id)
    holds.lift { $0.id.hasPrefix(press.id + ".") }
    if last?.id == press.id { (last, belief, changed) = (earlier.last, earlier.belief, now) }
  }

  /// The door sets off only now. Whoever waits for the noted press still hears how it ended.
  mutating func restartTravel(of door: Door, at now: Instant) {
    guard var press = movement(at: now) else { return }
    press.travelTime = max(press.travelTime, press.time.age(at: now) + door.travelTime)
    belief.learn(.delay, travelTime: door.travelTime, at: now)
    record(press, at: now)
  }

  /// Each close counts once, however many processes see it fail. One more is kept than rule 5
  /// needs, as the last may yet be withdrawn.
  mutating func countFailure(of press: Press, at now: Instant) {
    let id = press.commandID
    guard press.verb == .close, press.author != .stranger,
      !failedCloses.contains(where: { $0.id == id })
    else { return }
    failedCloses = (failedCloses + [FailedClose(id: id, time: now)]).suffix(Self.mostFailures + 1)
  }

  mutating func forgetFailedCloses(only id: String? = nil) {
    failedCloses.removeAll { $0.id == id ?? $0.id }
    sightings.liftFailures(only: id)
  }

  /// The door has been seen closed since this close, here or on another machine.
  package mutating func noteArrival(ofClose id: String, at now: Instant) {
    forgetFailedCloses(only: id)
    if last?.commandID == id { belief.noteArrival(at: now) }
  }

  /// After one failed close, a push button that cannot tell the top from half way may go up.
  private func hasOneTry(_ door: Door, _ seen: DoorObservation) -> Bool {
    !door.isDirectional && sensing(of: door, seen) == .bottomSwitch
  }

  /// Whether the last press counts as a failed close for machines that do not share our belief.
  package func mayHaveFailed(_ door: Door) -> Bool {
    let mayHalt = belief.poses.contains(.midway) && hasOneTry(door, DoorObservation(.open))
    return last?.verb == .close || mayHalt
  }

  func refusalToClose(_ door: Door, _ seen: DoorObservation, at now: Instant) -> Refusal? {
    let others = sightings.failedCloses(within: Self.failureMemory, at: now)
    if hasOneTry(door, seen), !(failedCloses.isEmpty && others.isEmpty) { return .mayStandAnywhere }
    let own = failedCloses.filter { $0.time.age(at: now) < Self.failureMemory }.map(\.id)
    return Set(own + others).count >= Self.mostFailures ? .failedTwice : nil
  }

  /// Why no rule may close the door. One failed close is enough, whoever sent it.
  func causeToBarRules(at now: Instant) -> Hold.Cause? {
    let hasFailed =
      failedCloses.contains { $0.time.age(at: now) < Self.failureMemory }
      || !sightings.failedCloses(within: Self.failureMemory, at: now).isEmpty
    return holds.bar(at: now)?.cause ?? (hasFailed ? .unconfirmed : nil)
  }

  mutating func beginWarning(id: String, length: Seconds, isOfRule: Bool, at now: Instant) {
    warnings.removeAll { !$0.lasts(at: now) }
    warnings.append(Warning(id: id, time: now, length: length, isOfRule: isOfRule))
  }

  /// A close that finds its warning gone sends nothing. Returns whether one was still warning.
  package mutating func callOffWarnings(at now: Instant) -> Bool {
    defer { warnings = [] }
    // Its watcher may not live to note this.
    for warning in warnings where warning.isOfRule && warning.lasts(at: now) {
      holds.merge(Hold(id: warning.id, .calledOff, from: now), at: now)
    }
    return !warningIDs(at: now).isEmpty
  }

  package func warningIDs(at now: Instant) -> [String] {
    warnings.filter { $0.lasts(at: now) }.map(\.id)
  }
}

extension Press {
  /// A press of which nothing is known but its time.
  package static func unseen(id: String, time: Instant, travelTime: Seconds) -> Press {
    Press(
      id: id, verb: .trigger, time: time, travelTime: travelTime, from: DoorObservation(.unknown))
  }
}
