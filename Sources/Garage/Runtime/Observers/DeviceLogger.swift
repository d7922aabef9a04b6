import GarageCore
import SystemKit

/// Logs what happens to devices and links. Every watcher sees that, so only the leader logs it.
final class DeviceLogger: Observer {
  private let leadership: Leadership
  private let workspace: Workspace
  private let scheduler: any Scheduler
  private var filter = LogFilter()
  /// Lines that wait for the end of the burst. A door's own have no kind, as they are always kept.
  private var pending: [(line: String, kind: String?)] = []
  private let crowded: CrowdedLog
  @AutoCancel private var timer: Cancellable?

  init(_ leadership: Leadership, in workspace: Workspace) {
    self.leadership = leadership
    self.workspace = workspace
    scheduler = workspace.system.scheduler
    crowded = CrowdedLog(of: "changes", in: workspace)
    timer = scheduler.every(10) { [self] in
      pending += filter.summaries(at: scheduler.now).map { ($0, "summed up") }
      write()
    }
  }

  func handle(_ event: Event, at now: Instant) {
    guard !event.isTraffic, leadership.isLeading else { return }
    let lines = filter.lines(for: event, at: now) { workspace.config.name(of: $0) }
    if !lines.isEmpty { pending += lines.map { ($0, Self.kind(of: event)) } }
  }

  /// The disk comes after every other observer has had the burst.
  func burstEnded() { if !pending.isEmpty { scheduler.soon(write) } }

  func stop(done: @escaping () -> Void) {
    timer = nil
    pending += filter.summaries(at: scheduler.now, isEnding: true).map { ($0, "summed up") }
    write()
    crowded.sumUp()
    done()
  }

  private func write() {
    for (line, kind) in pending {
      if let kind { crowded.add(line, kind: kind) } else { workspace.log.add(line) }
    }
    pending = []
  }

  /// What a line is counted as in a storm.
  private static func kind(of event: Event) -> String? {
    guard case .state(let report) = event else {
      return if case .warning = event { "warnings" } else { nil }
    }
    if report.status.state == .offline { return "offline" }
    if report.previous == .offline { return "back" }
    return report.status.device.kind == .door && report.changedFrom != nil ? nil : "other"
  }
}
