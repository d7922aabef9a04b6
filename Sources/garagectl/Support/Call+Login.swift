import GarageCore
import GarageRuntime
import Platform

extension Call {
  /// Waits for the login, if the config asks for one here. Door commands ask by themselves.
  func logIn(for scope: Login.Scope, in context: Context) throws(Failure) {
    guard let login = context.config.login, login.scope.contains(scope) else { return }
    if Console.errors.isTerminal { Console.errors.line(login.prompt.capitalizedFirst + "...") }
    var signals: EventLoop.Registration?
    defer { signals?.cancel() }
    let refusal: String? = loop.wait { done in
      let ticket = context.loginGate.ask(for: login, done: done)
      signals = loop.on(Signal.ending) { _ in
        context.loginGate.cancel(ticket)
        done("the login was cancelled")
      }
    }
    guard let refusal else { return }
    context.log.add("\(scope.rawValue): \(refusal)", isRoutine: true)
    throw Failure(.refused, refusal)
  }
}
