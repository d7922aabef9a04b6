import TextKit

/// Says when a process that keeps listening compares what it holds with the broker's store.
struct CheckSchedule {
  /// What to check now.
  enum Scope {
    case none, doors
    /// Doors are also asked for their states, since not all that was lost is retained.
    case everything
  }

  private static let doorInterval: Seconds = 60
  /// A house that is always busy must not be checked whole all the time.
  private static let wholeInterval: Seconds = 30

  private var doorsChecked: Seconds
  private var allChecked: Seconds?

  init(at now: Seconds) { doorsChecked = now }

  /// Call at each tick. `backlog` is the last uptime at which messages may have been dropped.
  mutating func due(backlog: Seconds, at now: Seconds) -> Scope {
    // The answer to a check that was made during a backlog may have been dropped too.
    func follows(_ check: Seconds) -> Bool { backlog > check - Seconds.tick }
    if follows(allChecked ?? -.infinity), now - (allChecked ?? -.infinity) >= Self.wholeInterval {
      (doorsChecked, allChecked) = (now, now)
      return .everything
    }
    guard follows(doorsChecked) || now - doorsChecked >= Self.doorInterval else { return .none }
    doorsChecked = now
    return .doors
  }
}
