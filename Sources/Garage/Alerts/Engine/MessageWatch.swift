import GarageCore
import TextKit

/// Follows one rule about a sensor for which each live message is news, such as a doorbell.
struct MessageWatch {
  /// The reports that are still to be told, each with the uptime at which it is due.
  private var pending: [(report: Report, due: Seconds)] = []

  var deadline: Seconds { pending.first?.due ?? .infinity }

  mutating func observe(_ report: Report, under rule: AlertRule, at now: Instant) {
    guard report.status.state.value != nil else { return }
    if case .state(let text) = rule.trigger,
      !StateWord(checked: text, of: report.status.device).describes(report.status)
    {
      return
    }
    pending.append((report, now.uptime + rule.delay))
  }

  mutating func fire(at now: Instant) -> [Report] {
    let due = pending.prefix { $0.due <= now.uptime }
    pending.removeFirst(due.count)
    return due.map(\.report)
  }
}
