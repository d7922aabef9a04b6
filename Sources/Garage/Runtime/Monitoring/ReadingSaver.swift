import GarageCore
import Platform
import TextKit

/// Decides when readings go to disk: a door's at once, and the rest seldom, to spare an SD card.
final class ReadingSaver {
  private static let routineInterval: Seconds = 60
  /// Often enough that other processes can tell that somebody is looking.
  private static let idleInterval: Seconds = 300
  /// How many early saves doors get in each idle interval. A flapping one uses them up.
  private static let doorAllowance = 20

  private let workspace: Workspace
  private let records: () -> [(device: Device, reading: SavedReading)]
  private var isRunning = false
  private var timers: (next: EventLoop.Registration?, idle: EventLoop.Registration?)
  private var due = Seconds.infinity
  private var lastSave = -Seconds.infinity
  private var doorSaves = 0

  init(workspace: Workspace, records: @escaping () -> [(device: Device, reading: SavedReading)]) {
    self.workspace = workspace
    self.records = records
  }

  /// Without this, readings are saved only at the end.
  func start() {
    isRunning = true
    timers.idle = workspace.loop.every(Self.idleInterval) { [unowned self] in
      doorSaves = 0
      schedule(at: lastSave + Self.routineInterval)
    }
  }

  func note(_ report: Report) {
    guard let value = report.status.state.value else { return }
    var isUrgent = false
    if let door = report.status.device.door, !report.isRepeat {
      isUrgent = value != report.previousValue && doorSaves < Self.doorAllowance
      if value == DoorState.closed.rawValue, door.actuator != nil {
        // Seeing a door closed lifts the block on closing it. Failing to note that is safe.
        try? workspace.notes.update(door) { $0.foundClosed(at: .now) }
      }
    }
    guard isRunning else { return }
    if isUrgent, schedule(at: 0) { doorSaves += 1 }
    schedule(at: lastSave + Self.routineInterval)
  }

  func saveNow() {
    timers.next?.cancel()
    (due, lastSave) = (.infinity, Clock.uptime)
    workspace.readings.save(records())
  }

  func finish() {
    isRunning = false
    timers.idle?.cancel()
    saveNow()
  }

  /// Returns whether that is sooner than was planned.
  @discardableResult
  private func schedule(at time: Seconds) -> Bool {
    guard time < due else { return false }
    timers.next?.cancel()
    due = time
    // The short delay lets a burst share one write, and keeps the disk out of an alert's way.
    timers.next = workspace.loop.at(max(time, Clock.uptime + 0.1)) { [unowned self] in saveNow() }
    return true
  }
}
