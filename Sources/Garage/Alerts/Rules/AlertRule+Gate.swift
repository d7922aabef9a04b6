import GarageCore
import TextKit

/// What a rule's `if` and `between` allow at one moment.
package enum Gate: Equatable, Sendable {
  case open
  /// Changes are dropped, and an alert waits, for this reason.
  case closed(String)
  /// It cannot be judged yet, so everything waits.
  case pending
}

extension AlertRule {
  package var isGated: Bool { !conditions.isEmpty || window != nil }

  /// The gate, and the uptime at which time alone may change it. `truth` is nil for a condition whose
  /// device may still be about to speak. One that cannot tell never silences an alert.
  package func gate(at now: Instant, truth: (Condition) -> Condition.Truth?)
    -> (gate: Gate, until: Seconds)
  {
    // The wall clock may be set at any time, so a window is looked at on each tick.
    if let window, !window.contains(now.wall, zone: Timestamp(now.wall).offset) {
      return (.closed("it is not between \(window.text)"), .infinity)
    }
    let truths = conditions.map(truth)
    let failures = zip(conditions, truths).compactMap {
      condition, truth -> (text: String, end: Seconds)? in
      if case .no(_, let until)? = truth { (condition.text, until) } else { nil }
    }
    if let last = failures.max(by: { $0.end < $1.end }) {
      return (.closed("`\(last.text)` is false"), last.end)
    }
    return (truths.contains { $0 == nil } ? .pending : .open, .infinity)
  }
}
