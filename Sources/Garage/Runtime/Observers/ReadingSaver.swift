import GarageCore
import SystemKit
import TextKit

/// Decides when readings go to disk: a door's at once, and the rest seldom, to spare an SD card.
final class ReadingSaver: Observer {
  private static let routineInterval: Seconds = 60
  /// Often enough that other processes can tell that somebody is looking.
  private static let idleInterval: Seconds = 300

  private let monitor: Monitor
  private let workspace: Workspace
  private let scheduler: any Scheduler
  @AutoCancel private var nextSave: Cancellable?
  /// Nil in a process that only reads once, and so saves only at its end.
  @AutoCancel private var idleSaves: Cancellable?
  private var due = Seconds.infinity
  private var lastSave = -Seconds.infinity
  /// The early saves of each door. A flapping one uses its own up.
  private var doorSaves: [String: FloodLimit] = [:]

  init(of monitor: Monitor, in workspace: Workspace) {
    self.monitor = monitor
    self.workspace = workspace
    scheduler = workspace.system.scheduler
    guard [.wait, .command, .watch].contains(monitor.purpose) else { return }
    idleSaves = scheduler.every(Self.idleInterval) { [unowned self] in
      schedule(at: lastSave + Self.routineInterval)
    }
  }

  func handle(_ event: Event, at now: Instant) {
    guard case .state(let report) = event, let value = report.status.state.value else { return }
    let isUrgent =
      report.status.device.kind == .door && !report.isRepeat && value.text != report.previousValue
    guard idleSaves != nil else { return }
    if isUrgent,
      doorSaves[report.status.name, default: FloodLimit(20, within: 300)].admits(at: now.uptime)
    {
      schedule(at: 0)
    }
    schedule(at: lastSave + Self.routineInterval)
  }

  func saveNow() {
    nextSave = nil
    (due, lastSave) = (.infinity, scheduler.uptime)
    workspace.readings.save(
      monitor.records().map { (workspace.key(of: $0.device), $0.reading) },
      habits: monitor.house.learnedHabits(at: scheduler.now), of: workspace.config.name(of: .broker)
    )
  }

  func stop(done: @escaping () -> Void) {
    idleSaves = nil
    saveNow()
    done()
  }

  private func schedule(at time: Seconds) {
    guard time < due else { return }
    due = time
    // The short delay lets a burst share one write, and keeps the disk out of an alert's way.
    nextSave = scheduler.at(max(time, scheduler.uptime + 0.1)) { [unowned self] in saveNow() }
  }
}
