import GarageCore
import JSON
import SystemKit
import TextKit

/// Asks the leading watcher of this config for devices' states.
final class WatcherClient {
  /// A watcher that takes longer hangs, or its link is dead.
  private static let timeout: Seconds = 1

  private let monitor: Monitor
  private let workspace: Workspace
  /// For each device, the connection to the broker during which a watcher last answered.
  private var answered: [String: Int] = [:]
  /// Whether a watcher has kept this read waiting once already.
  private var hasTimedOut = false

  init(_ monitor: Monitor, in workspace: Workspace) {
    self.monitor = monitor
    self.workspace = workspace
  }

  private var connection: Int? { monitor[.broker].flatMap { $0.state == .up ? $0.attempt : nil } }

  /// For a read that has not connected. `done` gets true if the watcher knows all that the broker
  /// and the devices could add, and the monitor then has it. It may run before this returns.
  func askInsteadOfBroker(deadline: Seconds, done: @escaping (Bool) -> Void) {
    let devices = monitor.house.devices.filter { !$0.sensingLinks.isEmpty }
    guard devices.allSatisfy({ $0.sensingLinks == [.broker] }) else { return done(false) }
    let isAsked = ask(devices, deadline: deadline) { [self] answer in
      hasTimedOut = answer == nil
      let now = workspace.system.scheduler.now
      var trial = House(devices)
      for device in devices {
        guard let reading = answer?[device.name], reading.definition == device.definition else {
          return done(false)
        }
        _ = trial.adopt(reading, for: device.name, at: now)
        guard trial.expectation(for: device.name) == .none else { return done(false) }
        // Another process may have seen the retained state overruled, which the watcher has missed.
        let isUnheard =
          device.kind == .door && trial.status(of: device.name)?.origin?.updated == nil
        if isUnheard, workspace.doubts[device] != nil { return done(false) }
      }
      for device in devices {
        if let reading = answer?[device.name] { monitor.adopt(reading, for: device.name) }
      }
      done(true)
    }
    if !isAsked { done(false) }
  }

  /// Ask only once subscribed: then nothing can fall between what a watcher has heard and what we
  /// hear. Returns false if there is no watcher. Otherwise `done` runs once, and later.
  func ask(about candidates: [Device], deadline: Seconds, done: @escaping () -> Void) -> Bool {
    guard let asked = connection, !hasTimedOut else { return false }
    let devices = candidates.filter { device in
      !device.sensingLinks.isEmpty && device.sources.allSatisfy { $0.topic.link.has(.brokered) }
        && !(device.sources.isEmpty && device.availability.isEmpty && device.obstructions.isEmpty)
        && (answered[device.name] != asked || monitor.house.isUnheard(device.name))
    }
    return ask(devices, deadline: deadline) { [self] answer in
      if let answer, connection == asked {
        for device in devices where monitor.house.status(of: device.name)?.device == device {
          answered[device.name] = asked
          if let reading = answer[device.name] { monitor.adopt(reading, for: device.name) }
        }
      }
      done()
    }
  }

  /// Learns for how long the devices have been as they are. `done` may run before this returns.
  func askForPast(of devices: [Device], deadline: Seconds, done: @escaping () -> Void) {
    let isAsked = ask(devices, withPast: true, deadline: deadline) { [self] answer in
      for (name, reading) in answer ?? [:] {
        if let past = reading.past { monitor.adopt(past, for: name) }
      }
      done()
    }
    if !isAsked { done() }
  }

  /// `done` gets the readings by name, or nil if there was no answer.
  private func ask(
    _ devices: [Device], withPast: Bool = false, deadline: Seconds,
    done: @escaping ([String: WatcherReading]?) -> Void
  ) -> Bool {
    guard !devices.isEmpty, let stream = workspace.connectToWatcher() else { return false }
    workspace.diagnostics.trace?(
      "asking the watcher about \(devices.map(\.name).joined(separator: ", "))")
    let (scheduler, keys) = (workspace.system.scheduler, devices.map(workspace.key(of:)))
    // A watcher that gives nothing must leave the command time to go on without it.
    let timeout = min(Self.timeout, (deadline - scheduler.uptime) / 2)
    stream.readJSON(timeout: timeout, on: scheduler) { answer in
      stream.close()
      let members = Dictionary((answer?.members ?? []).map { ($0.key, $0.value) }) { $1 }
      var readings: [String: WatcherReading] = [:]
      for (device, key) in zip(devices, keys) {
        let all = (members[key]?.array ?? []).compactMap {
          WatcherReading(json: $0, coder: scheduler.coder)
        }
        readings[device.name] = all.first { $0.definition == device.definition } ?? all.first
      }
      done(answer == nil ? nil : readings)
    }
    stream.send(line: [
      "version": JSONValue(Workspace.questionVersion), "keys": .array(keys.map(JSONValue.string)),
      "past": .bool(withPast),
    ])
    return true
  }
}
