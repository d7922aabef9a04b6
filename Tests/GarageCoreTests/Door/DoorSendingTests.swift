import GarageCore
import Testing

/// Rule 7: once, and now.
@Suite struct DoorSendingTests {
  private var note = DoorNote()
  private var machine: DoorMachine
  private let open = DoorMachine.Action.send(Publication("OPEN", to: Topic("door/set")))

  init() throws {
    machine = try DoorMachine(DoorCommand(.open), for: .door(), id: "1", deadline: 5, now: .at(0))
    machine.observe(DoorSight(.closed), at: .at(0))
    #expect(machine.advance(note: &note, at: .at(0)) == .roundTrip)
  }

  @Test mutating func theNoteIsSavedBeforeTheSend() {
    machine.roundTripEnded(at: .at(0.1))
    #expect(machine.advance(note: &note, at: .at(0.1)) == .claim)
    #expect(note.last?.verb == .open)
    #expect(machine.noteSaved(note: &note, at: .at(0.2)) == open)
  }

  @Test mutating func aStaleProofIsMadeAgain() {
    machine.roundTripEnded(at: .at(0.1))
    #expect(machine.advance(note: &note, at: .at(1.2)) == .roundTrip)
  }

  @Test mutating func aSlowDiskTakesThePressBack() {
    machine.roundTripEnded(at: .at(0.1))
    #expect(machine.advance(note: &note, at: .at(0.1)) == .claim)
    #expect(machine.noteSaved(note: &note, at: .at(1.2)) == .roundTrip)
    #expect(note.last == nil)
  }

  @Test mutating func aProcessThatWakesAfterItsDeadlineSendsNothing() {
    machine.roundTripEnded(at: .at(3600))
    guard case .finish(let outcome) = machine.advance(note: &note, at: .at(3600)) else {
      Issue.record("it went on")
      return
    }
    #expect(outcome.code == .unreachable)
  }

  @Test mutating func aCommandNeverWaitsForALinkToComeBack() {
    machine.linkLost("gone")
    machine.roundTripEnded(at: .at(0.2))
    #expect(machine.advance(note: &note, at: .at(0.2)) == .finish(.unreachable("gone")))
  }

  @Test mutating func withoutANoteNothingIsSent() {
    machine.roundTripEnded(at: .at(0))
    #expect(machine.advance(note: &note, at: .at(0)) == .claim)
    #expect(machine.noteUnavailable("disk full") == .finish(.refused(.noNote("disk full"))))
  }

  @Test mutating func aCommandThatWasNeverWrittenFreesTheDoor() {
    machine.roundTripEnded(at: .at(0))
    #expect(machine.advance(note: &note, at: .at(0)) == .claim)
    #expect(machine.noteSaved(note: &note, at: .at(0)) == open)
    machine.commandEnded(.notSent("not ready"))
    #expect(machine.advance(note: &note, at: .at(0)) == .finish(.unreachable("not ready")))
    #expect(note.last == nil)
  }
}
