import GarageCore
import GarageRuntime
import Platform
import TextKit

/// The states of some devices, read once. All commands that ask and end get theirs here.
struct Snapshot {
  let statuses: [DeviceStatus]
  /// Why a device could not be asked, by its name.
  let failures: [String: Failure]

  init(of devices: [Device], for context: CommandContext, in workspace: Workspace) throws(Failure) {
    let deadline = context.start + (try context.timeout(for: devices))
    let monitor = Monitor(devices, workspace: workspace, reconnects: .never, onlyReads: true)
    let subject = devices.count == 1 ? devices[0].name : "\(devices.count) devices"
    let countdown = Countdown(on: context.loop, isWanted: workspace.trace == nil) {
      ("waiting for \(subject)", deadline)
    }
    monitor.showWarnings(clearing: countdown)
    monitor.start(deadline: deadline)
    context.loop.wait { done in Read(devices, from: monitor, deadline: deadline) { done(()) } }
    countdown.finish()
    monitor.advance()
    statuses = monitor.house.statuses
    var failures: [String: Failure] = [:]
    for status in statuses where status.state.value == nil {
      failures[status.name] = monitor.failure(of: status.device)
    }
    self.failures = failures
    monitor.stop()
    for message in Set(failures.values.map(\.message)) {
      workspace.log.add(message, isRoutine: true)
    }
  }

  /// Why a device has no current state, with the exit code for that.
  func failure(of status: DeviceStatus) -> Failure? {
    failures[status.name] ?? status.absence.map { Failure(.noState, $0) }
  }
}

extension Monitor {
  /// Sends warnings to standard error, for the commands that print no events.
  func showWarnings(clearing countdown: Countdown) {
    events.listen { [workspace] event in
      guard case .warning(let text) = event else { return }
      countdown.clear()
      workspace.warn(text)
    }
  }
}
