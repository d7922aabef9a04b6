import GarageCore
import TextKit

/// Follows one rule that has a condition.
struct ConditionWatch {
  var incident: Incident?
  private var verdict: Verdict = .blind
  private var changed: Seconds

  init(incident: Incident?, under rule: AlertRule, at now: Instant) {
    self.incident = incident
    changed = now.uptime
    guard let incident, incident.told != nil else { return }
    self.incident?.notified =
      incident.notified?.filter(Set(rule.notifiers).contains) ?? rule.notifiers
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
    if case .holds(let since, let grace) = verdict, !newcomers(to: rule).isEmpty {
      return max(quietUntil, changed, since.uptime + grace)
    }
    return max(quietUntil, incident.due(under: rule, verdict, changed: changed))
  }

  /// Call at the deadline, before `fire`. Returns who has yet to get an alert that others have had.
  mutating func catchUp(under rule: AlertRule) -> [String] {
    let late = newcomers(to: rule)
    if !late.isEmpty { incident?.notified = rule.notifiers }
    return late
  }

  private func newcomers(to rule: AlertRule) -> [String] {
    if case .holds = verdict { incident?.newcomers(to: rule) ?? [] } else { [] }
  }

  /// Call at the deadline. Returns what to tell, if anything, and the episode that it is about.
  mutating func fire(under rule: AlertRule, at now: Instant) -> (
    kind: Notice.Kind, incident: Incident
  )? {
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
    incident?.missed = []
    incident?.notified = rule.notifiers
    return (current.told == nil ? .alert : .reminder, current)
  }

  /// Ends an episode whose condition is over, with no all-clear of its own.
  mutating func dropIfOver() {
    if case .fails = verdict { incident = nil }
  }
}
