import GarageCore
import TextKit

/// Keeps a door's holds the same on every machine. Each has a record of its own, and one that has
/// ended says so: a record that is merely gone may have been lost, and is put back.
extension DoorLease {
  private static let longestRecord: Seconds = 365 * 86400
  /// For how long a machine that was away can still learn that a hold has ended.
  private static let liftedLifetime: Seconds = 30 * 86400

  /// By how much a record's expiry may outlast its hold.
  private static let expirySlack: Seconds = 5

  private func holdEntries(at now: Instant) -> [(topic: LeaseTopic, entry: LeaseBoard.Entry)] {
    board.entries(of: identity, at: now).filter { $0.topic.kind == .hold }
  }

  package func adopt(into holds: inout Holds, at now: Instant) {
    for (topic, entry) in holdEntries(at: now) {
      guard let record = entry.record, let told = record.hold else { continue }
      // What is left of its expiry tells when it ends, whatever the clocks say.
      let start = entry.firstHeard
      let length = told.length.map { min($0, entry.expiry - start.uptime) }
      var hold = Hold(id: topic.id, told.cause, from: start, for: length)
      hold.stage = record.isLifted ? .lifted : told.isOpened ? .opened(start) : .placed
      holds.merge(hold, at: now)
      // After a reboot only the wall clock tells a hold's age. If that has cut it short, the rest of
      // it is a new one.
      guard !record.isLifted, entry.expiry < .infinity, let end = hold.end,
        let ours = holds.all.first(where: { $0.id == topic.id }), ours.start.uptime <= 0,
        ours.end?.uptime ?? .infinity < end.uptime - Self.expirySlack
      else { continue }
      holds.merge(Hold(id: topic.id + "_", told.cause, from: start, for: length), at: now)
    }
  }

  /// Enters the holds that follow from calling these warnings off, since a rule's watcher may not
  /// live to do so.
  package func bar(after warnings: [LeaseTopic], in holds: inout Holds, at now: Instant) {
    for topic in warnings where board.entries[topic]?.record?.hold != nil {
      holds.merge(Hold(id: topic.commandID, .calledOff, from: now), at: now)
    }
  }

  /// Tells the broker what it lacks.
  package func publish(_ holds: Holds, at now: Instant) -> [Action] {
    let entries = holdEntries(at: now)
    let news = holds.all.compactMap { hold -> Action? in
      let known = entries.first { $0.topic.id == hold.id }?.entry.record
      let rank = known.map { $0.isLifted ? 2 : $0.hold?.isOpened == true ? 1 : 0 }
      let isLifted = hold.stage == .lifted
      // One whose time is over ends by itself, on each machine's own clock.
      let left = hold.end.map { $0.uptime - now.uptime }
      guard hold.stage.rank > rank ?? -1, left ?? 1 > 0, known != nil || !isLifted else {
        return nil
      }
      var record = sentClose
      record.isLifted = isLifted
      record.hold = .init(cause: hold.cause, isOpened: hold.stage != .placed, length: left)
      let lifetime = left ?? (isLifted ? Self.liftedLifetime : Self.longestRecord)
      return .put(record, on: LeaseTopic(.hold, key: key, id: hold.id), lifetime: lifetime)
    }
    let ended = entries.filter { $0.entry.record?.isLifted == true }
      .sorted { $0.entry.expiry < $1.entry.expiry }
    return news + ended.dropLast(Holds.mostEnded).map { .delete($0.topic) }
  }
}
