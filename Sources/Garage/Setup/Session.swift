import GarageCore
import GarageMQTT
import GarageRuntime
import Platform
import TextKit

/// A workspace with real links, on the real loop. Its calls return when their work is done.
package struct Session {
  package let workspace: Workspace
  package let connector: Connector
  let loop: EventLoop

  package init(_ workspace: Workspace, on loop: EventLoop, movesDoors: Bool = false) {
    self.workspace = workspace
    self.loop = loop
    connector = Connector(for: workspace, on: loop, movesDoors: movesDoors)
  }

  package func runtime(_ devices: [Device], for purpose: MonitorMachine.Purpose) -> Runtime {
    Runtime(devices, for: purpose, in: workspace, links: connector)
  }

  package func shutDown(_ runtime: Runtime) { loop.wait { done in runtime.shutDown { done(()) } } }

  /// Logs in at the broker and leaves again. Returns why that failed, if it did.
  package func tryLogin(deadline: Seconds) -> Failure? {
    let link: any Link
    do { link = try connector.makeLink(.broker, config: workspace.config) } catch { return error }
    defer { link.close() }
    return loop.wait { done in
      link.open(topics: [], deadline: deadline) { event in
        if case .up = event { done(nil) }
        if case .down(let failure) = event { done(failure) }
      }
    }
  }
}

extension Instant {
  package static var now: Instant { Instant(uptime: Clock.uptime, wall: Clock.wall) }
}
