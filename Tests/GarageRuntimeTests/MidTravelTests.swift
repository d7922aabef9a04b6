import GarageCore
import JSON
import SimulatedWorld
import Testing
import TextKit

/// Doors that are stuck, turn round, or may be moving unseen.
@Suite struct MidTravelTests {
  let home = Household()

  private func stick(_ keys: JSONValue = [:]) throws -> () -> [String] {
    home.configure(["doors": [home.door("left", "open", keys)]])
    try home.watch()
    home.say("left/state", "closing")
    home.pass(11)
    return home.listen(to: "left/set")
  }

  @Test func aStuckDoorCountsAsStopped() throws {
    let presses = try stick()
    #expect(try home.outcome(.close, waits: false) == .refused(.unsafeFrom(.stopped)))
    #expect(try home.run(.close, "left", force: true, waits: false) == .done)
    #expect(presses() == ["CLOSE"])
  }

  @Test(arguments: [(true, ["STOP"]), (false, [])])
  func onlyARealStopGoesToAStuckDoor(isDirectional: Bool, sent: [String]) throws {
    let presses = try stick(["payload_stop": "STOP", "directional": .bool(isDirectional)])
    #expect(try home.run(.stop, "left", waits: false) == (isDirectional ? .done : .refused))
    #expect(presses() == sent)
  }

  @Test func aDoorThatTurnedRoundIsNotOnItsWay() throws {
    home.configure(["doors": [home.door("left", "open")]])
    #expect(try home.outcome(.close, waits: false) == .sent)
    home.say("left/state", "closing")
    #expect(try home.outcome(.close, waits: false) == .underWay)
    home.say("left/state", "opening")
    #expect(try home.outcome(.close, waits: false) == .refused(.wentWrong(.opening)))
  }

  @Test(arguments: [(true, DoorOutcome.sentBlind), (false, .already(.open))])
  func oneReedSwitchMayHideAMovement(isDirectional: Bool, outcome: DoorOutcome) throws {
    let presses = home.listen(to: "left/set")
    let keys: JSONValue = ["payload_stop": "STOP", "directional": .bool(isDirectional)]
    home.configure(["doors": [home.door("left", "open", keys)]])
    #expect(try home.outcome(.stop) == outcome)
    #expect(presses() == (isDirectional ? ["STOP"] : []))
    #expect(try home.outcome(.close, waits: false) == .sent)
  }

  @Test func stopCallsOffTheWarningOfADoorThatHasNoStop() throws {
    let door = ReedDoor(isOpen: true, in: home)
    home.configure(["doors": [door.entry(["close_warning": ["topic": "buzzer"]])]])
    let close = try home.begin(.door(DoorCommand(.close)), ["left"])
    home.pass(2)
    #expect(throws: Failure.self) { try home.run(.stop, "left") }
    home.pass(10)
    #expect(close.results.map(\.outcome) == [.refused(.calledOff)] && door.presses == 0)
  }

  @Test func aCloseWhoseSenderIsKilledCountsAsFailed() throws {
    let door = ReedDoor(isOpen: true, in: home)
    door.hasObstacle = true
    home.configure(["doors": [door.entry()]])
    for _ in 1...4 {
      let close = try home.begin(.door(DoorCommand(.close)), ["left"])
      home.pass(3)
      close.program.process.kill()
      home.pass(60)
    }
    #expect(door.presses == 2)
  }

  @Test(arguments: [(true, 2), (false, 4)])
  func aCloseWithoutWaitingCountsOnlyIfItIsSeenToFail(isWatched: Bool, presses: Int) throws {
    let door = ReedDoor(isOpen: true, in: home)
    door.hasObstacle = true
    home.configure(["doors": [door.entry()]])
    if isWatched { try home.watch() }
    for _ in 1...4 {
      try home.run(.close, "left", waits: false)
      home.pass(60)
    }
    #expect(door.presses == presses)
  }

  @Test func oneFailureCountsOnceHoweverManySeeIt() throws {
    let door = ReedDoor(isOpen: true, in: home)
    door.hasObstacle = true
    home.configure(["doors": [door.entry()]])
    try home.watch()
    let closes = try (1...3).map { _ in try home.begin(.door(DoorCommand(.close)), ["left"]) }
    home.pass(60)
    #expect(closes.flatMap(\.codes) == [.unconfirmed, .unconfirmed, .unconfirmed])
    door.hasObstacle = false
    #expect(try home.run(.close, "left") == .done && door.presses == 2)
  }
}
