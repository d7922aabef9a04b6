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

/// Follows one rule that tells of every change.
struct ChangeWatch {
  /// The state that the user last heard of.
  var known: String?
  private var next: (value: String, due: Seconds)?

  init(known: String?) { self.known = known }

  var deadline: Seconds { next?.due ?? .infinity }

  /// A first reading is a change only if `isNews`.
  mutating func observe(_ value: String?, wait: Seconds, isNews: Bool, at now: Instant) {
    if known == nil, !isNews, next == nil { known = value }
    guard let value, value != known else {
      next = nil
      return
    }
    if next?.value != value { next = (value, now.uptime + wait) }
  }

  /// Call at the deadline. Returns the state before the change.
  mutating func fire() -> String? {
    defer { (known, next) = (next?.value ?? known, nil) }
    return known
  }
}
