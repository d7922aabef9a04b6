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
    home.configure(["doors": [home.door("left", "open", ["state_opening": "opening"])]])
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

  @Test func aDoorThatIsOfflineOrGoesTheOtherWayIsNotOnItsWay() throws {
    home.broker.retained["link"] = "offline"
    home.configure([
      "doors": [
        home.door("left", "opening"), home.door("right", "open", ["availability_topic": "link"]),
      ]
    ])
    #expect(try home.run(.close, "left", "right", force: true, waits: false) == .done)
    #expect(try home.outcome(.close, waits: false) == .refused(.wentWrong(.opening)))
    #expect(try home.outcome(.close, "right", waits: false) == .noState(.offline))
  }

  @Test func aRowOfStopsDoesNotHoldTheFirstForEver() throws {
    home.configure([
      "doors": [home.door("left", "opening", ["payload_stop": "STOP", "directional": true])]
    ])
    let stops = try (1...8).map { _ in
      defer { home.pass(4) }
      return try home.begin(.door(DoorCommand(.stop)), ["left"])
    }
    #expect(stops[0].codes == [.unconfirmed])
  }

  @Test(arguments: [false, true])
  func anEndThatWasRetainedAllAlongIsNoArrival(isWatched: Bool) throws {
    let presses = home.listen(to: "left/set")
    home.configure(["doors": [home.door("left", "closed", ["payload_toggle": "GO"])]])
    let first = try home.watch()
    for state in ["opening", "stopped"] { home.say("left/state", state, retain: false) }
    var forced = DoorCommand(.open)
    forced.isForced = true
    _ = try home.begin(.door(forced), ["left"])
    home.pass(1)
    home.say("left/state", "closing", retain: false)
    home.pass(1)
    first.program.process.kill()
    if isWatched { try home.watch() }
    home.pass(2)
    #expect(try home.run(.trigger, "left") == .refused)
    #expect(presses().count == 1)
  }

  @Test func aCloseFromAnUnknownStateMayYetOpenTheDoor() throws {
    home.configure(["doors": [home.door("left", nil)]])
    #expect(try home.run(.close, "left", force: true, waits: false) == .done)
    home.say("left/state", "closed")
    try home.watch()
    home.say("left/state", "closed")
    home.pass(1)
    #expect(try home.run(.open, "left", waits: false) == .refused)
  }

  @Test func echoesThatAreReadLateDoNotTurnTheDoorRound() throws {
    let presses = home.listen(to: "left/set")
    home.configure(["doors": [home.door("left", "stopped", ["directional": true])]])
    let watcher = try home.watch().program.process
    watcher.suspend()
    home.pass(3)
    for verb in ["OPEN", "CLOSE"] { home.say("left/set", verb, retain: false) }
    watcher.isLagging = true
    #expect(try home.outcome(.open, waits: false) == .sent)
    watcher.isLagging = false
    watcher.resume()
    home.pass(0.1)
    #expect(try home.outcome(.open, waits: false) == .underWay)
    #expect(presses() == ["OPEN", "CLOSE", "OPEN"])
  }

  @Test func aPressFromBeforeABootInThePastIsNotOnItsWay() throws {
    home.configure(["doors": [home.door("left", "open", ["state_opening": "opening"])]])
    #expect(try home.outcome(.close, waits: false) == .sent)
    home.pass(600)
    home.machine.reboot()
    home.machine.wallOffset -= 3600
    #expect(try home.run(.close, "left", waits: false) == .refused)
    home.pass(10)
    #expect(try home.outcome(.close, waits: false) == .sent)
  }

  @Test func stopAsksTheWatcherBeforeItTakesADoorToBeAtRest() throws {
    let presses = home.listen(to: "left/set")
    home.configure([
      "doors": [home.door("left", "closed", ["payload_stop": "STOP", "directional": true])]
    ])
    try home.watch()
    home.say("left/state", "opening", retain: false)
    #expect(try home.run(.stop, "left", waits: false) == .done)
    #expect(presses() == ["STOP"])
  }

  @Test(arguments: [false, true])
  func aRetainedStateThatWasNeverReplacedDoesNotEndATravel(isWatched: Bool) throws {
    let presses = home.listen(to: "left/set")
    home.configure(["doors": [home.door("left", "open", ["payload_toggle": "GO"])]])
    let close = try home.begin(.door(DoorCommand(.close)), ["left"])
    home.pass(0.5)
    home.say("left/state", "closing", retain: false)
    if isWatched { try home.watch() }
    home.pass(3)
    #expect(try home.run(.trigger, "left") == .refused)
    home.say("left/state", "closed", retain: false)
    home.pass(3)
    #expect(presses() == ["GO"] && close.codes == [.done])
  }

  @Test func aRetainedStateThatComesAfterAStopDoesNotConfirmIt() throws {
    home.broker.retainedDelay = 0.1
    home.configure([
      "doors": [home.door("left", "closed", ["payload_stop": "STOP", "directional": true])]
    ])
    #expect(try home.run(.stop, "left") == .unconfirmed)
  }

  @Test(arguments: [false, true])
  func aDoorThatSetsOffLateHasItsWholeTravelTime(isEchoDropped: Bool) throws {
    home.configure(["doors": [home.door()]])
    let watcher = try home.watch().program.process
    watcher.isLagging = isEchoDropped
    #expect(try home.outcome(.open, waits: false) == .sent)
    watcher.isLagging = false
    home.pass(4)
    home.say("left/state", "open")
    home.pass(7)
    #expect(try home.run(.close, "left", waits: false) == .refused)
    home.pass(4)
    #expect(try home.run(.close, "left", waits: false) == .done)
  }

  @Test func aStopThatStartsAPushButtonDoorIsNoHalt() throws {
    home.configure(["doors": [home.door("left", "closed", ["payload_stop": "STOP"])]])
    try home.watch()
    home.say("left/set", "CLOSE", retain: false)
    home.say("left/set", "STOP", retain: false)
    home.say("left/state", "open")
    home.pass(3)
    #expect(try home.run(.close, "left", waits: false) == .refused)
  }

  @Test func aPressWhoseEchoAWatcherCameTooLateForDoesNotHideTheNext() throws {
    home.configure(["doors": [home.door("left", "open")]])
    #expect(try home.outcome(.close, waits: false) == .sent)
    try home.watch()
    home.pass(3)
    home.say("left/set", "CLOSE", retain: false)
    home.pass(7)
    #expect(try home.outcome(.close, waits: false) == .underWay)
  }

  @Test func aConfirmationFromBeforeTheDoorMovedAgainIsNotShared() throws {
    home.configure(["doors": [home.door("left", "closed", ["directional": true])]])
    let first = try home.begin(.door(DoorCommand(.open)), ["left"])
    home.pass(0.5)
    home.say("left/state", "open")
    home.pass(3)
    home.say("left/state", "closed")
    let second = try home.begin(.door(DoorCommand(.open)), ["left"])
    home.pass(0.5)
    try home.run(.close, "left", waits: false)
    home.pass(20)
    #expect(first.codes == [.done] && second.codes == [.unconfirmed])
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
    #expect(door.presses == 1)
  }

  @Test(arguments: [true, false], [(true, 2), (false, 1)])
  func aCloseWithoutWaitingCountsUntilTheDoorIsSeenClosed(
    isWatched: Bool, door: (isDirectional: Bool, tries: Int)
  ) throws {
    let presses = home.listen(to: "left/set")
    home.configure([
      "doors": [home.door("left", "open", ["directional": .bool(door.isDirectional)])]
    ])
    if isWatched { try home.watch() }
    for _ in 1...4 {
      try home.run(.close, "left", waits: false)
      home.pass(60)
    }
    #expect(presses().count == door.tries)
    home.say("left/state", "closed")
    #expect(try home.status()?.doorState == .closed)
    home.say("left/state", "open")
    home.pass(60)
    #expect(try home.outcome(.close, waits: false) == .sent)
  }

  @Test func aClosedThatIsReadLateForgivesNoLaterFailure() throws {
    let door = ReedDoor(isOpen: true, in: home)
    door.hasObstacle = true
    home.configure(["doors": [door.entry()]])
    let sleeper = try home.wait("left", "stopped").program.process
    sleeper.suspend()
    for state in ["closed", "open"] { home.say("left/state", state) }
    #expect(try home.run(.close, "left") == .unconfirmed)
    home.pass(1)
    sleeper.resume()
    home.pass(30)
    #expect(try home.outcome(.close) == .refused(.mayStandAnywhere))
  }

  @Test func oneFailureCountsOnceHoweverManySeeIt() throws {
    let presses = home.listen(to: "left/set")
    home.configure(["doors": [home.door("left", "open", ["directional": true])]])
    try home.watch()
    let closes = try (1...3).map { _ in try home.begin(.door(DoorCommand(.close)), ["left"]) }
    home.pass(60)
    #expect(closes.flatMap(\.codes) == [.unconfirmed, .unconfirmed, .unconfirmed])
    #expect(try home.run(.close, "left") == .unconfirmed && presses().count == 2)
    #expect(try home.outcome(.close) == .refused(.failedTwice))
  }
}
