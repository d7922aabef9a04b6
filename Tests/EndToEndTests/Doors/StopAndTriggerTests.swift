import JSON
import Testing

/// Door rules 9 and 10.
@Suite(.endToEnd) struct StopAndTriggerTests {
  let home: Home

  init() throws { home = try Home() }

  private func door(_ state: String, _ keys: JSONValue) throws -> ScriptedDoor {
    let door = try home.door(state: state, .manual)
    try home.configure(["doors": [door.entry(keys)]])
    return door
  }

  @Test(arguments: ["stop", "trigger"]) func neitherHasADefaultPayload(verb: String) throws {
    let door = try door("closing", [:])
    #expect(try home.run(verb, "left", exits: 2).errors.contains("payload_"))
    #expect(try door.presses == [])
  }

  @Test func aDoorAtRestGetsNoStop() throws {
    let door = try door("closed", ["payload_stop": "STOP"])
    try home.run("stop", "left")
    #expect(try door.presses == [])
  }

  @Test func aDoorThatOnlyCountsAsMovingGetsNoStop() throws {
    let door = try door("closed", ["payload_stop": "STOP"])
    try home.run("open", "left", "--no-wait")
    try door.report("open")
    try home.run("stop", "left", exits: 5)
    #expect(try door.presses == ["OPEN"])
  }

  @Test func stopWaitsForNoOtherCommand() throws {
    let door = try door("open", ["payload_stop": "STOP"])
    let closing = try home.start("close", "left")
    try door.expectPress()
    try door.report("closing")
    let stopping = try home.start("stop", "left")
    try door.expectPress(count: 2)
    try door.report("stopped")
    try stopping.expect(exit: 0)
    try closing.expect(exit: 6)
    #expect(try door.presses == ["CLOSE", "STOP"])
  }

  @Test func stopIsSentOnceAMovement() throws {
    let door = try door("closing", ["payload_stop": "STOP"])
    try home.run("stop", "left", "--no-wait")
    try home.start("stop", "left", "--no-wait").wait()
    #expect(try door.presses == ["STOP"])
  }

  @Test func anIgnoredStopIsNoSuccess() throws {
    let door = try door("closing", ["payload_stop": "STOP", "travel_time": 1])
    try home.run("stop", "left", exits: 6)
    #expect(try door.presses == ["STOP"])
  }

  @Test func aSecondTriggerNeedsAgain() throws {
    let door = try door("closed", ["payload_toggle": "PRESS"])
    try home.run("trigger", "left")
    #expect(try door.presses == ["PRESS"])
    try home.run("trigger", "left", exits: 5)
    #expect(try door.presses == ["PRESS"])
    letPass(2)
    try home.run("trigger", "left", "--again")
    #expect(try door.presses == ["PRESS", "PRESS"])
  }

  @Test(arguments: [("y\n", 0, 1), ("\n", 5, 0)] as [(String, Int32, Int)])
  func aTerminalAsksBeforePressingAMovingDoor(answer: String, code: Int32, presses: Int) throws {
    let door = try door("opening", ["payload_toggle": "PRESS"])
    let command = try home.start("trigger", "left", terminal: .init())
    try command.expect(text: "?")
    command.type(answer)
    try command.expect(exit: code)
    #expect(try door.presses.count == presses)
  }

  @Test func anOfflineOrObstructedDoorIsNotTriggered() throws {
    let door = try door(
      "open", ["payload_toggle": "PRESS", "obstruction_topic": "left/obstruction"])
    try home.retain(door.obstructionTopic, "obstructed")
    try home.run("trigger", "left", exits: 5)
    try door.setOnline(false)
    try home.run("trigger", "left", exits: 3)
    #expect(try door.presses == [])
  }

  @Test func aDoorWithNoStateSourceHasOnlyTrigger() throws {
    let door = try home.door(state: nil, .manual)
    try home.configure([
      "doors": [["name": "left", "command_topic": "left/set", "payload_toggle": "PRESS"]]
    ])
    try home.run("open", "left", exits: 2)
    try home.run("status")
    try home.run("trigger", "left")
    #expect(try door.presses == ["PRESS"])
  }
}
