import TextKit

/// What all of a user's processes must know before they move a door. It is changed only under the
/// door's lock.
package struct DoorNote: Equatable, Sendable {
  struct FailedClose: Equatable {
    let id: String
    let time: Instant
  }

  struct Warning: Equatable {
    let id: String
    let time: Instant
    /// After this long its close should be through.
    let length: Seconds

    func lasts(at now: Instant) -> Bool { time.age(at: now) < length }
  }

  static let failureMemory: Seconds = 12 * 3600
  static let mostFailures = 2

  package internal(set) var last: Press?
  /// When `last` changed. A view of the door from before then may be out of date.
  var changed: Instant?
  /// Lets a slow sender learn of its success after the next press has replaced its own.
  var confirmedID: String?
  /// Closes that were sent and not confirmed.
  var failedCloses: [FailedClose] = []
  /// A press that may have been for any door of this one's board. It is not saved here.
  var boardPress: Press?
  /// The closes that are giving their warning.
  var warnings: [Warning] = []
  /// The lease's records, from this machine and others.
  var sightings = Sightings()

  package init() {}

  /// Stands in for a note that cannot be read: somebody pressed when it was written.
  package init(damagedAt time: Instant, travelTime: Seconds) {
    last = Press(id: "", verb: .trigger, time: time, travelTime: travelTime, origin: .unknown)
  }

  /// The press for which the door still counts as moving.
  package func movement(at now: Instant) -> Press? {
    last.flatMap { $0.countsAsMoving(at: now) ? $0 : nil }
  }

  package mutating func record(_ press: Press?, at now: Instant) {
    guard press != last else { return }
    (last, changed) = (press, now)
    guard let press else { return }
    if press.isAtRest { sightings.set(to: .done) { $0.status == .noted } }
    if press.isConfirmed {
      confirmedID = press.id
      failedCloses.removeAll { $0.id == press.commandID }
      sightings.set(to: .done) { $0.topic.kind == .failed && $0.topic.id == press.commandID }
    } else if press.failure != nil || press.isAtRest {
      countFailure(of: press, at: now)
    }
  }

  /// Takes out a press that was never sent, and puts back the one before it.
  mutating func withdraw(_ press: Press, restoring earlier: Press?, at now: Instant) {
    failedCloses.removeAll { $0.id == press.id }
    sightings.forget(commandID: press.id)
    if last?.id == press.id { (last, changed) = (earlier, now) }
  }

  /// A door with one reed switch has left the bottom, so it is on its way up. `isAnew` says that
  /// the noted press cannot account for that, even if it was sent from there.
  package mutating func leftBottom(of door: Door, id: String, isAnew: Bool = false, at now: Instant)
  {
    // To a push button that stands still, a stop is a start.
    guard let press = movement(at: now), press.verb != .stop || door.isDirectional else {
      var press = Press(
        id: Press.unpressed + id, verb: .open, time: now, travelTime: door.travelTime,
        origin: .closed)
      press.hasLeft = true
      return record(press, at: now)
    }
    guard press.origin != .closed || isAnew || press.isOverdue(at: now) else { return }
    restartTravel(of: door, at: now)
    if press.verb == .close { last?.hasLeft = true }
  }

  /// The door sets off only now. Whoever waits for the noted press still hears how it ended.
  mutating func restartTravel(of door: Door, at now: Instant) {
    guard var press = movement(at: now) else { return }
    press.travelTime = max(press.travelTime, press.time.age(at: now) + door.travelTime)
    press.sender?.isOnlyEvidence = false
    record(press, at: now)
  }

  /// The door was seen `closed`, and that was not just assumed. If it is also at rest, the failed
  /// closes are forgotten.
  package mutating func foundClosed(at now: Instant) {
    guard movement(at: now) == nil else { return }
    failedCloses = []
    sightings.set(to: .done) { $0.topic.kind == .failed }
  }

  /// Each close counts once, however many processes see it fail. One more is kept than rule 5
  /// needs, as the last may yet be withdrawn.
  mutating func countFailure(of press: Press, at now: Instant) {
    let id = press.commandID
    guard press.isCountedClose, !failedCloses.contains(where: { $0.id == id }) else { return }
    failedCloses = (failedCloses + [FailedClose(id: id, time: now)])
      .suffix(Self.mostFailures + 1)
  }

  mutating func beginWarning(id: String, length: Seconds, at now: Instant) {
    warnings = warnings.filter { $0.lasts(at: now) } + [Warning(id: id, time: now, length: length)]
  }

  mutating func endWarning(id: String) { warnings.removeAll { $0.id == id } }

  /// A close that finds its warning gone sends nothing. Returns whether one was still warning.
  package mutating func callOffWarnings(at now: Instant) -> Bool {
    defer { warnings = [] }
    return isWarning(at: now)
  }

  func hasWarning(id: String) -> Bool { warnings.contains { $0.id == id } }

  func isWarning(at now: Instant) -> Bool { warnings.contains { $0.lasts(at: now) } }

  func forbidsClosing(at now: Instant) -> Bool {
    let own = failedCloses.filter { $0.time.age(at: now) < Self.failureMemory }.map(\.id)
    let others = sightings.failedCloses(within: Self.failureMemory, at: now)
    return own.count + others.count { !own.contains($0) } >= Self.mostFailures
  }
}
