import GarageCore
import JSON
import Testing

/// Rules 8 to 10: what confirms a command, and `stop` and `trigger`.
@Suite struct DoorOutcomeTests {
  @Test(arguments: [
    ([DoorState.closing, .closed], DoorOutcome.confirmed(.closed), 2.0),
    ([.closing, .stopped], .unconfirmed(.stopped, .stopped), 2),
    ([.closing, .opening], .unconfirmed(.reversed, .opening), 2),
    ([.closed, .open], .unconfirmed(.reversed, .open), 2),
    ([.closing, .offline], .unconfirmed(.wentOffline, .offline), 2),
    ([.closing], .unconfirmed(.tooSlow, .closing), 20), ([], .unconfirmed(.ignored, .open), 20),
    ([.unknown], .unconfirmed(.tooSlow, .unknown), 20),
    ([.closing, .unknown, .closed], .confirmed(.closed), 2),
    ([.stopped, .closed], .confirmed(.closed), 2),
  ])
  func onlyTheDoorConfirms(reports: [DoorState], outcome: DoorOutcome, time: Double) throws {
    let garage = Garage(.open)
    let close = try garage.ask(.close)
    for state in reports { garage.report(state) }
    garage.pass(60)
    #expect(close.outcome == outcome)
    #expect(close.endedAt == time)
    #expect(garage.sent == ["CLOSE"])
  }

  @Test func settlingMayRunPastTheTravelTime() throws {
    let garage = Garage(.open)
    let close = try garage.ask(.close)
    garage.pass(19)
    garage.report(.closed)
    garage.pass(2)
    #expect(close.outcome == .confirmed(.closed))
  }

  @Test func aStateCannotSettleOnASilentLink() throws {
    let garage = Garage(.open)
    let close = try garage.ask(.close)
    garage.report(.closed)
    garage.isLinkSilent = true
    garage.pass(60)
    #expect(close.outcome == .unconfirmed(.tooSlow, .unknown))
  }

  @Test(arguments: [
    (DoorState.open, DoorOutcome.already(.open)), (.stopped, .already(.stopped)),
    (.unknown, .noState(.unknown)),
  ])
  func aPushButtonThatStandsGetsNoStop(state: DoorState, outcome: DoorOutcome) throws {
    let garage = Garage(state)
    #expect(try garage.ask(.stop).outcome == outcome)
    #expect(garage.sent == [])
  }

  @Test func aStopIsSentOnceAMovementAndFreesTheDoor() throws {
    let garage = Garage(.closed)
    let open = try garage.ask(.open)
    #expect(try garage.ask(.stop).outcome == .refused(.busy(with: .open, for: 20)))
    garage.report(.opening)
    let stops = [try garage.ask(.stop), try garage.ask(.stop)]
    garage.report(.stopped)
    garage.pass(2)
    #expect(open.outcome?.code == .unconfirmed)
    #expect(stops.map(\.outcome) == [.confirmed(.stopped), .confirmed(.stopped)])
    #expect(garage.sent == ["OPEN", "STOP"])
    #expect(garage.ledger.movement(at: .at(garage.now)) == nil)
  }

  @Test(arguments: [DoorState.opening, .open]) func aStopThatTurnsTheDoorRoundFails(
    state: DoorState
  )
    throws
  {
    let garage = Garage(.closing)
    let stop = try garage.ask(.stop)
    garage.report(state)
    garage.pass(2)
    #expect(stop.outcome == .unconfirmed(.reversed, state))
  }

  @Test func aStopThatWasLostIsNotConfirmedByADoorThatStands() throws {
    let garage = Garage(.closing, .directionalDoor)
    garage.delivery = .uncertain
    let stop = try garage.ask(.stop)
    garage.report(.stopped)
    garage.pass(2)
    #expect(stop.outcome == .unconfirmed(.undelivered, .closing))
  }

  @Test(arguments: [(DoorState.open, true), (.stopped, true), (.unknown, true), (.closed, false)])
  func aTriggerThatMayLowerTheDoorWarns(state: DoorState, warns: Bool) throws {
    let signal = Publication("BEEP", to: Topic("buzzer"))
    let garage = Garage(state, .door { $0.closeWarnings = [.init(signal: signal, delay: 6)] })
    try garage.ask(.trigger)
    #expect(garage.sent == [warns ? "BEEP" : "PRESS"])
    garage.pass(6.1)
    #expect(garage.sent.last == "PRESS")
  }

  @Test func aDirectionalDoorGetsAStopUnlessItIsKnownToStand() throws {
    let garage = Garage(.unknown, .directionalDoor)
    try garage.ask(.stop)
    #expect(garage.sent == ["STOP"])
    #expect(try Garage(.closed, .directionalDoor).ask(.stop).outcome == .already(.closed))
    let reporting = Device.door { ($0.isDirectional, $0.reportsMovement) = (true, true) }
    #expect(try Garage(.open, reporting).ask(.stop).outcome == .already(.open))
    // One reed switch says `open` all the way.
    #expect(try Garage(.open, .directionalDoor).ask(.stop).outcome == .sentBlind)
  }

  @Test func aStopSentBeforeOneSwitchIsHeardIsSentBlindAndHoldsNothing() throws {
    let garage = Garage(.unknown, .directionalDoor)
    let stop = try garage.ask(.stop)
    garage.report(.open)
    garage.pass(3)
    #expect(stop.outcome == .sentBlind)
    #expect(garage.sent == ["STOP"])
  }

  @Test(arguments: [
    (DoorState.unknown, false, DoorOutcome.sent), (.closed, true, .sent),
    (.offline, false, .noState(.offline)), (.open, true, .refused(.obstructed)),
    (.closing, false, .refused(.moving(.closing))),
  ])
  func aTriggerNeedsNoState(state: DoorState, isObstructed: Bool, outcome: DoorOutcome) throws {
    #expect(try Garage(state, isObstructed: isObstructed).ask(.trigger).outcome == outcome)
  }

  @Test func pressingAgainKeepsItsDistance() throws {
    let garage = Garage(.unknown)
    try garage.ask(.trigger)
    #expect(try garage.ask(.trigger).outcome == .refused(.busy(with: .trigger, for: 20)))
    let presses = try (1...2).map { _ in try garage.ask(.trigger) { $0.pressesAgain = true } }
    garage.pass(10)
    #expect(presses.map(\.outcome) == [.sent, .refused(.pressedMeanwhile)])
    #expect(presses[0].endedAt == 2)
    #expect(garage.sent == ["PRESS", "PRESS"])
  }

  @Test func aLedgerSurvivesItsFileAndAClockStep() throws {
    let garage = Garage(.open)
    // An uptime of 0 stands for an earlier boot.
    garage.pass(1)
    try garage.ask(.close)
    garage.report(.closing, .stopped)
    garage.pass(2)
    let text = garage.ledger.json(coder: InstantCoder(boot: "a", now: .at(3))).compact
    let json = try JSONValue(parsing: Array(text.utf8))
    let stepped = InstantCoder(boot: "a", now: Instant(uptime: 4, wall: 5))
    #expect(DoorLedger(json: json, coder: stepped) == garage.ledger)

    // A machine without a clock of its own may wake in the past, but a reboot takes time.
    let rebooted = Instant(uptime: 30, wall: 5)
    let ledger = DoorLedger(json: json, coder: InstantCoder(boot: "b", now: rebooted))
    #expect(ledger?.last?.time.age(at: rebooted) == 30)
  }
}
