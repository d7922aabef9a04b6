import GarageCore
import TextKit

/// Carries one order out, without blocking the loop.
package protocol Runner: AnyObject {
  var device: Device { get }

  /// What it is waiting for, and the uptime at which it will give up or go on.
  var progress: (text: String, end: Seconds)? { get }

  /// `done` runs once, and never before this returns.
  func start(done: @escaping (DoorRunner.Result) -> Void)

  /// Sends nothing more, and ends soon.
  func interrupt()
}

extension DoorRunner: Runner {}

/// What a command's flags ask of an order to a control, or of each step of a scene.
package struct Manner: Sendable {
  /// How long the state may take to learn, and then how long a control may take to confirm.
  package var timeout: Seconds
  package var waits: Bool = true
  package var isDryRun: Bool = false

  package init(timeout: Seconds) { self.timeout = timeout }
}
