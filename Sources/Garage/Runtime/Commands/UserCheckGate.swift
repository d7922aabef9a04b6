import GarageCore
import SystemKit

/// Asks the user to show that they are there. Commands that ask at the same time, as for
/// `close --all`, share one answer.
package final class UserCheckGate {
  private let events: EventQueue
  private let workspace: Workspace
  private var waiting: [(ticket: Cancellable, done: (String?) -> Void)] = []
  @AutoCancel private var program: Cancellable?
  private var attempt = 0

  init(events: EventQueue, in workspace: Workspace) {
    self.events = events
    self.workspace = workspace
  }

  /// `done` gets nil to go ahead, or else why not. It never runs before this returns, nor after a
  /// cancel. The last to cancel frees the fingerprint reader.
  package func ask(_ check: UserCheck, done: @escaping (_ refusal: String?) -> Void) -> Cancellable
  {
    let ticket = Cancellable()
    ticket.onCancel = { [self, unowned ticket] in
      waiting.removeAll { $0.ticket === ticket }
      if waiting.isEmpty { program = nil }
    }
    waiting.append((ticket, done))
    guard waiting.count == 1 else { return ticket }
    var check = check
    check.command = check.command.map(workspace.file.folder.resolve(command:))
    workspace.diagnostics.trace?("checking the user")
    events.post([.prompt(check.prompt)])
    attempt += 1
    program = check.verify(using: workspace.system.processes) { [self, attempt] refusal in
      for (ticket, done) in waiting where attempt == self.attempt && ticket.isActive {
        ticket.cancel()
        done(refusal)
      }
    }
    return ticket
  }
}
