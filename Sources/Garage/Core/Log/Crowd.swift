import TextKit

/// Keeps a storm from pushing history out of the log. Of lines that follow each other closely, the
/// first few are kept and the rest are counted.
package struct Crowd {
  private static let mostKept = 20
  private static let gap: Seconds = 2
  /// A storm that goes on is summed up this often.
  private static let interval: Seconds = 60

  /// What the lines are, in the plural.
  private let noun: String
  private var kept = 0
  private var last = -Seconds.infinity
  private var held: (since: Seconds, counts: [String: Int])?

  package init(of noun: String) { self.noun = noun }

  /// The uptime at which `summary` has a line.
  package var deadline: Seconds {
    held.map { min(last + Self.gap, $0.since + Self.interval) } ?? .infinity
  }

  /// Whether to keep a line. If not, it is counted under `kind`.
  package mutating func admits(_ kind: String, at now: Seconds) -> Bool {
    if now - last > Self.gap { kept = 0 }
    last = now
    kept += 1
    guard kept > Self.mostKept else { return true }
    held = held ?? (now, [:])
    held?.counts[kind, default: 0] += 1
    return false
  }

  /// Sums up the lines that were not kept.
  package mutating func summary() -> String? {
    guard let counts = held.take()?.counts else { return nil }
    let kinds = counts.sorted { ($1.value, $0.key) < ($0.value, $1.key) }.prefix(3)
    let detail =
      kinds.map { "\($0.value) \($0.key)" }.joined(separator: ", ")
      + (counts.count > kinds.count ? ", and others" : "")
    return "and \(counts.values.reduce(0, +)) more \(noun) at once (\(detail))"
  }
}
