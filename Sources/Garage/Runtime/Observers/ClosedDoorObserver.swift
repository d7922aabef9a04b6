import GarageCore
import TextKit

/// Forgets a door's failed closes when it is seen closed, which lifts door rule 5.
final class ClosedDoorObserver: Observer {
  private let monitor: Monitor
  private let workspace: Workspace

  init(of monitor: Monitor, in workspace: Workspace) {
    self.monitor = monitor
    self.workspace = workspace
  }

  func handle(_ event: Event, at now: Instant) {
    guard case .state(let report) = event, !report.isRepeat, report.status.sight.isSurelyClosed,
      let door = report.status.device.door, door.actuator != nil
    else { return }
    // What came on a connection that is older than the last press may be older than that too.
    let connected = monitor.connections(of: report.status.device).map(\.started).min()
    // Failing to note it is safe.
    try? workspace.notes.update(door) { note in
      let pressed = note.last?.time.age(at: now) ?? .infinity
      if pressed >= now.uptime - (connected ?? now.uptime) { note.foundClosed(at: now) }
    }
  }
}
