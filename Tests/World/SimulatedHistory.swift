import GarageHistory

/// Keeps the batches of one process as they come, in place of a database.
package final class SimulatedHistory: HistoryStore {
  package let caller: Caller = .cron
  package private(set) var batches: [HistoryBatch] = []

  package func save(_ batch: HistoryBatch, in scope: HistoryScope) { batches.append(batch) }
  package func flush(done: @escaping (Bool) -> Void) { done(true) }
  package func finish(done: @escaping () -> Void) { done() }
}
