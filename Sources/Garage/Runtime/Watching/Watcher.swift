import GarageConfig
import GarageCore
import TextKit

/// All that `watch` does besides showing: the log, the alerts, the doors' ledgers, the socket that
/// answers other processes, and following the config.
package final class Watcher {
  package let runtime: Runtime
  /// The devices that the user named, in lower case. With none, all that are not hidden are shown.
  private let names: Set<String>
  private var alerts: AlertRunner?
  private var workspace: Workspace { runtime.workspace }
  private var monitor: Monitor { runtime.monitor }

  package init(names: [String], in workspace: Workspace, links: any LinkFactory) throws(Failure) {
    let config = workspace.config
    self.names = Set(try config.devices(matching: names).map { $0.name.lowercased() })
    let devices = config.devices(watchedFor: self.names)
    // A link that can never be made is a fault of the config, not an outage to sit out.
    for link in Set(devices.flatMap(\.links)) { _ = try links.makeLink(link, config: config) }
    if devices.isEmpty {
      workspace.diagnostics.warn("the config has no devices; add one with `garagectl add`")
    }
    runtime = Runtime(devices, for: .watch, in: workspace, links: links)
    runtime.leadership.isPartial = !names.isEmpty
    runtime.add(runtime.leadership)
    runtime.add(DeviceLogger(in: workspace))
    if let store = workspace.history {
      runtime.add(HistoryRecorder(store, monitor, runtime.leadership, in: workspace))
    }
    runtime.add(DoorObserver(monitor, in: workspace))
  }

  package func shows(_ device: Device) -> Bool {
    names.isEmpty ? !device.isHidden : names.contains(device.name.lowercased())
  }

  /// Whether an alert about a device has gone out, and is not clear.
  package func hasRaisedAlert(about name: String) -> Bool {
    alerts?.raised(about: name).isEmpty == false
  }

  /// Watches until the runtime shuts down. `firstLook` runs once the retained states are in, or the
  /// first connection has failed.
  package func start(firstLook: @escaping () -> Void = {}) {
    let alerts = AlertRunner(monitor, runtime.leadership, in: workspace)
    self.alerts = alerts
    runtime.add(alerts)
    runtime.add(WatcherServer(monitor, runtime.leadership, in: workspace))
    runtime.add(
      ConfigFollower(
        workspace.file, on: workspace.system.scheduler, events: runtime.events, adopt: adopt))
    let deadline = workspace.system.scheduler.uptime + MonitorMachine.connectTimeout
    monitor.start(deadline: deadline, extraLinks: workspace.config.linksOfAlerts)
    runtime.reader.read(
      monitor.house.devices, .init(.briefWait), deadline: deadline, done: firstLook)
  }

  private func adopt(_ config: Config, warnings: [String]) throws(Failure) {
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
    // What was heard belongs to the old broker and folder, and is saved there.
    runtime.saver.saveNow()
    if config.broker != old.broker || config.account != old.account {
      monitor.disconnect(.broker)
      let others = monitor.house.devices.filter { !$0.links.contains(.broker) }
      monitor.replaceDevices(with: others, extraLinks: [])
    }
    workspace.adopt(config)
    monitor.replaceDevices(with: devices, extraLinks: config.linksOfAlerts)
    workspace.diagnostics.trace?("followed a change of \(workspace.file.path.escaped)")
    let news = zip(config.warnings, warnings).filter { !old.warnings.contains($0.0) }.map(\.1)
    let lines = news + gone.map { "\($0.name) is no longer in the config" }
    runtime.events.post([.reloaded] + lines.map { .warning($0) })
  }
}

extension Config {
  /// An alert on the broker needs its link, even if no device does.
  fileprivate var linksOfAlerts: Set<LinkID> {
    broker != nil && alerts.contains { $0.trigger == .brokerAway } ? [.broker] : []
  }

  /// The devices of these names, or all. Alerts and scenes need theirs, whatever is shown.
  fileprivate func devices(watchedFor names: Set<String>) -> [Device] {
    let parts = devices.filter { names.contains($0.name.lowercased()) }.flatMap {
      $0.scene?.devices ?? []
    }
    let asked = alerts.flatMap(\.conditions).map(\.device)
    let needed = names.union(
      (alerts.map(\.device) + (parts + asked).map(\.name)).map { $0.lowercased() })
    return names.isEmpty ? devices : devices.filter { needed.contains($0.name.lowercased()) }
  }
}
