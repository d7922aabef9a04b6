import GarageCore
import Platform

/// All that `watch` does besides showing: it keeps the links, the log and the saved readings.
package final class Watcher {
  package let monitor: Monitor
  /// The devices that the user named, in lower case. With none, all that are not hidden are shown.
  private let names: Set<String>
  private let logger: EventLogger
  private var firstLookActions: [() -> Void] = []
  private var isStopped = false

  package init(names: [String], context: Context) throws(Failure) {
    let named = try context.config.devices(named: names)
    let devices = names.isEmpty ? context.config.devices : named
    self.names = Set(named.map { $0.name.lowercased() })
    // A link that can never be made is a fault of the config, not an outage to sit out.
    for link in Set(devices.flatMap(\.links)) { _ = try context.makeLink(link) }
    if devices.isEmpty { context.warn("the config has no devices; add one with `garagectl add`") }
    monitor = Monitor(devices, context: context, reconnects: .always, hearsCommands: true)
    logger = EventLogger(monitor)
  }

  package func shows(_ device: Device) -> Bool {
    names.isEmpty ? !device.isHidden : names.contains(device.name.lowercased())
  }

  /// Runs `action` once the retained states are in, or the first connection has failed.
  package func afterFirstLook(_ action: @escaping () -> Void) { firstLookActions.append(action) }

  /// Watches until `stop`, or a signal that asks us to end.
  package func run() {
    let loop = monitor.context.loop
    loop.on(Signal.ending) { [self] _ in stop() }
    monitor.start()
    let needs = Read.Needs(patience: .lateBroker)
    Read(monitor.house.devices, from: monitor, needs: needs, deadline: Clock.uptime + 10) {
      [self] in
      for action in firstLookActions { action() }
    }
    loop.run { isStopped }
    monitor.stop()
    logger.finish()
  }

  package func stop() { isStopped = true }
}
