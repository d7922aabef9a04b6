import GarageCore
import Platform

/// Writes what matters of a monitor's events to the log.
package final class EventLogger {
  private let context: Context
  private var filter = LogFilter()
  private var pending: [String] = []

  package init(_ monitor: Monitor) {
    context = monitor.context
    monitor.events.listen { [self] event in
      pending += filter.lines(for: event, at: .now, linkName: context.name(of:))
    }
    // The disk comes after everybody else has had the news.
    monitor.lulls.listen { [self] in if !pending.isEmpty { context.loop.soon { self.write() } } }
    context.loop.every(10) { [self] in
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
    for line in pending.prefix(most) { context.log.add(line) }
    if pending.count > most { context.log.add("and \(pending.count - most) more changes at once") }
    pending = []
  }
}
