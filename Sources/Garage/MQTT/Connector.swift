import GarageConfig
import GarageCore
import GarageLinks
import GarageRuntime
import Platform
import SystemKit

/// Makes real connections.
package final class Connector: LinkFactory {
  package let context: LinkContext
  let loop: EventLoop
  /// The connections that wait for one run of the password_command, which may ask the user.
  private var passwordRun: (program: Cancellable?, waiting: [(Cancellable, PasswordHandler)])?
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

  package func makeClient(for role: BrokerClientRole, config: Config) throws(Failure)
    -> any BrokerClient
  {
    guard var broker = config.broker, broker.service == nil else {
      throw Failure(.usage, "this broker takes no second connection")
    }
    try broker.checkTransport()
    // Under the same id, it would throw the door's link off.
    if case .exact(let id) = broker.clientID { broker.clientID = .prefix(id) }
    // A will must not wait long for a client that is suspended.
    if role == .records { broker.speaksVersion5 = true } else { broker.keepAlive = 5 }
    if case .inbox = role { broker.speaksVersion5 = true }
    return BrokerLink(to: broker, as: config.account, role: role, by: self)
  }

  typealias PasswordHandler = (Result<String?, Failure>) -> Void

  func fetchPassword(of account: Account, done: @escaping PasswordHandler) -> Cancellable {
    let wait = Cancellable { [self] in
      guard passwordRun?.waiting.contains(where: \.0.isActive) == false else { return }
      passwordRun.take()?.program?.cancel()
    }
    let isFirst = passwordRun == nil
    passwordRun = (passwordRun?.program, (passwordRun?.waiting ?? []) + [(wait, done)])
    guard isFirst else { return wait }
    let program = account.fetchPassword(context) { [self] result in
      for (wait, done) in passwordRun.take()?.waiting ?? [] where wait.isActive { done(result) }
    }
    passwordRun?.program = program
    return wait
  }
}
