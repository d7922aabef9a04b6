import GarageConfig
import GarageCore
import GarageLease
import GarageRuntime
import SystemKit
import TextKit

/// One run of garagectl in the world. Each method starts the runtime as its verb does.
package final class Garagectl {
  package static let configPath: String = "/home/.config/garagectl/config.json"

  package let process: SimulatedProcess
  package let workspace: Workspace
  package let history: SimulatedHistory = SimulatedHistory()
  package private(set) var runtime: Runtime?
  package private(set) var warnings: [String] = []
  /// Hears every event of the runtime.
  package var listener: (Event) -> Void = { _ in }
  private var subscription: EventQueue.Subscription?

  /// Without a `config`, it reads the machine's file.
  package init(on machine: Machine, config: Config? = nil) throws(Failure) {
    process = SimulatedProcess(on: machine)
    let file = ConfigFile(chosen: nil, workingFolder: "/", on: process.system)
    let loaded = if let config { config } else { try file.load().config }
    workspace = Workspace(
      loaded, from: file, on: process.system, Diagnostics { _ in }, history: history)
    workspace.diagnostics.warn = { [weak self] in self?.warnings.append($0) }
  }

  package func watch(_ names: [String] = []) throws(Failure) {
    let watcher = try Watcher(names: names, in: workspace, links: process)
    adopt(watcher.runtime)
    watcher.start()
  }

  package func read(_ names: [String], timeout: Seconds = 5, done: @escaping (Snapshot) -> Void)
    throws(Failure)
  {
    let devices = try workspace.config.devices(named: names)
    adopt(Runtime(devices, for: .read, in: workspace, links: process))
      .snapshot(deadline: process.uptime + timeout) { [process] in
        done($0)
        process.kill()
      }
  }

  /// `done` gets whether the device came to `state` in time.
  package func wait(
    for name: String, toBe state: String, timeout: Seconds,
    done: @escaping (Result<Bool, Failure>) -> Void
  ) throws(Failure) {
    let device = try workspace.config.device(named: name)
    let isThere: (DeviceStatus) -> Bool = { $0.word == state }
    adopt(Runtime([device], for: .wait, in: workspace, links: process))
      .wait(until: isThere, deadline: process.uptime + timeout) {
        done($0)
        self.terminate()
      }
  }

  /// `done` gets the result for each device.
  package func command(
    _ command: DeviceCommand, _ names: [String],
    _ options: CommandOptions = CommandOptions(timeout: 5),
    done: @escaping (CommandResult) -> Void
  ) throws(Failure) {
    let targets = try workspace.config.devices(named: names)
    let runtime = adopt(
      Runtime(options.devices(toCommand: targets), for: .command, in: workspace, links: process))
    var left = targets.count
    try runtime.commands.submit(
      targets.map { CommandRequest(command, to: $0, options, by: .commandLine) }
    ) {
      done($0)
      left -= 1
      if left == 0 { self.terminate() }
    }
    runtime.monitor.start(deadline: process.uptime + options.timeout)
  }

  /// `done` gets whether the broker has it.
  package func hold(_ name: String, _ term: HoldTerm, done: @escaping (Bool) -> Void)
    throws(Failure)
  {
    let (door, id) = (try workspace.config.device(named: name), process.randomID())
    _ = try workspace.hold(door, term, id: id)
    adopt(Runtime([door], for: .command, in: workspace, links: process))
      .share(term, id: id, of: door, deadline: process.uptime + 5) {
        done($0 == nil)
        self.terminate()
      }
  }

  /// The doors of `--all`. Those that it leaves out still have their warned close called off.
  package func doors(taking command: DoorCommand, isDryRun: Bool) -> [String] {
    let doors = workspace.config.doors
    let able = doors.filter { (try? command.publication(for: $0)) != nil }
    guard !able.isEmpty else { return doors.map(\.name) }
    for door in doors where !able.contains(door) && !isDryRun {
      workspace.callOffClose(of: door, for: command)
    }
    return able.map(\.name)
  }

  /// A confirmed key on this watcher's dashboard.
  package func press(
    _ command: DeviceCommand, _ name: String, _ options: CommandOptions = CommandOptions(timeout: 5)
  ) throws(Failure) {
    let device = try workspace.config.device(named: name)
    try runtime?.commands.submit([
      CommandRequest(command, to: device, options, by: .dashboard)
    ])
  }

  /// What SIGTERM does.
  package func terminate() {
    process.receive { [self] in runtime.take()?.shutDown(done: process.kill) }
  }

  @discardableResult
  private func adopt(_ runtime: Runtime) -> Runtime {
    self.runtime = runtime
    process.machine.flaw?.apply(to: &runtime.monitor.leases.terms)
    subscription = runtime.events.subscribe { [weak self] event, _ in self?.listener(event) }
    return runtime
  }
}
