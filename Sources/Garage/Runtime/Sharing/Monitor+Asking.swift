import GarageCore
import JSON
import Platform
import TextKit

extension Monitor {
  /// A watcher that takes longer hangs, or its link is dead.
  private static let watcherTimeout: Seconds = 1

  /// Asks the watchers of this config for the devices' states. Ask only once subscribed: then
  /// nothing can fall between what a watcher has heard and what we hear.
  ///
  /// Returns false if there is no watcher. Otherwise `done` runs once, and later.
  func askWatchers(about candidates: [Device], deadline: Seconds, done: @escaping () -> Void)
    -> Bool
  {
    guard let connection = openLink(.broker) else { return false }
    let devices = candidates.filter { device in
      !device.sources.isEmpty && device.sources.allSatisfy { $0.topic.link == .broker }
        && (!askedAbout.contains(device.name) || house.isUnheard(device.name))
    }
    let streams = devices.isEmpty ? [] : WatcherSocket.streams(in: workspace)
    guard !streams.isEmpty else { return false }
    workspace.trace?("asking the watcher about \(devices.map(\.name).joined(separator: ", "))")
    let keys = devices.map { $0.readingKey(linkName: workspace.name(of:)) }
    // A watcher that gives nothing must leave the command time to go on without it.
    let timeout = min(Self.watcherTimeout, (deadline - Clock.uptime) / 2)
    var awaited = streams.count
    for stream in streams {
      stream.readJSON(timeout: timeout, on: workspace.loop) { [self] answer in
        stream.close()
        let readings = Dictionary((answer?.members ?? []).map { ($0.key, $0.value) }) { $1 }
        for (device, key) in zip(devices, keys)
        where openLink(.broker) === connection
          && house.status(of: device.name)?.device == device
        {
          if answer != nil { askedAbout.insert(device.name) }
          guard let reading = readings[key].flatMap({ WatcherReading(json: $0, coder: .now) })
          else { continue }
          adopt(reading, for: device.name)
        }
        awaited -= 1
        if awaited == 0 { done() }
      }
      stream.send(line: .array(keys.map(JSONValue.string)))
    }
    return true
  }
}
