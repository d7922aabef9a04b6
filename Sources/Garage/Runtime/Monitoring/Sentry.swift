import GarageCore
import Platform

/// What a watcher does for others: the alerts, the doors' notes, its socket, and systemd's watchdog.
final class Sentry {
  private let monitor: Monitor
  private let alerts: AlertRunner
  private let lookout: DoorObserver
  private let server: ReadingServer
  private var supervisor: SystemdNotifier?

  init(_ monitor: Monitor, socket: WatcherSocket) {
    self.monitor = monitor
    alerts = AlertRunner(monitor)
    lookout = DoorObserver(monitor)
    server = ReadingServer(monitor, at: socket)
  }

  func start() {
    alerts.start()
    server.start()
    guard let supervisor = SystemdNotifier(on: monitor.workspace.loop) else { return }
    self.supervisor = supervisor
    // Ready does not mean connected: a broker that is away must not fail the unit.
    supervisor.ready()
    monitor.events.listen { [self] event in
      if case .connection(_, let state) = event, state != .connecting { supervisor.status(summary) }
    }
  }

  func finish() {
    supervisor?.stopping()
    server.finish()
    alerts.finish()
  }

  private var summary: String {
    for link in monitor.links {
      if case .down(let reason, _) = monitor.state(of: link) { return reason }
    }
    let names = monitor.links.filter { monitor.state(of: $0) == .up }.map(
      monitor.workspace.name(of:))
    return "connected to " + names.sorted().joined(separator: ", ")
  }
}
