import GarageCore
import TestKit
import Testing

/// Rules 1 to 6: whether `open` and `close` send.
@Suite struct DoorDecisionTests {
  @Test(arguments: [
    (DoorVerb.open, DoorState.open, DoorOutcome.already(.open)),
    (.close, .closed, .already(.closed)), (.open, .unknown, .noState(.unknown)),
    (.close, .offline, .noState(.offline)), (.open, .stopped, .refused(.unsafeFrom(.stopped))),
    (.open, .closing, .refused(.unsafeFrom(.closing))),
    (.close, .opening, .refused(.unsafeFrom(.opening))),
  ])
  func aPushButtonIsSentOnlyFromTheOtherEnd(verb: DoorVerb, state: DoorState, outcome: DoorOutcome)
    throws
  {
    let garage = Garage(state)
    #expect(try garage.ask(verb).outcome == outcome)
    #expect(garage.sent == [])
  }

  @Test(arguments: [DoorState.stopped, .opening, .open])
  func aDirectionalDoorIsSentFromMidway(state: DoorState) throws {
    let garage = Garage(state, .directionalDoor)
    try garage.ask(.close)
    #expect(garage.sent == ["CLOSE"])
  }

  @Test func aDoorOnItsWayIsOnlyAwaited() throws {
    let garage = Garage(.closing, isObstructed: true)
    let close = try garage.ask(.close)
    garage.report(.closed)
    garage.pass(2)
    #expect(close.outcome == .confirmed(.closed))
    #expect(garage.sent == [])
  }

  @Test func theSameCommandSharesOnePress() throws {
    let garage = Garage(.open)
    let first = try garage.ask(.close)
    garage.pass(3)
    let second = try garage.ask(.close)
    garage.report(.closed)
    garage.pass(2)
    #expect([first.outcome, second.outcome] == [.confirmed(.closed), .confirmed(.closed)])
    #expect(garage.sent == ["CLOSE"])
  }

