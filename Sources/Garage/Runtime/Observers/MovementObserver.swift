import GarageCore

/// Notes that a door is moving when it is seen to leave the bottom. A watcher has `DoorObserver`,
/// which does this and more.
final class MovementObserver: Observer {
  private let workspace: Workspace

  init(in workspace: Workspace) { self.workspace = workspace }

  func handle(_ event: Event, at now: Instant) {
    guard case .state(let report) = event, report.hasLeftBottom,
      let door = report.status.device.door, door.actuator != nil
    else { return }
    let id = workspace.system.crypto.randomID()
    do {
      try workspace.notes.update(door) { $0.leftBottom(of: door, id: id, at: now) }
    } catch {
      workspace.diagnostics.warn(of: error, in: workspace.paths)
    }
  }
}
