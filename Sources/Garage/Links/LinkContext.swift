import GarageCore
import GarageKeys
import SystemKit

/// What all the links of one process share.
package struct LinkContext {
  package let system: System
  package let folder: ConfigFolder
  /// Shows a step; nil without `--verbose`.
  package let trace: ((String) -> Void)?
  /// Each web request is a curl, and many devices must not use up the machine.
  let webRequests = ConcurrencyLimiter(width: 16)

  package init(_ system: System, folder: ConfigFolder, trace: ((String) -> Void)?) {
    self.system = system
    self.folder = folder
    self.trace = trace
  }

  package var scheduler: any Scheduler { system.scheduler }

  /// The factory: one line for each kind of endpoint.
  package func makeLink(to endpoint: any Endpoint) throws(Failure) -> any Link {
    switch endpoint {
    case let bricklet as BrickletEndpoint: TinkerforgeLink(to: bricklet, context: self)
    case let device as ESPHomeDevice: ESPHomeLink(to: device, context: self)
    case let agent as Agent: try AgentLink(to: agent, context: self)
    default: throw Failure(.usage, "this build cannot connect to \(endpoint)")
    }
  }
}
