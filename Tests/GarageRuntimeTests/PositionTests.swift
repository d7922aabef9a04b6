import GarageCore
import JSON
import SimulatedWorld
import Testing
import TextKit

/// Doors that report how far open they are, and doors with a topic for each command.
@Suite struct PositionTests {
  let home = Household()
  let presses: () -> [String]
  let targets: () -> [String]

  init() {
    presses = home.listen(to: "set")
    targets = home.listen(to: "to")
  }

  private func build(at position: String?, _ keys: JSONValue = [:]) {
    home.broker.retained["at"] = position
    var door: JSONValue = [
      "name": "left", "position_topic": "at", "set_position_topic": "to", "command_topic": "set",
      "travel_time": 10,
    ]
    for member in keys.members ?? [] { door[member.key] = member.value }
    home.configure(["doors": [door]])
  }

  private func go(to position: Double, waits: Bool = true) throws -> Household.Run {
    var command = DoorCommand(.open)
    command.position = position
    defer { home.pass(0.5) }
    return try home.begin(.door(command), ["left"], waits: waits)
  }

  @Test func aPositionThatEndsADoubtDoesNotShowAnOldOpen() throws {
    home.broker.retained["left/state"] = "open"
    build(at: "33", ["state_topic": "left/state"])
    let first = try home.watch()
    home.say("at", "60", retain: false)
    first.program.process.kill()
    let watcher = try home.watch()
    for (topic, payload) in [("at", "40"), ("left/state", "open")] { home.say(topic, payload) }
    #expect(watcher.states(of: "left") == ["stopped"])
  }

  private let motor: JSONValue = [
    "state_topic": "motor", "state_opening": "up", "state_closing": "down", "state_stopped": "stop",
    "directional": true,
  ]

  @Test(arguments: [
    ("255", DoorState.closed, 0 as Double?), ("0", .open, 100), ("153", .stopped, 40),
    ("nan", .unknown, nil), ("null", .unknown, nil), ("256", .unknown, nil),
  ])
  func aPositionAloneTellsTheState(payload: String, state: DoorState, percent: Double?) throws {
    build(at: payload, ["position_closed": 255, "position_open": 0])
    let status = try home.status()
    #expect(status?.doorState == state && status?.position == percent)
  }

  @Test(arguments: [("100", ExitCode.done), ("60", .unconfirmed)])
  func midwayFailsACommandOnlyWhenItsTimeIsOver(end: String, code: ExitCode) throws {
    build(at: "0")
    let open = try home.begin(.door(DoorCommand(.open)), ["left"])
    home.pass(1)
    home.say("at", "30")
    home.pass(5)
    #expect(!open.hasEnded)
    home.say("at", end)
    home.pass(5)
    #expect(open.codes == [code] && presses() == ["OPEN"])
  }

  @Test func aPositionIsScaledAndConfirmedWithinFive() throws {
    build(at: "0", ["position_open": 255])
    try home.watch()
    let run = try go(to: 20)
    home.say("at", "20")
    home.pass(3)
    #expect(!run.hasEnded)
    home.say("at", "59")
    home.pass(3)
    #expect(run.results.map(\.message) == ["left is 23% open"] && targets() == ["51"])
    #expect(try go(to: 20).codes == [.done] && targets() == ["51"] && presses() == [])
    #expect(!home.log.contains { $0.contains("another client") })
  }

  @Test func theSamePositionIsSharedAndAnyOtherWaits() throws {
    build(at: "0")
    let runs = [try go(to: 20), try go(to: 20), try go(to: 70)]
    #expect(try home.run(.open, "left") == .refused)
    home.say("at", "20")
    home.pass(3)
    #expect(runs.flatMap(\.codes) == [.done, .done, .refused] && targets() == ["20"])
  }

