import GarageCore
import JSON
import SimulatedWorld
import TestKit
import Testing
import TextKit

/// Two doors on one topic, one door with two names, and what else reaches a door's relay.
@Suite struct WhichDoorTests {
  let home = Household()
  let tasmota: JSONValue = [
    "name": "left", "preset": "tasmota", "id": "g", "state_closed": "ON", "state_open": "OFF",
  ]

  private func board(left: Bool, right: Bool) -> (left: ReedDoor, right: ReedDoor) {
    let doors = (
      left: ReedDoor("left", isOpen: left, topic: "garage/cmd", payload: "1", in: home),
      right: ReedDoor("right", isOpen: right, topic: "garage/cmd", payload: "2", in: home)
    )
    home.configure(["doors": [doors.left.entry(), doors.right.entry()]])
    return doors
  }

  @Test(arguments: [true, false], [true, false])
  func bothDoorsOfABoardAreClosed(waits: Bool, isWatched: Bool) throws {
    let (left, right) = board(left: true, right: true)
    if isWatched { try home.watch() }
    #expect(try home.run(.close, "left", "right", waits: waits) == .done)
    home.pass(10)
    #expect([left.presses, right.presses, left.height, right.height] == [1, 1, 0, 0])
  }

  @Test func aClosedNeighbourNeitherFailsACloseNorUnlocksIt() throws {
    let (left, right) = board(left: true, right: false)
    try home.watch()
    let close = try home.begin(.door(DoorCommand(.close)), ["left", "right"])
    home.pass(4)
    #expect(try home.run(.trigger, "left") == .refused)
    home.pass(10)
    #expect(close.codes == [.done, .done] && [left.presses, right.presses] == [1, 0])
  }

  /// Release 1.0 reads only the note of the command topic.
  @Test func whoeverTakesABoardForOneDoorIsStillExcluded() throws {
    let (left, right) = board(left: true, right: true)
    #expect(try home.run(.close, "left", waits: false) == .done)
    home.configure(["doors": [left.entry()]])
    #expect(try home.run(.trigger, "left") == .refused)

    home.pass(11)
    #expect(try home.run(.open, "left", waits: false) == .done)
    home.configure(["doors": [left.entry(), right.entry()]])
    #expect(try home.run(.trigger, "left") == .refused)
    home.pass(1)
    #expect(left.presses == 2)
  }

  @Test(arguments: [
    (["obstruction_topic": "t"] as JSONValue, "obstructed", ExitCode.refused),
    (["availability_topic": "t"] as JSONValue, "offline", .noState),
  ])
  func aSecondNameHidesNoSafeguard(keys: JSONValue, retained: String, code: ExitCode) throws {
    let door = ReedDoor(isOpen: true, in: home)
    var second = door.entry()
    second["name"] = "main"
    home.broker.retained["t"] = retained
    home.configure(["doors": [door.entry(keys), second]])
    #expect(try home.run(.close, "main") == code)
    #expect(try home.run(.close, "left", "main") == code)
    #expect(door.presses == 0)
  }

  @Test func aSecondNameGivesTheWarningToo() throws {
    let (door, buzzer) = (ReedDoor(isOpen: true, in: home), home.listen(to: "buzzer"))
    var second = door.entry()
    second["name"] = "main"
    home.configure(["doors": [door.entry(["close_warning": ["topic": "buzzer"]]), second]])
    #expect(try home.run(.close, "main") == .done)
    #expect(buzzer() == ["ON"] && door.presses == 1)
  }

