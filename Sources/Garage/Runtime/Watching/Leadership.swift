import GarageCore
import SystemKit
import TextKit

/// Elects the one watcher of a config that logs, records, delivers and answers. Every watcher hears
/// every device, so any of them can take over.
final class Leadership: Observer {
  private enum Standing {
    case standby, elected
    /// There is no lock to be had, and being told twice is better than not being told.
    case lockless
  }

  private let monitor: Monitor
  private let workspace: Workspace
  private var lock: LeaderLock
  private var standing = Standing.standby
  private var terms = 0
  /// Whether the lock was looked at in this turn of the loop.
  private var isChecked = false
  @AutoCancel private var ticks: Cancellable?

  init(of monitor: Monitor, in workspace: Workspace) {
    self.monitor = monitor
    self.workspace = workspace
    lock = LeaderLock(workspace.leaderLock, on: workspace.system)
    ticks = workspace.system.scheduler.every(.tick) { [self] in lock.checkHolder() }
  }

  /// Nil while another watcher leads. It is a new number whenever this one has taken over.
  var term: Int? {
    if !isChecked { check() }
    return standing == .standby ? nil : terms
  }

  var isLeading: Bool { term != nil }

  /// Ask before a write: the lead may have passed on while this process was stopped.
  var holdsLock: Bool { lock.isHeld }

  func handle(_ event: Event, at now: Instant) {
    switch event {
    case .reloaded where lock.path != workspace.leaderLock:
      // The term goes on in the new folder, unless a watcher leads there.
      if standing == .elected { standing = lock.isHeld ? .lockless : .standby }
      lock.release()
      lock = LeaderLock(workspace.leaderLock, on: workspace.system)
    case .connection, .reloaded: break
    default: return
    }
    // Another watcher may hear more if the broker is away, or the user has cut a link.
    lock.isDegraded = monitor.connections.contains {
      $0.hasGivenUp || ($0.link.has(.brokered) && $0.state != .up)
    }
    isChecked = false
  }

  func stop(done: @escaping () -> Void) {
    (ticks, standing) = (nil, .standby)
    lock.release()
    done()
  }

  private func check() {
    guard ticks != nil else { return }
    isChecked = true
    workspace.system.scheduler.soon { [self] in isChecked = false }
    let wasLeading = standing == .lockless || lock.isHeld
    do throws(SystemError) {
      standing = try lock.claim() ? .elected : .standby
    } catch {
      if standing != .lockless, !workspace.config.alerts.isEmpty {
        workspace.diagnostics.warn(
          "cannot keep alerts in \(workspace.paths.shared.escaped): \(Paths.explain(error));"
            + " a restart or a second watcher will repeat them")
      }
      standing = .lockless
    }
    if !wasLeading { terms += 1 }
  }
}
