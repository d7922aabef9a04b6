import GarageCore
import JSON
import SystemKit

/// Decides which of a config's watchers records an event, so that one does and no second.
///
/// The watchers queue on a row of locks. An event belongs to the first holder that watches its
/// device or link. Only a watcher that was given names leaves something to those behind it.
final class Leadership: Observer {
  private let monitor: Monitor
  private let workspace: Workspace
  /// Whether this watcher was given names, and so watches only some devices.
  var isPartial = false
  @AutoCancel private var ticks: Cancellable?
  private var row: [LeaderLock] = []
  private var otherLocks: [String: LeaderLock] = [:]
  /// For each lock that was looked at in this turn of the loop, whether its holder takes a subject from us.
  /// Nil for a lock that we hold.
  private var holders: [((String) -> Bool)?] = []

  init(of monitor: Monitor, in workspace: Workspace) {
    self.monitor = monitor
    self.workspace = workspace
    ticks = workspace.system.scheduler.every(.tick) { [self] in
      for lock in row + otherLocks.values { lock.checkHolder() }
    }
  }

  /// A lock for another job of a watcher. Like ours, it passes on while this one is cut off.
  func makeLock(_ path: String) -> LeaderLock {
    let lock = LeaderLock(path, on: workspace.system)
    lock.isDegraded = isCutOff
    otherLocks[path] = lock
    return lock
  }

  func leads(_ event: Event) -> Bool {
    switch event {
    case .received, .sent, .command, .prompt, .leaseChanged: return false
    default: break
    }
    if holders.isEmpty {
      workspace.system.scheduler.soon { [self] in holders.removeAll(keepingCapacity: true) }
    }
    var place = 0
    while true {
      if place == holders.count { holders.append(holder(at: place)) }
      guard let covers = holders[place] else { return true }
      if subject(of: event).map(covers) ?? true { return false }
      place += 1
    }
  }

  func handle(_ event: Event, at now: Instant) {
    if case .reloaded = event { leaveRow() }
    guard case .connection = event else { return }
    for lock in row + otherLocks.values { lock.isDegraded = isCutOff }
    holders = []
  }

  func stop(done: @escaping () -> Void) {
    ticks = nil
    leaveRow()
    done()
  }

  /// Whether another watcher may hear more: the broker is away, or the user has cut a link.
  private var isCutOff: Bool {
    monitor.connections.contains { $0.hasGivenUp || ($0.link.has(.brokered) && $0.state != .up) }
  }

  private func leaveRow() {
    for lock in row { lock.release() }
    (row, holders) = ([], [])
  }

  private func holder(at place: Int) -> ((String) -> Bool)? {
    if place == row.count {
      let path = "\(workspace.paths.shared)/watchers/.\(workspace.file.digest)-\(place).lock"
      row.append(LeaderLock(path, on: workspace.system))
      row[place].isDegraded = isCutOff
    }
    // With no lock to be had, recording twice is better than not at all.
    guard (try? row[place].claim(note: subjects)) == false else { return nil }
    let theirs = row[place].holdersNote?.array.map { Set($0.compactMap(\.string)) }
    return { theirs?.contains($0) ?? true }
  }

  /// The names of our devices and links; null for all.
  private var subjects: JSONValue {
    let links = monitor.connections.map { workspace.config.name(of: $0.link) }
    return isPartial
      ? .array((monitor.house.devices.map(\.name) + links).map(JSONValue.string)) : .null
  }

  private func subject(of event: Event) -> String? {
    switch event {
    case .state(let report): report.status.name
    case .stuck(let status): status.name
    case .commandHeard(let device, _), .foreignPress(let device, _): device.name
    case .warning(_, let device): device
    case .connection(let link, _): workspace.config.name(of: link)
    default: nil
    }
  }
}
