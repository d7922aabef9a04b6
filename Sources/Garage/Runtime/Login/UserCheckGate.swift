import GarageCore
import Platform

/// Asks for the login. Those who ask at the same time, as for `close --all`, share one answer.
package final class UserCheckGate {
  /// One wait for the login.
  package final class Ticket {
    fileprivate var done: ((String?) -> Void)?
  }

  /// Fires with what to tell the user, each time that a login starts.
  package let prompts: Broadcast<String> = Broadcast()
  private unowned let workspace: Workspace
  private var tickets: [Ticket] = []
  private var child: ChildProcess?
  private var attempt = 0

  init(workspace: Workspace) { self.workspace = workspace }

  /// `done` gets nil to go ahead, or else why not. It never runs before this returns.
  package func ask(for login: UserCheck, done: @escaping (_ refusal: String?) -> Void) -> Ticket {
    let ticket = Ticket()
    ticket.done = done
    tickets.append(ticket)
    guard tickets.count == 1 else { return ticket }
    var login = login
    login.command = login.command.map(workspace.file.resolve(command:))
    workspace.trace?("asking for the login")
    prompts.send(login.prompt)
    child = login.verify(on: workspace.loop) { [self, attempt] refusal in
      guard attempt == self.attempt else { return }
      for ticket in endAttempt() { ticket.done?(refusal) }
    }
    return ticket
  }

  /// Its `done` will not run. The last to leave frees the reader.
  package func cancel(_ ticket: Ticket) {
    ticket.done = nil
    tickets.removeAll { $0 === ticket }
    guard tickets.isEmpty else { return }
    child?.kill()
    endAttempt()
  }

  @discardableResult
  private func endAttempt() -> [Ticket] {
    defer { (tickets, child, attempt) = ([], nil, attempt + 1) }
    return tickets
  }
}
