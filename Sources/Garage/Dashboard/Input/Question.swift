import GarageCore
import TerminalKit
import TextKit

/// A request that waits for a deliberate yes.
///
/// The yes is a `y` with silence before and after it. A held key and pasted text, even where the
/// terminal does not mark it, have no such gaps; and the key that asks is never the key that answers.
struct Question {
  enum Answer {
    case accepted(Dashboard.Request)
    case lapsed
  }

  static let silenceBefore: Seconds = 0.25
  static let silenceAfter: Seconds = 0.12
  /// A question that was left standing must not turn a stray key into a yes.
  static let lifetime: Seconds = 15
  /// A yes that we could not act on at once is dropped.
  private static let longestDelay: Seconds = 1

  let text: String
  let detail: String
  let request: Dashboard.Request
  /// The device as it was when we asked.
  let subject: DeviceStatus?
  let asked: Instant
  private var lastInput: Seconds
  private var yes: Seconds?

  init(
    _ text: String, detail: String, _ request: Dashboard.Request, about subject: DeviceStatus?,
    at now: Instant
  ) {
    self.text = text
    self.detail = detail
    self.request = request
    self.subject = subject
    asked = now
    lastInput = now.uptime
  }

  /// The uptime from which a `y` counts.
  var armed: Seconds { yes ?? lastInput + Self.silenceBefore }
  var end: Seconds { asked.uptime + Self.lifetime }
  var deadline: Seconds { yes.map { $0 + Self.silenceAfter } ?? end }

  /// Returns whether the question still stands.
  mutating func hear(_ key: Key, at now: Instant) -> Bool {
    switch key {
    case .escape, .paste, .character("n"), .character("N"), .character("q"): return false
    default:
      let isYes = key == .character("y") || key == .character("Y")
      yes = isYes && yes == nil && now.uptime >= armed ? now.uptime : nil
      lastInput = now.uptime
      return now.uptime < end
    }
  }

  func answer(at now: Instant) -> Answer? {
    guard now.uptime >= deadline else { return nil }
    return yes != nil && now.uptime <= deadline + Self.longestDelay ? .accepted(request) : .lapsed
  }
}
