import GarageCore
import GarageRuntime
import Platform

/// Tells systemd that the watcher is ready, how its links stand, and that it is ending.
package final class ServiceReporter: Observer {
  private let systemd: SystemdNotifier
  private let runtime: Runtime

  /// Nil unless systemd listens.
  package init?(_ runtime: Runtime, on loop: EventLoop) {
    guard let systemd = SystemdNotifier(on: loop) else { return nil }
    (self.systemd, self.runtime) = (systemd, runtime)
    // Ready does not mean connected: a broker that is away must not fail the unit.
    systemd.ready()
  }

  package func handle(_ event: Event, at now: Instant) {
    guard case .connection(_, let state) = event, state != .connecting else { return }
    let connections = runtime.monitor.connections
    let names = connections.filter { $0.state == .up }.map {
      runtime.workspace.config.name(of: $0.link)
    }
    let fault = connections.lazy.compactMap(\.failure).first
    systemd.status(fault?.message ?? "connected to " + names.sorted().joined(separator: ", "))
  }

  package func stop(done: @escaping () -> Void) {
    systemd.stopping()
    done()
  }
}
