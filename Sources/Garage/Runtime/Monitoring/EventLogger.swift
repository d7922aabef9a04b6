import GarageCore
import Platform

/// Writes what matters of a monitor's events to the log.
package final class EventLogger {
  private let workspace: Workspace
  private var filter = LogFilter()
  private var pending: [String] = []

  package init(_ monitor: Monitor) {
    workspace = monitor.workspace
    monitor.events.listen { [self] event in
      pending += filter.lines(for: event, at: .now, linkName: workspace.name(of:))
    }
    // The disk comes after everybody else has had the news.
    monitor.lulls.listen { [self] in if !pending.isEmpty { workspace.loop.soon { self.write() } } }
    workspace.loop.every(10) { [self] in
      pending += filter.summaries(at: .now)
      write()
    }
  }

  package func finish() {
    pending += filter.summaries(at: .now, isEnding: true)
    write()
  }

  private func write() {
    // The first sight of a large house must not push the night's history out.
    let most = 20
    for line in pending.prefix(most) { workspace.log.add(line) }
    if pending.count > most {
      workspace.log.add("and \(pending.count - most) more changes at once")
    }
    pending = []
  }
}