  @Test func oneReedSwitchCountsAsMovingForTheWholeTravel() throws {
    let garage = Garage(.closed)
    let open = try garage.ask(.open)
    garage.report(.open)
    garage.pass(5)
    #expect(open.outcome == .confirmed(.open, isOnlyOffTheBottom: true))
    #expect(
      try garage.ask(.close) { $0.isForced = true }.outcome == .refused(.busy(with: .open, for: 15))
    )
    garage.pass(15)
    try garage.ask(.close)
    #expect(garage.sent == ["OPEN", "CLOSE"])
  }

  @Test func aDoorThatArrivedThroughOpeningIsFreeAtOnce() throws {
    let garage = Garage(.closed)
    try garage.ask(.open)
    garage.report(.opening, .open)
    garage.pass(1)
    #expect(try garage.ask(.close).outcome == .refused(.busy(with: .open, for: 19)))
    garage.pass(1)
    try garage.ask(.close)
    #expect(garage.sent == ["OPEN", "CLOSE"])
  }

  @Test func aKilledSenderStillHoldsTheDoor() throws {
    let garage = Garage(.open)
    garage.kill(try garage.ask(.close))
    garage.pass(10)
    let again = try garage.ask(.close)
    garage.pass(10)
    #expect(again.outcome == .unconfirmed(.ignored, .open))
    #expect(garage.sent == ["CLOSE"])
  }

  @Test func anUnwatchedCloseIsSeenToSettleBeforeTheNextCommand() throws {
    let garage = Garage(.open)
    #expect(try garage.ask(.close) { $0.waits = false }.outcome == .sent)
    garage.pass(10)
    garage.report(.closed)
    try garage.ask(.open)
    garage.pass(1.9)
    #expect(garage.sent == ["CLOSE"])
    garage.pass(0.2)
    #expect(garage.sent == ["CLOSE", "OPEN"])
  }

  @Test func theOppositeCommandTakesADirectionalDoorOver() throws {
    let garage = Garage(.closed, .directionalDoor)
    let open = try garage.ask(.open)
    garage.pass(1)
    let close = try garage.ask(.close)
    #expect(open.outcome == .unconfirmed(.superseded, .closed))
    #expect(garage.sent == ["OPEN", "CLOSE"])
    // It was sent from `closed`, so `closed` proves nothing until the travel time is over.
    garage.pass(19)
    #expect(close.outcome == nil)
    garage.pass(1)
    #expect(close.outcome == .confirmed(.closed))
  }

  @Test func anObstructionForbidsOnlyClosing() throws {
    #expect(try Garage(.open, isObstructed: true).ask(.close).outcome == .refused(.obstructed))
    let garage = Garage(.closed, isObstructed: true)
    try garage.ask(.open)
    #expect(garage.sent == ["OPEN"])
  }

  @Test func twoFailedClosesBlockAThirdForTwelveHours() throws {
    let garage = try garageAfterTwoFailedCloses()
    #expect(try garage.ask(.close).outcome == .refused(.failedTwice))
    garage.pass(12 * 3600)
    try garage.ask(.close)
    #expect(garage.sent.count == 3)
  }

  @Test func findingTheDoorClosedLiftsTheBlock() throws {
    let garage = try garageAfterTwoFailedCloses()
    garage.report(.closed)
    try garage.ask(.close)
    garage.report(.open)
    try garage.ask(.close)
    #expect(garage.sent.count == 3)
  }

  @Test func thoseWhoShareAFailedCloseCountOnce() throws {
    let garage = Garage(.open, .door { $0.reportsMovement = true })
    let racers = [try garage.ask(.close), try garage.ask(.close)]
    garage.pass(20)
    #expect(racers.map(\.outcome?.code) == [.unconfirmed, .unconfirmed])
    try garage.ask(.close)
    #expect(garage.sent == ["CLOSE", "CLOSE"])
  }

  @Test(arguments: [DoorState.unknown, .offline, .stopped, .opening, .open])
  func forceSendsFromAnywhereElse(state: DoorState) throws {
    let garage = Garage(state, isObstructed: true)
    try garage.ask(.close) { $0.isForced = true }
    #expect(garage.sent == ["CLOSE"])
  }

  @Test func forceNeverPressesAPushButtonThatIsAlreadyThere() throws {
    #expect(try Garage(.closed).ask(.close) { $0.isForced = true }.outcome == .already(.closed))
    let directional = Garage(.closed, .directionalDoor)
    try directional.ask(.close) { $0.isForced = true }
    #expect(directional.sent == ["CLOSE"])
  }

  @Test func aDryRunLeavesNoTrace() throws {
    let garage = Garage(.closed)
    let outcome = try garage.ask(.open) { $0.isDryRun = true }.outcome
    #expect(outcome == .wouldSend(Publication("OPEN", to: Topic("door/set"))))
    #expect(garage.sent == [] && garage.ledger.last == nil)
  }

  @Test(arguments: [false, true])
  func theRulesAreCheckedAgainAfterTheWarning(isObstructedMeanwhile: Bool) throws {
    let signal = Publication("BEEP", to: Topic("buzzer"))
    let garage = Garage(.open, .door { $0.closeWarnings = [.init(signal: signal, delay: 6)] })
    try garage.ask(.close)
    garage.pass(5.9)
    #expect(garage.sent == ["BEEP"])
    garage.report(.open, isObstructed: isObstructedMeanwhile)
    garage.pass(0.2)
    #expect(garage.sent == (isObstructedMeanwhile ? ["BEEP"] : ["BEEP", "CLOSE"]))
  }

  @Test func aDoorThatWouldHearItsOwnEchoTakesNoOrder() {
    var device = Device.door()
    device.sources = [Source(Topic("door/set"))]
    let failure = thrown(Failure.self) { try DoorCommand(.open).publication(for: device) }
    #expect(failure?.code == .usage)
  }

  private func garageAfterTwoFailedCloses() throws -> Garage {
    let garage = Garage(.open)
    for _ in 1...2 {
      let close = try garage.ask(.close)
      garage.report(.closing, .opening, .open)
      garage.pass(2)
      #expect(close.outcome == .unconfirmed(.reversed, .open))
    }
    return garage
  }
}
