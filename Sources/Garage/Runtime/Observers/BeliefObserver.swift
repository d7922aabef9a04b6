import GarageCore
import SystemKit
import TextKit

/// Enters what this process hears of each door in its ledger, so that the next one knows it too.
/// While a watcher runs, its `DoorObserver` does that.
final class BeliefObserver: Observer {
  /// How long the exit waits to learn whether a live state was retained.
  private static let readBackTime: Seconds = 1

  private let monitor: Monitor
  private let workspace: Workspace
  /// The doors whose failed closes this read has lifted, and other machines still count.
  private var lifted: [Device] = []

  init(of monitor: Monitor, in workspace: Workspace) {
    self.monitor = monitor
    self.workspace = workspace
  }

  func handle(_ event: Event, at now: Instant) {
    guard case .state(let report) = event, report.status.device.kind == .door,
      !report.isRepeat || monitor.purpose == .read, monitor.purpose != .watch
    else { return }
    enter(report.status, after: report.changedFrom?.door)
  }

  func stop(done: @escaping () -> Void) {
    // It matters how long ago a door was last seen at an end. A read has entered each known state.
    for status in monitor.house.statuses where status.device.kind == .door {
      if monitor.purpose != .read || !status.doorState.isKnown { enter(status) }
    }
    var done: (() -> Void)? = { [self] in
      lifted.isEmpty ? done() : monitor.leases.liftFailures(of: lifted, done: done)
    }
    let limit = workspace.system.scheduler.after(Self.readBackTime) { done.take()?() }
    func readBack(attempts: Int) {
      let names = monitor.house.doorsToReadBack
      guard names.isEmpty || attempts == 0 || monitor[.broker]?.state != .up else {
        return monitor.check(names, on: [.broker], timeout: nil) { _ in
          readBack(attempts: attempts - 1)
        }
      }
      limit.cancel()
      done.take()?()
    }
    // The door may speak again meanwhile.
    readBack(attempts: 3)
  }

  private func enter(_ status: DeviceStatus, after previous: DoorState? = nil) {
    let (seen, scheduler) = (monitor.observation(of: status), workspace.system.scheduler)
    guard let door = status.device.door, seen.isEvidence, !seen.mayBeCorrected else { return }
    do throws(SystemError) {
      let belief = try workspace.ledgers.update(status.device) { ledger in
        let failures = ledger.sightings.failureCount
        ledger.observe(seen, after: previous, of: door, at: scheduler.now)
        if ![.command, .watch].contains(monitor.purpose) {
          ledger.glimpse(seen, of: door, at: scheduler.now)
          if ledger.sightings.failureCount < failures { lifted.append(status.device) }
        }
        return ledger.isNewer(than: seen) ? nil : ledger.belief
      }
      if let belief { monitor.believe(belief, of: status.name) }
    } catch {
      workspace.diagnostics.warn(of: error, in: workspace.paths)
    }
  }
}
