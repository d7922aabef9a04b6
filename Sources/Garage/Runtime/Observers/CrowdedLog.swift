import GarageCore
import SystemKit
import TextKit

/// Keeps a storm from pushing history out of the log. Of lines that follow each other closely, the
/// first few are kept and the rest are counted.
final class CrowdedLog {
  private static let gap: Seconds = 2

  /// What the lines are, in the plural.
  private let noun: String
  private let workspace: Workspace
  private var limit = FloodLimit(20, within: 60)
  private var counts: [String: Int] = [:]
  @AutoCancel private var timer: Cancellable?

  init(of noun: String, in workspace: Workspace) {
    self.noun = noun
    self.workspace = workspace
  }

  /// A line that is not kept is counted under `kind`.
  func add(_ line: String, kind: String) {
    let now = workspace.system.scheduler.uptime
    if now - (limit.last ?? now) > Self.gap { limit.reset() }
    guard !limit.admits(at: now) else { return workspace.log.add(line) }
    counts[kind, default: 0] += 1
    if timer == nil { awaitCalm(until: now + limit.window) }
  }

  func sumUp() {
    guard !counts.isEmpty else { return }
    let kinds = counts.sorted { ($1.value, $0.key) < ($0.value, $1.key) }.prefix(3)
    let detail =
      kinds.map { "\($0.value) \($0.key)" }.joined(separator: ", ")
      + (counts.count > kinds.count ? ", and others" : "")
    workspace.log.add("and \(counts.values.reduce(0, +)) more \(noun) at once (\(detail))")
    (timer, counts) = (nil, [:])
  }

  private func awaitCalm(until end: Seconds) {
    let (scheduler, due) = (workspace.system.scheduler, min(end, (limit.last ?? 0) + Self.gap))
    guard due > scheduler.uptime else { return sumUp() }
    timer = scheduler.at(due) { [self] in awaitCalm(until: end) }
  }
}
