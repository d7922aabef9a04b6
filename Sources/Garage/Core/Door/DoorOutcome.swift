import TextKit

/// Why a command that went out was not confirmed. The names are stored in ledgers.
package enum DoorFailure: String, Sendable {
  case reversed, stopped, wentOffline
  /// The door never left the state that it was in.
  case ignored
  case tooSlow
  /// A later command took the door over.
  case superseded
  /// The link failed before the other end acknowledged the command.
  case undelivered
  case interrupted
  /// A close has run its course, and no sensor can show that the door is down.
  case unmeasured
}

/// Why the door rules forbid a command.
package enum Refusal: Equatable, Sendable {
  /// An earlier command still has the door. `machine` is nil for our own, and where it is unknown.
  case busy(with: DoorVerb, for: Seconds, machine: String? = nil)
  /// Another's claim was neither sent nor withdrawn. A damaged one has no machine and no verb.
  case claimed(by: String?, with: DoorVerb?, for: Seconds)
  /// The lease is required, and cannot be had for this reason.
  case noLease(String)
  case moving(DoorState)
  /// Its state hides a movement that other evidence allows.
  case mayBeMoving(for: Seconds)
  case obstructed
  case mayBeObstructed
  case failedTwice
  /// It is a push button, and may not be at the end that its one switch suggests.
  case mayStandAnywhere
  /// A push button may go either way from this state.
  case unsafeFrom(DoorState)
  case alreadyToldToStop
  /// Its controller is waiting to close it, and nothing can cancel that.
  case willClose(in: Seconds)
  /// It is not certain that the door moves, and to a push button a stop would then be a start.
  case mayStandStill(DoorState)
  /// The same command is under way, but the door is not on its way there.
  case wentWrong(DoorState)
  /// Somebody else pressed while a `trigger` waited for its turn, or gave its warning.
  case pressedMeanwhile
  /// A `stop` or `open` came while this close gave its warning.
  case calledOff
  /// These three are only for a rule's command. The first has how long it is held, in words.
  case held(String)
  case barred(Hold.Cause)
  case unwarned
  case noLedger(String)
  case cancelled
  /// A guard outside the door rules, such as the user check, in its own words.
  case guarded(String)
}

/// How a command ended.
package enum DoorOutcome: Equatable, Sendable {
  /// `isOnlyOffTheBottom`: a door with one reed switch says `open` as soon as it starts.
  case confirmed(DoorState, isOnlyOffTheBottom: Bool = false)
  /// It has come to rest at this position, near the one that it was sent to.
  case reached(Double)
  /// Nothing had to be sent.
  case already(DoorState)
  case alreadyAt(Double)
  /// The same command is under way, and we were not to wait for it.
  case underWay
  case sent
  /// A stop went to a door whose state cannot show whether it moves.
  case sentBlind
  case wouldSend(Publication)
  case noState(DoorState)
  /// It was asked for its state, and did not answer.
  case unanswered
  /// It was last heard offline, though the broker does not say so now.
  case mayBeOffline
  /// It is only assumed closed.
  case unmeasured
  case unreachable(String)
  case refused(Refusal)
  /// A condition of the command is false, or cannot be told.
  case vetoed(Failure)
  case unconfirmed(DoorFailure, DoorState)

  package var code: ExitCode {
    switch self {
    case .confirmed, .reached, .already, .alreadyAt, .underWay, .sent, .sentBlind, .wouldSend: .done
    case .noState, .unanswered, .mayBeOffline, .unmeasured: .noState
    case .unreachable: .unreachable
    case .refused: .refused
    case .vetoed(let failure): failure.code
    case .unconfirmed: .unconfirmed
    }
  }

  /// Whether `trigger --again` would get past this.
  package var isRefusedForMoving: Bool {
    switch self {
    case .refused(.busy), .refused(.moving), .refused(.mayBeMoving): true
    default: false
    }
  }
}
