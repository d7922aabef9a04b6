import GarageHistory
import Platform
import SQLite
import SystemKit
import TextKit

/// Works on the history in a thread, one job at a time, so that the loop never waits for it.
package final class HistoryWorker: HistoryStore {
  private static let busyTimeout: Seconds = 0.2
  /// How long the end of the process waits for the database.
  private static let finishTimeout: Seconds = 0.5
  /// How many batches wait in memory while the disk takes none.
  private static let mostWaiting = 500

  private let loop: EventLoop
  private let warn: (String) -> Void
  /// Only the job that is running may touch this.
  private var file: HistoryFile?
  private var jobs: [() -> Void] = []
  private var isBusy = false
  private var waiting: Batches = []
  private var writing: Batches = []
  private var hasWarned = false
  /// Of the last write.
  private var failure: (error: SQLiteError, isPutBy: Bool)?

  package init(on loop: EventLoop, warn: @escaping (String) -> Void) {
    self.loop = loop
    self.warn = warn
  }

  package var caller: Caller {
    if HookMark.current != nil { return .hook }
    let own = ProcessStatus(of: Int(ThisProcess.id))
    if own?.hasTerminal == true || Console.input.isTerminal { return .terminal }
    let ancestors = sequence(first: own) { $0.map { ProcessStatus(of: $0.parent) } }.prefix(16)
    let crons = ["cron", "crond", "anacron", "fcron"]
    return ancestors.contains { crons.contains($0?.name.lowercased() ?? "") } ? .cron : .script
  }

  package func save(_ batch: HistoryBatch, in scope: HistoryScope) {
    var batch = batch
    batch.clock.boot += BootClock.namespace
    waiting.append((batch, scope))
    if !isBusy { write() }
  }

  package func flush(done: @escaping (Bool) -> Void) {
    if !isBusy { write() }
    guard isBusy else { return done(true) }
    jobs.append { done(self.failure?.isPutBy ?? true) }
  }

  package func finish(done: @escaping () -> Void) {
    guard let path = file?.path else { return done() }
    var done = Optional(done)
    // If the database has just failed, the answer does not wait for it to fail again.
    let timer = loop.after(failure == nil ? Self.finishTimeout : 0) { [self] in
      let unsaved = writing + waiting
      waiting = []
      _ = Backlog(of: path).add(unsaved)
      done.take()?()
    }
    perform(on: path) {
      $0.close()
    } done: {
      guard self.waiting.isEmpty else { return }
      timer.cancel()
      done.take()?()
    }
  }

  /// Runs `work` in the thread, after what has been given to save, and then `done` on the loop.
  package func perform<Value>(
    on path: String, _ work: @escaping (HistoryFile) -> Value, done: @escaping (Value) -> Void
  ) {
    guard !isBusy else { return jobs.append { self.perform(on: path, work, done: done) } }
    let file =
      file.flatMap { $0.path == path ? $0 : nil }
      ?? HistoryFile(path, files: loop.system.files, busyTimeout: Self.busyTimeout)
    self.file = file
    isBusy = true
    let end = { [self] (value: Value) in
      isBusy = false
      file.takeNotices().forEach(warn)
      let hasNewBatches = !waiting.isEmpty
      done(value)
      if hasNewBatches, !isBusy { write() }
      while !isBusy, !jobs.isEmpty { jobs.removeFirst()() }
    }
    // With no thread to be had, late is better than lost.
    if (try? loop.offload({ work(file) }, done: end)) == nil { end(work(file)) }
  }

  private func write() {
    guard let path = waiting.first?.1.file else { return }
    let batches = Array(waiting.prefix { $0.1.file == path })
    waiting.removeFirst(batches.count)
    writing = batches
    perform(on: path) { file -> (error: SQLiteError, isPutBy: Bool)? in
      do throws(SQLiteError) { try file.save(batches) } catch {
        return (error, file.backlog.add(batches))
      }
      return nil
    } done: { [self] failure in
      writing = []
      self.failure = failure
      guard let failure else { return }
      if !failure.isPutBy { keepInMemory(batches + waiting) }
      if !hasWarned { warn("cannot save the history in \(path.escaped) for now: \(failure.error)") }
      hasWarned = true
    }
  }

  /// The time of those that do not fit becomes a gap.
  private func keepInMemory(_ batches: Batches) {
    waiting = batches.suffix(Self.mostWaiting)
    guard batches.count > waiting.count, let (oldest, _) = batches.first else { return }
    waiting[0].0.lostSince =
      oldest.lostSince ?? oldest.entries.values.joined().map(\.time).min() ?? oldest.clock.now.wall
  }
}
