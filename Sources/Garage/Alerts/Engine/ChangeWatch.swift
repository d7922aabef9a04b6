import GarageCore
import TextKit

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
