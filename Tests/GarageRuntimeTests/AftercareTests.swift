import GarageCore
import JSON
import SimulatedWorld
import Testing

/// A relay is let go, and a buzzer is switched off, however the command ends.
@Suite struct AftercareTests {
  enum Ending: CaseIterable {
    case none, interrupt, kill, restartOfTheBroker
  }

  let home = Household()

  private func end(_ run: Household.Run, by ending: Ending) {
    switch ending {
    case .none: break
    case .interrupt: run.program.terminate()
    case .kill: run.program.process.kill()
    case .restartOfTheBroker: home.broker.restart(with: home.broker.retained)
    }
  }

  @Test(arguments: Ending.allCases) func theReleaseFollowsThePress(ending: Ending) throws {
    let keys: JSONValue = ["payload_toggle": "ON", "payload_release": "OFF"]
    home.configure(["doors": [home.door("left", "closed", keys)]])
    let before = home.listen(to: "left/set")
    let run = try home.begin(.door(DoorCommand(.open)), ["left"])
    home.pass(0.3)
    #expect(before() == ["ON"])
    end(run, by: ending)
    let after = home.listen(to: "left/set")
    home.pass(20)
    #expect(after() == ["OFF"])
  }

  @Test func aReleaseIsNoPressAndNeedsOne() throws {
    let keys: JSONValue = ["payload_toggle": "ON", "payload_release": "OFF"]
    home.configure(["doors": [home.door("left", "closed", keys)]])
    let sent = home.listen(to: "left/set")
    try home.watch()
    #expect(try home.outcome(.close) == .already(.closed) && sent() == [])
    home.say("left/set", "OFF", retain: false)
    #expect(try home.outcome(.trigger) == .sent && sent() == ["OFF", "ON", "OFF"])
  }

  @Test(arguments: Ending.allCases) func theBuzzerEnds(ending: Ending) throws {
    let keys: JSONValue = ["close_warning": ["topic": "buzzer", "payload_off": "OFF"]]
    home.configure(["doors": [home.door("left", "open", keys)]])
    let run = try home.begin(.door(DoorCommand(.close)), ["left"])
    home.pass(2)
    end(run, by: ending)
    let buzzer = home.listen(to: "buzzer")
    home.pass(30)
    #expect(buzzer() == ["OFF"])
  }

  @Test func aBuzzerSoundsUntilTheLastOfItsDoorsIsDone() throws {
    let keys: JSONValue = ["close_warning": ["topic": "buzzer", "payload_off": "OFF"]]
    home.configure(["doors": .array(["a", "b"].map { home.door($0, "open", keys) })])
    let buzzer = home.listen(to: "buzzer")
    let runs = try ["a", "b"].map { try home.begin(.door(DoorCommand(.close)), [$0]) }
    for (run, heard) in zip(runs, [["ON", "ON"], ["ON", "ON", "OFF"]]) {
      home.pass(1)
      run.program.terminate()
      home.pass(1)
      #expect(buzzer() == heard)
    }
  }

  @Test(arguments: [0, 1]) func aBuzzerThatAKilledCloseHasSilencedSoundsAgain(killed: Int) throws {
    let keys: JSONValue = ["close_warning": ["topic": "buzzer", "payload_off": "OFF"]]
    home.configure(["doors": .array(["a", "b"].map { home.door($0, "open", keys) })])
    let buzzer = home.listen(to: "buzzer")
    let runs = try ["a", "b"].map { name in
      defer { home.pass(1) }
      return try home.begin(.door(DoorCommand(.close)), [name])
    }
    runs[killed].program.process.kill()
    home.pass(1)
    #expect(buzzer() == ["ON", "ON", "OFF", "ON"])
    home.pass(30)
    #expect(buzzer().last == "OFF")
  }

  @Test func aTriggerWarnsIfTheDoorDoesNotConfirmItsMovement() throws {
    let keys: JSONValue = [
      "close_warning": ["topic": "buzzer"], "payload_toggle": "GO", "request_topic": "left/get",
    ]
    home.configure(["doors": [home.door("left", "opening", keys)]])
    let (buzzer, presses) = (home.listen(to: "buzzer"), home.listen(to: "left/set"))
    var trigger = DoorCommand(.trigger)
    trigger.pressesAgain = true
    _ = try home.begin(.door(trigger), ["left"])
    home.pass(3)
    #expect(buzzer() == ["ON"] && presses() == [])
  }

  @Test(arguments: [1, 2], [false, true])
  func aPressDuringTheWarningIsHeard(count: Int, isWatched: Bool) throws {
    let door = ReedDoor(isOpen: true, in: home)
    home.configure(["doors": [door.entry(["close_warning": ["topic": "buzzer"]])]])
    if isWatched { try home.watch() }
    let run = try home.begin(.door(DoorCommand(.close)), ["left"])
    for _ in 1...count {
      home.pass(1)
      home.say("left/set", "PRESS", retain: false)
    }
    home.pass(60)
    #expect(door.presses == count && (run.codes == [.done]) == (count == 1))
    #expect(try home.run(.close, "left") == (count == 1 ? .done : .refused))
    #expect(door.presses == count)
  }

  @Test func aWarnedTriggerLeavesADoorThatWasClosedMeanwhile() throws {
    let keys: JSONValue = ["close_warning": ["topic": "buzzer"], "payload_toggle": "GO"]
    home.configure(["doors": [home.door("left", "open", keys)]])
    let run = try home.begin(.door(DoorCommand(.trigger)), ["left"])
    home.pass(1)
    home.say("left/state", "closed")
    #expect(run.results.first?.outcome == .refused(.pressedMeanwhile))
  }

  @Test func theWarningOfAKilledCloseLeavesNoLaterBuzzerOn() throws {
    let keys: JSONValue = ["close_warning": ["topic": "buzzer", "payload_off": "OFF"]]
    home.configure(["doors": [home.door("left", "open", keys)]])
    let buzzer = home.listen(to: "buzzer")
    for ending in [Ending.kill, .interrupt] {
      let run = try home.begin(.door(DoorCommand(.close)), ["left"])
      home.pass(1)
      end(run, by: ending)
    }
    home.pass(10)
    #expect(buzzer() == ["ON", "OFF", "ON", "OFF"])
  }
}
