import GarageCore
import Testing

/// Rule 7: once, and now.
@Suite struct DoorSendingTests {
  private var ledger = DoorLedger()
  private var machine: DoorMachine
  private let open = DoorMachine.Action.send(Publication("OPEN", to: Topic("door/set")))

  init() throws {
    machine = try DoorMachine(DoorCommand(.open), for: .door(), id: "1", deadline: 5, now: .at(0))
    machine.observe(DoorObservation(.closed), at: .at(0))
    #expect(machine.advance(ledger: &ledger, at: .at(0)) == .roundTrip)
  }

  @Test mutating func theLedgerIsSavedBeforeTheSend() {
    machine.roundTripEnded(at: .at(0.1))
    #expect(machine.advance(ledger: &ledger, at: .at(0.1)) == .claim)
    #expect(ledger.last?.verb == .open)
    #expect(machine.ledgerSaved(at: .at(0.2)) == open)
  }

  @Test mutating func aStaleProofIsMadeAgain() {
    machine.roundTripEnded(at: .at(0.1))
    #expect(machine.advance(ledger: &ledger, at: .at(1.2)) == .roundTrip)
  }

  @Test mutating func aSlowDiskTakesThePressBack() {
    machine.roundTripEnded(at: .at(0.1))
    #expect(machine.advance(ledger: &ledger, at: .at(0.1)) == .claim)
    #expect(machine.ledgerSaved(at: .at(1.2)) == .wait(until: 1.2))
    #expect(machine.advance(ledger: &ledger, at: .at(1.2)) == .roundTrip)
    #expect(ledger.belief.poses == [.closed])
    #expect(ledger.last == nil)
  }

  @Test mutating func aProcessThatWakesAfterItsDeadlineSendsNothing() {
    machine.roundTripEnded(at: .at(3600))
    guard case .finish(let outcome) = machine.advance(ledger: &ledger, at: .at(3600)) else {
      Issue.record("it went on")
      return
    }
    #expect(outcome.code == .unreachable)
  }

  @Test mutating func aCommandNeverWaitsForALinkToComeBack() {
    machine.linkLost("gone")
    machine.roundTripEnded(at: .at(0.2))
    #expect(machine.advance(ledger: &ledger, at: .at(0.2)) == .finish(.unreachable("gone")))
  }

  @Test mutating func withoutALedgerNothingIsSent() {
    machine.roundTripEnded(at: .at(0))
    machine.ledgerFault = "disk full"
    #expect(
      machine.advance(ledger: &ledger, at: .at(0)) == .finish(.refused(.noLedger("disk full"))))
  }

  @Test mutating func aCommandThatWasNeverWrittenFreesTheDoor() {
    machine.roundTripEnded(at: .at(0))
    #expect(machine.advance(ledger: &ledger, at: .at(0)) == .claim)
    #expect(machine.ledgerSaved(at: .at(0)) == open)
    machine.commandEnded(.notSent("not ready"))
    #expect(machine.advance(ledger: &ledger, at: .at(0)) == .finish(.unreachable("not ready")))
    #expect(ledger.last == nil)
  }
}
