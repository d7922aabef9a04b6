import GarageConfig
import GarageCore
import GarageLinks
import GarageRuntime
import Platform

/// Makes real connections.
package final class Connector: LinkFactory {
  package let context: LinkContext
  let loop: EventLoop
  private let allowances: AllowanceStore

  /// `movesDoors` says whether the process exists for that. Rate limits keep some room for those.
  package init(for workspace: Workspace, on loop: EventLoop, movesDoors: Bool) {
    self.loop = loop
    context = LinkContext(
      workspace.system, folder: workspace.file.folder, trace: workspace.diagnostics.trace)
    allowances = AllowanceStore(in: workspace, isCommand: movesDoors)
  }

  package func makeLink(_ link: LinkID, config: Config) throws(Failure) -> any Link {
    if let endpoint = link.endpoint { return try context.makeLink(to: endpoint) }
    guard let broker = config.broker else {
      throw Failure(.usage, "the config has no broker; set one with `garagectl broker mqtt://HOST`")
    }
    try broker.checkTransport()
    return broker.service == .adafruit
      ? AdafruitLink(to: broker, as: config.account, within: allowances, by: self)
      : BrokerLink(to: broker, as: config.account, by: self)
  }
}
