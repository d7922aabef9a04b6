import Foundation
import JSON
import Testing

/// Door rules 2 to 6: what is checked before a command goes out.
@Suite(.endToEnd) struct RefusalTests {
  let home: Home

  init() throws { home = try Home() }

  @Test(
    arguments: [
      ("close", "closed", 0), ("open", "open", 0), ("open", "stopped", 5), ("close", "stopped", 5),
      ("open", "closing", 5), ("close", "opening", 5), ("open", "99", 3), ("close", nil, 3),
    ] as [(String, String?, Int32)])
  func aPushButtonIsPressedOnlyFromTheOppositeEnd(verb: String, state: String?, code: Int32) throws
  {
    let door = try home.door(state: state)
    try home.configure(["doors": [door.entry()]])
    try home.run(verb, "left", exits: code)
    #expect(try door.presses == [])
  }

  @Test func aSavedReadingNeverCounts() throws {
    let door = try home.door(state: "closed")
    try home.configure(["doors": [door.entry()]])
    try home.run("status", "left")
    try home.retain(door.stateTopic, "")
    try home.run("open", "left", exits: 3)
    #expect(try door.presses == [])
  }

  @Test func nothingWaitsForAnAbsentDevice() throws {
    let door = try home.door()
    let device = try home.broker.client(session: "rig-opener")
    try device.subscribe(door.commandTopic)
    device.leave()
    try door.setOnline(false)
    try home.configure(["doors": [door.entry()]])
    #expect(try home.run("open", "left", exits: 3).errors.contains("offline"))
    try home.run("trigger", "left", exits: 2)
    try device.comeBack()
    #expect(device.received == [])
    #expect(try door.presses == [])
  }

  @Test func aDoorOnItsWayIsAwaited() throws {
    let door = try home.door(state: "opening", .manual)
    try home.configure(["doors": [door.entry()]])
    let command = try home.start("open", "left")
    try home.broker.expectRead()
    #expect(command.isRunning)
    try door.report("open")
    try command.expect(exit: 0)
    #expect(try door.presses == [])
  }

  @Test func anObstructedDoorIsClosedOnlyByForce() throws {
    let door = try home.door(state: "open")
    try home.retain(door.obstructionTopic, "obstructed")
    try home.configure(["doors": [door.entry(["obstruction_topic": "left/obstruction"])]])
    #expect(try home.run("close", "left", exits: 5).errors.contains("obstruct"))
    #expect(try door.presses == [])
    try home.run("close", "left", "--force")
    #expect(try door.presses == ["CLOSE"])
  }

  @Test func doctorNamesAndRemovesAStaleRetainedState() throws {
    let door = try home.door(state: "closed", .manual)
    try home.configure(["doors": [door.entry()]])
    let wait = try home.watch()
    try wait.expect("left", "closed")
    try home.publish("left/state", "open")
    try wait.expect("left", "open")
    wait.child.signal(SIGTERM)
    try wait.child.wait()
    #expect(
      try home.run("doctor", exits: 1).output.contains(#""closed" is retained on left/state"#))
    #expect(try home.run("doctor", "--fix").output.contains(#"cleared the retained "closed""#))
    let late = try home.broker.client()
    try late.subscribe("left/state")
    try late.settle()
    #expect(try late.received.isEmpty && door.presses.isEmpty)
    try home.retain("left/state", "closed")
    #expect(try home.run("status", "left").output == "closed\n")
  }

  @Test func aThirdCloseIsRefusedUntilTheDoorHasBeenClosed() throws {
    let door = try home.door(state: "open", .manual)
    try home.configure(["doors": [door.entry(["travel_time": 1, "state_opening": "opening"])]])
    for _ in 1...2 { try home.run("close", "left", exits: 6) }
    try home.run("close", "left", exits: 5)
    #expect(try door.presses == ["CLOSE", "CLOSE"])
    try door.report("closed")
    try home.run("status", "left")
    try door.report("open")
    try home.run("close", "left", "--no-wait")
    #expect(try door.presses.count == 3)
  }

  @Test func aDirectionalDoorMovesFromStopped() throws {
    let door = try home.door(state: "stopped")
    try home.configure(["doors": [door.entry(["directional": true])]])
    try home.run("close", "left")
    #expect(try door.presses == ["CLOSE"])
  }

  @Test(arguments: [(false, []), (true, ["CLOSE"])] as [(Bool, [String])])
  func forceRepeatsTheStateOnlyToADirectionalDoor(isDirectional: Bool, presses: [String]) throws {
    let door = try home.door(state: "closed", .manual)
    try home.configure(["doors": [door.entry(["directional": .bool(isDirectional)])]])
    try home.run("close", "left", "--force", "--no-wait")
    #expect(try door.presses == presses)
  }

  @Test func aDryRunSendsNothingAndHoldsNothing() throws {
    let door = try home.door()
    try home.configure(["doors": [door.entry()]])
    let plan = try home.run("open", "--dry-run").output
    #expect(plan.contains("OPEN") && plan.contains(door.commandTopic))
    #expect(try door.presses == [])
    try home.run("open")
    #expect(try door.presses == ["OPEN"])
  }

  @Test(arguments: [["state_topic": "left/set"], ["request_topic": "left/set"]] as [JSONValue])
  func theCommandTopicServesNothingElse(keys: JSONValue) throws {
    let door = try home.door()
    try home.configure(["doors": [door.entry(keys)]])
    try home.run("open", "left", exits: 2)
    #expect(try door.presses == [])
  }

  @Test func aSlowReplyStillCorrectsTheRetainedState() throws {
    let door = try home.door(state: "closed", .manual)
    try home.configure(["doors": [door.entry(["request_topic": "left/get"])]])
    let controller = try home.broker.client()
    try controller.subscribe("left/get")
    let open = try home.start("open", "--timeout", "50")
    try waitUntil("the request") { !controller.received.isEmpty }
    letPass(1.2)
    try door.report("open")
    #expect(try open.expect(exit: 0).output.contains("already open"))
    #expect(try door.presses == [])
  }

  @Test func aZWaveDoorTakesNoStopThatWouldOpenIt() throws {
    let run = try home.type("add door w --preset zwave-js --id z/G --payload-stop 253", exits: 2)
    #expect(run.errors.contains("would open a Z-Wave door"))
  }

  @Test func withSeveralDoorsTheHighestCodeWins() throws {
    let (left, right) = try (home.door("left", state: "open"), home.door("right", state: "stopped"))
    try home.configure(["doors": [left.entry(), right.entry()]])
    try home.run("close", exits: 2)
    try home.run("close", "--all", exits: 5)
    #expect(try (left.presses, right.presses) == (["CLOSE"], []))
  }

  @Test func aDoorNamedTwiceIsPressedOnce() throws {
    let door = try home.door()
    try home.configure(["doors": [door.entry()]])
    try home.run("open", "left", "LEFT")
    #expect(try door.presses == ["OPEN"])
  }
}
