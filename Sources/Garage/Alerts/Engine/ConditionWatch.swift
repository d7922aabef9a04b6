import GarageCore
import TextKit

/// Follows one rule that has a condition.
struct ConditionWatch {
  var incident: Incident?
  private var verdict: Verdict = .blind
  private var changed: Seconds

  init(incident: Incident?, at now: Instant) {
    self.incident = incident
    changed = now.uptime
  }

  mutating func judge(_ next: Verdict, state: String?, previous: String?, at now: Instant) {
    switch (verdict, next) {
    case (.blind, .blind), (.fails, .fails): break
    default: changed = now.uptime
    }
    verdict = next
    switch next {
    case .holds(let since, _):
      if incident == nil { incident = Incident(since: since, previous: previous, state: state) }
    case .fails where incident?.told == nil: incident = nil
    default: break
    }
  }

  func deadline(under rule: AlertRule, quietUntil: Seconds) -> Seconds {
    if case .silent(let until) = verdict { return until }
    guard let incident else { return .infinity }
    if case .fails(let settling) = verdict { return changed + settling }
    return max(quietUntil, incident.due(under: rule, verdict, changed: changed))
  }

  /// Call at the deadline. Returns what to tell, if anything, and the episode that it is about.
  mutating func fire(at now: Instant) -> (kind: Notice.Kind, incident: Incident)? {
    if case .silent = verdict {
      judge(.holds(since: now), state: nil, previous: nil, at: now)
      return nil
    }
    guard let current = incident else { return nil }
    if case .fails = verdict {
      incident = nil
      return (.clear, current)
    }
    incident?.told = now
    return (current.told == nil ? .alert : .reminder, current)
  }

  /// Ends an episode whose condition is over, with no all-clear of its own.
  mutating func dropIfOver() {
    if case .fails = verdict { incident = nil }
  }
}
