import GarageCore
import GarageRuntime
import Platform
import TextKit

/// Connects, sees some orders through with a line of progress, and disconnects.
final class Errand {
  let monitor: Monitor
  private var countdown: Countdown?

  init(on devices: [Device], in workspace: Workspace) {
    monitor = Monitor(devices, workspace: workspace, reconnects: .onceUp)
  }

  /// Runs them side by side, and reports each as it ends. `deadline` is that of the connection.
  func run(
    _ runners: [any Runner], deadline: Seconds, report: @escaping (CommandResult) -> Void
  ) -> [CommandResult] {
    let loop = monitor.workspace.loop
    let countdown = Countdown(on: loop, isWanted: monitor.workspace.trace == nil) {
      let waits = runners.compactMap(\.progress)
      return waits.isEmpty
        ? nil : (waits.map(\.text).joined(separator: ", "), waits.map(\.end).max())
    }
    self.countdown = countdown
    monitor.showWarnings(clearing: countdown)
    let signals = loop.on(Signal.ending) { _ in for runner in runners { runner.interrupt() } }
    var results: [CommandResult] = []
    monitor.start(deadline: deadline)
    for runner in runners {
      runner.start { result in
        countdown.clear()
        report(result)
        results.append(result)
      }
    }
    loop.run { results.count == runners.count }
    countdown.finish()
    monitor.stop()
    signals.cancel()
    return results
  }

  /// Makes room for other output.
  func clearProgress() { countdown?.clear() }
}
