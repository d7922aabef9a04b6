import GarageCore
import GarageRuntime
import Platform

extension CommandContext {
  /// Waits for the login, if the config asks for one here. Door commands ask by themselves.
  func logIn(for scope: UserCheck.Scope, in workspace: Workspace) throws(Failure) {
    guard let login = workspace.config.login, login.scope.contains(scope) else { return }
    if Console.errors.isTerminal { Console.errors.line(login.prompt.capitalizedFirst + "...") }
    var signals: EventLoop.Registration?
    defer { signals?.cancel() }
    let refusal: String? = loop.wait { done in
      let ticket = workspace.userCheckGate.ask(for: login, done: done)
      signals = loop.on(Signal.ending) { _ in
        workspace.userCheckGate.cancel(ticket)
        done("the login was cancelled")
      }
    }
    guard let refusal else { return }
    workspace.log.add("\(scope.rawValue): \(refusal)", isRoutine: true)
    throw Failure(.refused, refusal)
  }
}
