import TextKit

/// What other machines allow a door command. It is all that `DoorMachine` knows of the lease.
package enum Clearance: Equatable, Sendable {
  /// What a command must tell the others before it does it.
  package enum Intent: Equatable, Sendable {
    case warn, press
  }

  /// There is no lease to ask.
  case free
  case unasked
  /// `refusal` is what to say if the time runs out.
  case pending(Intent, since: Seconds?, refusal: DoorOutcome?)
  /// It was asked for at the first uptime, and holds until the second.
  case granted(Intent, since: Seconds, until: Seconds)
  case refused(DoorOutcome)

  var intent: Intent? {
    switch self {
    case .pending(let intent, _, _), .granted(let intent, _, _): intent
    case .free, .unasked, .refused: nil
    }
  }
}
