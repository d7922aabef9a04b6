import GarageConfig
import GarageCore
import Platform
import TextKit

/// All that `watch` does besides showing: it keeps the links, the log and the saved readings, and
/// stands guard.
package final class Watcher {
  package let monitor: Monitor
  /// Fires when a changed config is in `workspace`, and the monitor has its devices.
  package let reloads: Broadcast<Config> = Broadcast()
  /// The devices that the user named, in lower case. With none, all that are not hidden are shown.
  private let names: Set<String>
  private let logger: EventLogger
  private let sentry: Sentry
  private var firstLookActions: [() -> Void] = []
  private var isStopped = false

  package init(names: [String], workspace: Workspace) throws(Failure) {
    let named = try workspace.config.devices(named: names)
    self.names = Set(named.map { $0.name.lowercased() })
    let devices = workspace.config.devices(watchedFor: self.names)
    // A link that can never be made is a fault of the config, not an outage to sit out.
    for link in Set(devices.flatMap(\.links)) { _ = try workspace.makeLink(link) }
    if devices.isEmpty { workspace.warn("the config has no devices; add one with `garagectl add`") }
    monitor = Monitor(devices, workspace: workspace, reconnects: .always, hearsCommands: true)
    logger = EventLogger(monitor)
    sentry = Sentry(monitor, socket: names.isEmpty ? .all : .some)
  }

  package func shows(_ device: Device) -> Bool {
    names.isEmpty ? !device.isHidden : names.contains(device.name.lowercased())
  }

  /// Runs `action` once the retained states are in, or the first connection has failed.
  package func afterFirstLook(_ action: @escaping () -> Void) { firstLookActions.append(action) }

  /// Watches until `stop`, or a signal that asks us to end.
  package func run() {
    let loop = monitor.workspace.loop
    loop.on(Signal.ending) { [self] _ in stop() }
    sentry.start()
    monitor.start()
    ConfigFollower(monitor.workspace.file, on: loop, adopt: adopt) { [self] in
      monitor.emit([.warning($0)])
    }
    let needs = Read.Needs(expectation: .lateBroker)
    Read(monitor.house.devices, from: monitor, needs: needs, deadline: Clock.uptime + 10) {
      [self] in
      for action in firstLookActions { action() }
    }
    loop.run { isStopped }
    monitor.stop()
    sentry.finish()
    logger.finish()
  }

  package func stop() { isStopped = true }

  private func adopt(_ config: Config, warnings: [String]) throws(Failure) {
    let workspace = monitor.workspace
    let old = workspace.config
    guard config != old else { return }
    let devices = config.devices(watchedFor: names)
    if config.broker == nil, devices.contains(where: { $0.links.contains(.broker) }) {
      throw Failure(.usage, "\(workspace.file.path.escaped) has no broker")
    }
    let gone = monitor.house.devices.filter { device in
      names.contains(device.name.lowercased())
        && !devices.contains { $0.name.lowercased() == device.name.lowercased() }
    }
    if config.broker != old.broker || config.account != old.account {
      // What was heard belongs to the old broker, and is saved under its name.
      monitor.disconnect(.broker)
      monitor.replaceDevices(with: monitor.house.devices.filter { !$0.links.contains(.broker) })
    }
    workspace.config = config
    monitor.replaceDevices(with: devices)
    workspace.trace?("followed a change of \(workspace.file.path.escaped)")
    let news = zip(config.warnings, warnings).filter { !old.warnings.contains($0.0) }.map(\.1)
    monitor.emit((news + gone.map { "\($0.name) is no longer in the config" }).map(Event.warning))
    reloads.send(config)
  }
}

extension Config {
  /// The devices of these names, or all. Alerts and scenes need theirs, whatever is shown.
  fileprivate func devices(watchedFor names: Set<String>) -> [Device] {
    let parts = devices.filter { names.contains($0.name.lowercased()) }.flatMap {
      $0.scene?.devices ?? []
    }
    let needed = names.union((alerts.map(\.device) + parts.map(\.name)).map { $0.lowercased() })
    return names.isEmpty ? devices : devices.filter { needed.contains($0.name.lowercased()) }
  }
}
