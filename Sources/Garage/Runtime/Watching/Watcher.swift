import GarageAlerts
import GarageConfig
import GarageCore
import TextKit

/// All that `watch` does besides showing: the log, the alerts, the rules, the doors' ledgers, the socket that
/// answers other processes, and following the config.
package final class Watcher {
  package let runtime: Runtime
  package let holds: HoldKeeper
  /// The devices that the user named, in lower case. With none, all that are not hidden are shown.
  private let names: Set<String>
  private let leadership: Leadership
  private let publisher: HubPublisher
  private let recorder: HistoryRecorder?
  private var alerts: AlertRunner?
  private var rules: RuleRunner?
  private var workspace: Workspace { runtime.workspace }
  private var monitor: Monitor { runtime.monitor }

  package init(names: [String], in workspace: Workspace, links: any LinkFactory) throws(Failure) {
    let config = workspace.config
    let named = try config.devices(matching: names)
    self.names = Set(named.map { $0.name.lowercased() })
    // A link that can never be made is a fault of the config, not an outage to sit out.
    for link in Set((names.isEmpty ? config.devices : named).flatMap(\.links)) {
      _ = try links.makeLink(link, config: config)
    }
    if config.devices.isEmpty {
      workspace.diagnostics.warn("the config has no devices; add one with `garagectl add`")
    }
    workspace.claimStores()
    runtime = Runtime(config.devices, for: .watch, in: workspace, links: links)
    leadership = Leadership(of: runtime.monitor, in: workspace)
    holds = HoldKeeper(runtime.monitor, in: workspace)
    publisher = HubPublisher(runtime, leadership, holds)
    runtime.add(leadership)
    runtime.add(publisher)
    runtime.add(DeviceLogger(leadership, in: workspace))
    recorder = workspace.history.map { [runtime, leadership] in
      HistoryRecorder($0, runtime.monitor, leadership, in: workspace)
    }
    if let recorder { runtime.add(recorder) }
    runtime.add(DoorObserver(monitor, in: workspace))
    runtime.add(holds)
  }

  package func shows(_ device: Device) -> Bool {
    names.isEmpty ? !device.isHidden : names.contains(device.name.lowercased())
  }

  /// Names choose only what is shown. Every device is heard, so that any watcher can lead.
  package func shows(_ event: Event) -> Bool {
    guard !names.isEmpty else { return true }
    switch event {
    case .stuck(let status): return shows(status.device)
    case .commandHeard(let device, _): return shows(device)
    case .warning(_, let name?): return names.contains(name.lowercased())
    case .connection(let link, _):
      return monitor.house.devices.contains {
        shows($0) && ($0.scene != nil || $0.links.contains(link))
      }
    default: return true
    }
  }

  /// The names of the alerts about a device that have gone out, and are not clear.
  package func raisedAlerts(about name: String) -> [String] { alerts?.raised(about: name) ?? [] }

  package func snoozeEnd(of rule: AlertRule) -> Seconds {
    alerts?.snoozes.end(for: rule) ?? -.infinity
  }

  /// Takes in a snooze now, and not at the next tick.
  package func readSnoozes() { alerts?.readSnoozes() }

  /// The uptime at which a rule will close a door, if nothing else changes.
  package func closingTime(of name: String) -> Seconds? {
    guard holds.standing[name] == nil else { return nil }
    let now = workspace.system.scheduler.uptime
    return rules?.engine.closers(of: name)
      .compactMap { $0.outlook == .due ? now : $0.outlook.ripeTime }.min()
  }

  /// Watches until the runtime shuts down. `firstLook` runs once the retained states are in, or the
  /// first connection has failed.
  package func start(firstLook: @escaping () -> Void = {}) {
    let alerts = AlertRunner(monitor, leadership, in: workspace)
    self.alerts = alerts
    runtime.add(alerts)
    let rules = RuleRunner(runtime, leadership, alerts, holds)
    self.rules = rules
    runtime.add(rules)
    runtime.add(
      HeartbeatSender(monitor, in: workspace) { [leadership] in
        leadership.isLeading && !alerts.isStuck
      })
    runtime.add(WatcherServer(monitor, leadership, recorder, in: workspace))
    let follower = ConfigFollower(
      workspace.file, on: workspace.system.scheduler, events: runtime.events, adopt: adopt)
    runtime.add(follower)
    let deadline = workspace.system.scheduler.uptime + MonitorMachine.connectTimeout
    monitor.start(deadline: deadline, extraLinks: workspace.config.linksOfAlerts)
    publisher.start(readConfig: follower.catchUp)
    let (all, reader) = (monitor.house.devices, runtime.reader)
    reader.read(
      names.isEmpty ? all : all.filter { shows($0) }, .init(.briefWait), deadline: deadline,
      done: firstLook)
    // This asks the leader for what is not retained.
    if !names.isEmpty { reader.read(all, .init(.briefWait), deadline: deadline) {} }
  }

  private func adopt(_ config: Config, warnings: [String]) throws(Failure) {
    let old = workspace.config
    guard config != old else { return }
    let devices = config.devices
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
}
