import GarageCore
import TextKit

/// One stretch of time in which a rule's condition holds: an alert, its reminders, its all-clear.
struct Incident: Equatable {
  /// How long a due alert waits for a state to come back, before it goes out without one.
  static let blindTimeout: Seconds = 30

  var since: Instant
  /// The state before it began.
  var previous: String?
  /// The state in which it began.
  var state: String?
  /// When the alert or the last reminder went out.
  var told: Instant?
  /// Who has been given the alert. Files from before 2.0 do not say.
  var notified: [String]?
  /// Those of them for whom it was given up.
  var missed: [String] = []

  /// Those who have joined the rule since its alert went out.
  func newcomers(to rule: AlertRule) -> [String] {
    guard let notified, notified != rule.notifiers else { return [] }
    let known = Set(notified)
    return rule.notifiers.filter { !known.contains($0) }
  }

  /// The uptime of the next alert or reminder. `changed` is when the verdict became what it is.
  func due(under rule: AlertRule, _ verdict: Verdict, changed: Seconds) -> Seconds {
    let next =
      told.map { $0.uptime + (rule.repeatInterval ?? .infinity) } ?? since.uptime + rule.delay
    switch verdict {
    case .holds(let start, let grace): return max(next, start.uptime + grace)
    case .blind: return max(next, changed + Self.blindTimeout)
    case .passing, .silent, .fails: return .infinity
    }
  }
}