  @Test(arguments: [
    (#"{"id":7,"src":"hub","method":"Shelly.GetStatus"}"#, ExitCode.done),
    (#"{"id":7,"src":"hub","method":"Switch.Set","params":{"id":1,"on":true}}"#, .done),
    (#"{"id":7,"src":"hub","method":"Switch.Toggle","params":{"id":0}}"#, .refused),
  ])
  func onlyACallThatClosesItsRelayPressesAShelly(call: String, code: ExitCode) throws {
    home.configure([
      "doors": [
        [
          "name": "left", "preset": "shelly2", "id": "sh", "state_closed": "true",
          "state_open": "false",
        ]
      ]
    ])
    try home.watch()
    home.say("sh/rpc", call, retain: false)
    #expect(try home.run(.trigger, "left") == code)
  }

  @Test(arguments: [
    ("cmnd/g/power1", "ON", ExitCode.refused), ("cmnd/g/Power", "toggle", .refused),
    ("cmnd/g/Backlog", "Delay 5; POWER1 1", .refused), ("stat/g/POWER", "ON", .refused),
    ("stat/g/RESULT", #"{"POWER1":"ON"}"#, .refused), ("cmnd/g/POWER2", "ON", .done),
    ("cmnd/g/POWER", "", .done), ("stat/g/POWER", "OFF", .done), ("cmnd/g/STATUS", "0", .done),
  ])
  func whatPressesATasmota(topic: String, payload: String, code: ExitCode) throws {
    home.configure(["doors": [tasmota]])
    try home.watch()
    home.say(topic, payload, retain: false)
    #expect(try home.run(.trigger, "left") == code)
  }

  @Test(arguments: ["cmnd/g/POWER1", "cmnd/g/power", "cmnd/g/POWER0"])
  func aSwitchCannotPulseATasmotaDoor(topic: String) throws {
    let sent = home.listen(to: topic)
    home.configure([
      "doors": [tasmota],
      "switches": [["name": "light", "command_topic": .string(topic), "payload_on": "ON"]],
      "scenes": [["name": "night", "steps": "set light on"]],
    ])
    for (command, name) in [(DeviceCommand.control(.turn(on: true)), "light"), (.scene, "night")] {
      #expect(throws: Failure.self) { try home.begin(command, [name]) }
    }
    home.pass(5)
    #expect(sent() == [])
  }

  @Test func aSecondPulseOfATasmotaStartsItsTravelTimeAgain() throws {
    var door = tasmota
    door["travel_time"] = 10
    home.configure(["doors": [door]])
    try home.watch()
    home.say("stat/g/POWER", "ON", retain: false)
    home.pass(1.3)
    home.say("stat/g/POWER", "ON", retain: false)
    home.pass(7.8)
    #expect(try home.run(.trigger, "left") == .refused)
  }

  @Test(arguments: ["og", "og/IN/CLICK"])
  func aButtonCannotPulseAnOpenGarage(topic: String) throws {
    home.configure([
      "doors": [["name": "left", "preset": "opengarage", "id": "og"]],
      "buttons": [["name": "go", "command_topic": .string(topic), "payload_press": "Button"]],
    ])
    let failure = thrown(Failure.self) { try home.begin(.control(.press), ["go"]) }
    #expect(failure?.message.contains("the door left") == true)
  }

  @Test func aCountdownCannotPulseAZigbeeDoor() throws {
    home.configure([
      "doors": [["name": "left", "preset": "zigbee2mqtt", "id": "Opener"]],
      "sliders": [["name": "countdown", "command_topic": "zigbee2mqtt/Opener/set/countdown"]],
    ])
    let failure = thrown(Failure.self) {
      try home.begin(.control(.slide(to: 5)), ["countdown"])
    }
    #expect(failure?.code == .usage && failure?.message.contains("the door left") == true)
  }

  @Test func aDoorThatAnyProcessSawLeaveTheBottomCountsAsMoving() throws {
    let door = ReedDoor(isOpen: false, in: home)
    home.configure(["doors": [door.entry()]])
    let wait = try home.wait("left", "open")
    door.press()
    home.pass(1)
    #expect(try wait.codes == [.done] && home.run(.close, "left") == .refused)
    home.pass(10)
    #expect(try home.run(.close, "left") == .done && door.presses == 2)
  }

  @Test func aSavedClosedDoesNotMakeAnOpenDoorMove() throws {
    let door = ReedDoor(isOpen: false, in: home)
    home.configure(["doors": [door.entry()]])
    #expect(try home.status()?.doorState == .closed)
    door.press()
    home.pass(10)
    #expect(try home.status()?.doorState == .open)
    #expect(try home.run(.close, "left") == .done)
  }
}
