import GarageCore
import SystemKit

/// Logs what happens to devices and links. Every watcher sees that, so only the leader logs it.
final class DeviceLogger: Observer {
  /// The first sight of a large house must not push the night's history out.
  private static let mostAtOnce = 20

  let role = ObserverRole.leaderOnly
  private let workspace: Workspace
  private let scheduler: any Scheduler
  private var filter = LogFilter()
  private var pending: [String] = []
  @AutoCancel private var timer: Cancellable?

  init(in workspace: Workspace) {
    self.workspace = workspace
    scheduler = workspace.system.scheduler
    timer = scheduler.every(10) { [self] in
      pending += filter.summaries(at: scheduler.now)
      write()
    }
  }

  func handle(_ event: Event, at now: Instant) {
    pending += filter.lines(for: event, at: now) { workspace.config.name(of: $0) }
  }

  /// The disk comes after every other observer has had the burst.
  func burstEnded() { if !pending.isEmpty { scheduler.soon(write) } }

  func stop(done: @escaping () -> Void) {
    timer = nil
    pending += filter.summaries(at: scheduler.now, isEnding: true)
    write()
    done()
  }

  private func write() {
    for line in pending.prefix(Self.mostAtOnce) { workspace.log.add(line) }
    let more = pending.count - Self.mostAtOnce
    if more > 0 { workspace.log.add("and \(more) more changes at once") }
    pending = []
  }
}
