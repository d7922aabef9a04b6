import GarageCore
import TextKit

/// One door's share in the lease, on this machine. It keeps the door's ledger and the broker's records
/// in step; `LeaseMachine` adds the claiming.
///
/// Another machine's press goes into the ledger like any other, so that the door rules hold across
/// machines without knowing of them.
package struct DoorLease: Sendable {
  /// The times that the proof of the lease rests on.
  package struct Terms: Sendable {
    /// From the claim to the latest press.
    package var window: Seconds = 4
    /// How long the kernel may take to deliver that press.
    package var margin: Seconds = DoorMachine.deliveryLimit

    package init() {}
  }

  package enum Action: Equatable, Sendable {
    /// Retain the record for at least this long.
    case put(LeaseRecord, on: LeaseTopic, lifetime: Seconds)
    case delete(LeaseTopic)
    /// Another machine has pressed, and no process on this one knew.
    case report(DoorVerb, machine: String)
  }

  /// A record that stands in the way, and that no press in the ledger accounts for.
  package struct Claim: Sendable {
    let topic: LeaseTopic
    /// Nil for a damaged record.
    package let sender: (machine: String, verb: DoorVerb)?
    let end: Seconds
  }

  /// A record is deleted this long after the travel time, whatever the broker's clock says.
  private static let longestExcess: Seconds = 8

  let board: LeaseBoard
  let key: String
  let terms: Terms
  let door: Door
  var travelTime: Seconds { door.travelTime }
  var warningTime: Seconds { door.warningTime ?? 0 }
  let identity: LeaseRecord.DoorIdentity
  private let machine: String

  package init(
    _ board: LeaseBoard, key: String, of device: Device,
    machine: String, terms: Terms
  ) {
    self.board = board
    self.key = key
    door = device.door ?? Door()
    self.machine = machine
    self.terms = terms
    identity = LeaseRecord.DoorIdentity(of: device)
  }

  func record(of press: Press) -> LeaseRecord { LeaseRecord(press, of: identity, by: machine) }

  /// Brings the ledger up to date with the records. Call it before anything decides on the ledger.
  package func update(_ ledger: inout DoorLedger, at now: Instant) -> [Action] {
    adopt(into: &ledger.holds, at: now)
    let live = board.entries(of: identity, at: now).filter {
      $0.topic.kind == .lease || $0.topic.kind == .failed
    }
    for (topic, entry) in live { ledger.sightings.see(topic, at: entry.firstHeard) }
    for (topic, entry) in live where topic.kind == .failed {
      // What is left of its expiry tells when that close was sent, whatever the clocks say.
      let sent = entry.expiry - DoorLedger.failureMemory
      if entry.record?.isLifted == true || ledger.lastClosed?.uptime ?? -.infinity > max(0, sent) {
        ledger.noteArrival(ofClose: topic.id, at: now)
      }
    }
    let topics = Set(live.map(\.topic))
    for sighting in ledger.sightings.all where !topics.contains(sighting.topic) {
      if board.deleted.contains(sighting.topic) || isOverdue(sighting, at: now) {
        ledger.release(sighting.topic, as: .done, at: now)
      } else if board.completeAt > sighting.firstSeen.uptime, sighting.status == .seen {
        // One whose press is entered stays so, or a process that still has it would enter it again.
        ledger.release(sighting.topic, as: .missing, at: now)
      }
    }
    ledger.sightings.prune(keeping: topics.union(ledger.failedCloses.map { failureTopic($0.id) }))
    // After a reversal both records stand, and the later press expires last.
    let records = live.filter { $0.topic.kind == .lease }.sorted {
      $0.entry.expiry < $1.entry.expiry
    }
    return records.compactMap { topic, entry in
      let end = end(of: topic, entry, in: ledger)
      guard let record = entry.record, record.isSent, end > now.uptime else { return nil }
      if entry.route == .lateMark { ledger.noteLateMark(topic, until: end, of: door, at: now) }
      return ledger.adopt(record.press(on: topic, until: end, at: now), of: door, at: now)
        ? .report(record.verb, machine: record.machine) : nil
    }
  }

  /// The claims, and the damaged records, that are live. The oldest comes first.
  package func holds(beside ledger: DoorLedger, at now: Instant) -> [Claim] {
    board.entries(of: identity, at: now).compactMap { topic, entry in
      let end = end(of: topic, entry, in: ledger)
      // Another process may have missed a record only because the broker sends it late.
      guard topic.kind == .lease, end > now.uptime,
        [.seen, .missing].contains(ledger.sightings[topic]?.status ?? .seen)
      else { return nil }
      return Claim(topic: topic, sender: entry.record.map { ($0.machine, $0.verb) }, end: end)
    }
  }

  /// The closes that are giving their warning, here or elsewhere.
  package func warnings(at now: Instant) -> [LeaseTopic] {
    board.entries(of: identity, at: now).map(\.topic).filter { $0.kind == .warning }
  }

  /// The uptime at which a command other than these last announced a warning.
  package func lastWarning(beside ids: [String], at now: Instant) -> Seconds? {
    warnings(at: now).filter { !ids.contains($0.commandID) }
      .compactMap { board.entries[$0]?.firstHeard.uptime }.max()
  }

  /// For each claim of the commands that gave these warnings, whether its press has gone out.
  package func claims(after warnings: [LeaseTopic]) -> [Bool] {
    board.entries.filter { topic, _ in
      topic.kind == .lease && warnings.contains { $0.commandID == topic.commandID }
    }.map { $1.record?.isSent == true }
  }

  /// Whether a press was made before we began to listen, so that its echo will not come.
  package func isFromStore(_ press: Press) -> Bool {
    press.sender.flatMap { board.entries[$0.topic]?.route } == .store
  }

  /// Deletes the records that are done with or overdue, and tells of the closes that have failed.
  package func tidy(_ ledger: inout DoorLedger, lifts: Bool = true, at now: Instant) -> [Action] {
    var actions = board.entries(of: identity, at: now).compactMap { topic, entry -> Action? in
      guard topic.kind != .hold else { return nil }
      let isOver =
        ledger.sightings[topic]?.status == .done || end(of: topic, entry, in: ledger) <= now.uptime
      guard !isOver else { return .delete(topic) }
      // A record that is gone may have been lost, so its sender must be told in so many words.
      guard lifts, ledger.sightings[topic]?.status == .lifted, var record = entry.record,
        !record.isLifted
      else { return nil }
      record.isLifted = true
      return .put(record, on: topic, lifetime: entry.expiry - now.uptime)
    }
    let underWay = ledger.movement(at: now).flatMap { $0.failure == nil ? $0.commandID : nil }
    for failure in ledger.failedCloses where failure.id != underWay {
      let left = DoorLedger.failureMemory - failure.time.age(at: now)
      guard left > 0, ledger.sightings[failureTopic(failure.id)] == nil else { continue }
      ledger.sightings.add(failureTopic(failure.id), as: .noted, at: failure.time)
      actions.append(failedClose(id: failure.id, lifetime: left))
    }
    return actions + publish(ledger.holds, at: now)
  }

  func failureTopic(_ id: String) -> LeaseTopic { LeaseTopic(.failed, key: key, id: id) }

  func failedClose(id: String, lifetime: Seconds) -> Action {
    .put(sentClose, on: failureTopic(id), lifetime: lifetime)
  }

  var sentClose: LeaseRecord {
    let never = Instant(uptime: 0, wall: 0)
    var record = record(
      of: Press(id: "", verb: .close, time: never, travelTime: 0, from: DoorObservation(.open)))
    record.isSent = true
    return record
  }

  /// Nobody is told of an expiry, so a watcher that stays connected learns of it only by the time.
  private func isOverdue(_ sighting: Sightings.Sighting, at now: Instant) -> Bool {
    sighting.topic.kind == .lease
      && sighting.firstSeen.age(at: now) > travelTime + Self.longestExcess
  }

  /// A record may have no expiry, or one that a broker's restart has stretched.
  private func end(of topic: LeaseTopic, _ entry: LeaseBoard.Entry, in ledger: DoorLedger)
    -> Seconds
  {
    let longest = topic.kind == .lease ? travelTime + Self.longestExcess : DoorLedger.failureMemory
    return min(
      entry.expiry, (ledger.sightings.firstSeen(topic) ?? entry.firstHeard).uptime + longest)
  }
}
