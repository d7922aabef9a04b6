import GarageCore
import JSON
import SystemKit
import TextKit

/// Asks the running watchers of this config for devices' states.
final class WatcherClient {
  /// A watcher that takes longer hangs, or its link is dead.
  private static let timeout: Seconds = 1

  private let monitor: Monitor
  private let workspace: Workspace
  /// For each device, the connection to the broker during which a watcher last answered.
  private var answered: [String: Int] = [:]

  init(_ monitor: Monitor, in workspace: Workspace) {
    self.monitor = monitor
    self.workspace = workspace
  }

  private var connection: Int? { monitor[.broker].flatMap { $0.state == .up ? $0.attempt : nil } }

  /// Ask only once subscribed: then nothing can fall between what a watcher has heard and what we
  /// hear. Returns false if there is no watcher. Otherwise `done` runs once, and later.
  func ask(about candidates: [Device], deadline: Seconds, done: @escaping () -> Void) -> Bool {
    guard let asked = connection else { return false }
    let devices = candidates.filter { device in
      !device.sources.isEmpty && device.sources.allSatisfy { $0.topic.link.has(.brokered) }
        && (answered[device.name] != asked || monitor.house.isUnheard(device.name))
    }
    let streams = devices.isEmpty ? [] : WatcherSocket.streams(in: workspace)
    guard !streams.isEmpty else { return false }
    workspace.diagnostics.trace?(
      "asking the watcher about \(devices.map(\.name).joined(separator: ", "))")
    let (scheduler, keys) = (workspace.system.scheduler, devices.map(workspace.key))
    // A watcher that gives nothing must leave the command time to go on without it.
    let timeout = min(Self.timeout, (deadline - scheduler.uptime) / 2)
    var awaited = streams.count
    for stream in streams {
      stream.readJSON(timeout: timeout, on: scheduler) { [self] answer in
        stream.close()
        let readings = Dictionary((answer?.members ?? []).map { ($0.key, $0.value) }) { $1 }
        for (device, key) in zip(devices, keys)
        where answer != nil && connection == asked
          && monitor.house.status(of: device.name)?.device == device
        {
          answered[device.name] = asked
          guard
            let reading = readings[key].flatMap({ WatcherReading(json: $0, coder: scheduler.coder) }
            )
          else { continue }
          monitor.adopt(reading, for: device.name)
        }
        awaited -= 1
        if awaited == 0 { done() }
      }
      stream.send(line: .array(keys.map(JSONValue.string)))
    }
    return true
  }
}