  @Test(arguments: [
    ("50" as String?, 80.0, ExitCode.done), ("50", 20, .refused), (nil, 80, .refused),
  ])
  func goingLowerOrFromNowhereIsAClose(from: String?, to: Double, code: ExitCode) throws {
    home.broker.retained = ["beam": "obstructed", "state": "stopped"]
    build(at: from, ["obstruction_topic": "beam", "state_topic": "state"])
    #expect(try go(to: to, waits: false).codes == [code])
  }

  @Test func goingLowerWarnsAndCountsAsAFailedClose() throws {
    let buzzer = home.listen(to: "buzzer")
    build(at: "100", ["close_warning": ["topic": "buzzer"]])
    let runs = try (1...3).map { _ in
      defer { home.pass(30) }
      return try go(to: 20)
    }
    #expect(runs.flatMap(\.codes) == [.unconfirmed, .unconfirmed, .refused])
    #expect(buzzer() == ["ON", "ON"] && targets() == ["20", "20"])
  }

  @Test(arguments: [(DoorVerb.open, "100"), (.close, "0")])
  func fromMidwayAnEndIsSentAsItsPosition(verb: DoorVerb, payload: String) throws {
    build(at: "40")
    let run = try home.begin(.door(DoorCommand(verb)), ["left"])
    home.pass(1)
    home.say("at", payload)
    home.pass(3)
    #expect(run.codes == [.done] && targets() == [payload] && presses() == [])
  }

  @Test(arguments: [
    (true, "40", DoorOutcome.sentBlind), (true, "100", .sentBlind),
    (false, "40", .refused(.mayStandStill(.stopped))), (false, "100", .already(.open)),
  ])
  func aPositionIsNoKnowledgeForStop(isDirectional: Bool, at: String, outcome: DoorOutcome) throws {
    build(at: at, ["payload_stop": "STOP", "directional": .bool(isDirectional)])
    #expect(try home.outcome(.stop) == outcome)
  }

  @Test(arguments: [
    ["at 100", "motor stop"], ["motor stop", "at 100"], ["at 0", "motor stop", "at 100"],
  ])
  func stoppedAtAnEndIsThatEndByAPositionSinceTheMovement(messages: [String]) throws {
    home.broker.retained["motor"] = "stop"
    build(at: "0", motor)
    let watcher = try home.watch()
    home.say("motor", "up")
    for message in messages.map({ $0.split(separator: " ").map(String.init) }) {
      home.say(message[0], message[1])
      #expect(try home.status()?.doorState != .closed)
    }
    #expect(watcher.states(of: "left").filter { $0 != "stopped" } == ["closed", "opening", "open"])
  }

  @Test func eachCommandHasItsTopicAndOneLockCoversThem() throws {
    let (up, down, halt) = (home.listen(to: "up"), home.listen(to: "down"), home.listen(to: "halt"))
    var door = home.door(
      "left", "closed",
      ["open_command_topic": "up", "close_command_topic": "down", "stop_command_topic": "halt"])
    door["command_topic"] = nil
    let other: JSONValue = ["name": "lower", "command_topic": "down", "payload_toggle": "GO"]
    home.configure(["doors": [door, other]])
    try home.watch()
    #expect(try home.run(.open, "left", waits: false) == .done)
    home.say("left/state", "opening")
    #expect(try home.run(.close, "left") == .refused && home.run(.trigger, "lower") == .refused)
    #expect(try home.run(.stop, "left", waits: false) == .done)
    #expect([up(), down(), halt()] == [["OPEN"], [], ["STOP"]])

    home.say("left/state", "open")
    home.pass(30)
    home.say("down", "CLOSE", retain: false)
    #expect(try home.run(.open, "left") == .refused)
  }

  @Test(arguments: ["up", "to"])
  func noControlMayUseAnyOfADoorsTopics(topic: String) {
    home.configure([
      "doors": [
        home.door("left", "closed", ["open_command_topic": "up", "set_position_topic": "to"])
      ],
      "buttons": [["name": "b", "command_topic": .string(topic)]],
    ])
    #expect(throws: Failure.self) { try home.begin(.control(.press), ["b"]) }
  }
}
