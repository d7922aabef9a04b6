import JSON
import Testing

/// `--all` with a door that cannot take the command.
@Suite(.endToEnd) struct AllDoorsTests {
  private let home: Home
  private let side: JSONValue = ["name": "side", "state_topic": "side"]

  init() throws { home = try Home() }

  @Test(arguments: [
    ("close", "closed", Int32(0)), ("close", "open", 2), ("close", "closing", 2),
    ("close", "nonsense", 2), ("open", "open", 0), ("open", "closed", 2), ("stop", "open", 0),
    ("stop", "stopped", 0), ("stop", "opening", 2), ("stop", "nonsense", 2),
  ])
  func itCountsUnlessItIsAlreadyThere(verb: String, state: String, code: Int32) throws {
    let left = try home.door(state: verb == "open" ? "closed" : "open")
    try home.retain("side", state)
    try home.configure(["doors": [left.entry(["payload_stop": "STOP"]), side]])
    let results = try home.run(verb, "--all", "--json", exits: code).json["results"]
    #expect(results?[0]?["name"] == "left" && results?[0]?["exit"] == 0)
    #expect(results?[1]?["name"] == "side" && results?[1]?["exit"]?.int == Int(code))
    #expect(results?[1]?["sent"] == false)
    #expect(try left.presses.count == (verb == "stop" ? 0 : 1))
  }

  @Test func itMayBeTheOnlyDoor() throws {
    try home.configure(["doors": [side]])
    try home.retain("side", "closed")
    #expect(try home.type("close --all").output == "side is already closed; nothing was sent\n")
    #expect(try home.type("open --all", exits: 2).errors.contains("give it a command_topic"))
    try home.type("close", exits: 2)
    try home.broker.stop()
    try home.type("close --all", exits: 2)
  }

  @Test func itsStateMustBeMeasured() throws {
    try home.retain("top", "OFF")
    try home.configure([
      "doors": [
        ["name": "side", "open_sensor": ["topic": "top"]],
        ["name": "gate", "command_topic": "gate", "payload_toggle": "GO"],
      ]
    ])
    let results = try home.type("close --all --json", exits: 2).json["results"]
    #expect(results?.array?.map { $0["exit"] } == [2, 2])
    #expect(results?[0]?["state"] == "closed" && results?[0]?["assumed"] == true)
  }

  @Test func aSecondNameIsReadAfterTheDoorHasMoved() throws {
    let left = try home.door(state: "open")
    try home.configure([
      "doors": [["name": "view", "state_topic": .string(left.stateTopic)], left.entry()]
    ])
    #expect(try home.type("close --all").output.contains("view is already closed"))
  }

  @Test func aDoorThatWeHaveJustPressedIsNotAtRest() throws {
    try home.configure(["doors": [home.door(state: "open", .manual).entry()]])
    try home.type("stop --all")
    try home.type("close left --no-wait")
    #expect(try home.type("stop --all", exits: 2).errors.contains("may be moving"))
  }
}
