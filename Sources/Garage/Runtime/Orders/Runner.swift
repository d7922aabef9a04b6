import GarageCore
import TextKit

/// Carries one order out, without blocking the loop.
package protocol Runner: AnyObject {
  var device: Device { get }

  /// What it is waiting for, and the uptime at which it will give up or go on.
  var progress: (text: String, end: Seconds)? { get }

  /// `done` runs once, and never before this returns.
  func start(done: @escaping (CommandResult) -> Void)

  /// Sends nothing more, and ends soon.
  func interrupt()
}

/// How an order ended.
package struct CommandResult: Equatable {
  package let code: ExitCode
  package internal(set) var message: String
  /// What a door's rules made of it, if they could be asked.
  package var outcome: DoorOutcome?

  func logLine(for command: String) -> String {
    "\(command): \(message)" + (code == .done ? "" : " (exit \(code.rawValue))")
  }
}

/// What a command's flags ask of an order to a control, or of each step of a scene.
package struct CommandOptions: Sendable {
  /// How long the state may take to learn, and then how long a control may take to confirm.
  package var timeout: Seconds
  package var waits: Bool = true
  package var isDryRun: Bool = false

  package init(timeout: Seconds) { self.timeout = timeout }
}
