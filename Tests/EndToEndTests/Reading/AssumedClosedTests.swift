import JSON
import Testing

/// A `closed` that nothing measures is no yes, until its owner says so.
@Suite(.endToEnd) struct AssumedClosedTests {
  private let home: Home
  private let door: JSONValue = [
    "name": "left", "open_sensor": ["topic": "top"], "command_topic": "set", "travel_time": 0.3,
    "settle_time": 0.1,
  ]
  private let bell: JSONValue = ["name": "bell", "command_topic": "bell"]

  init() throws {
    home = try Home()
    try home.retain("top", "OFF")
    try home.configure(["doors": [door], "buttons": [bell]])
  }

  private func useESPHome() throws {
    let port = try OptimisticCover().address.split(separator: ":")[1]
    let place: JSONValue = ["host": "127.0.0.1", "port": .string(String(port))]
    try home.configure(["doors": [["name": "left", "esphome": place]], "buttons": [bell]])
  }

  @Test(arguments: [false, true]) func nothingSaysYes(isESPHome: Bool) throws {
    if isESPHome { try useESPHome() }
    #expect(try home.type("status left", exits: 3).output == "assumed-closed\n")
    #expect(try home.type("status", exits: 3).output.contains("Assumed-closed"))
    #expect(try home.type("status --format {state}", exits: 3).output == "assumed-closed\n")
    let json = try home.type("status --json", exits: 3).json["devices"]?[0]
    #expect(json?["state"] == "closed" && json?["assumed"] == true)
    let questions = [
      "status left", "is left closed", "is left open", "is --all closed", "wait left closed",
      "wait left open --timeout 2",
    ]
    for line in questions {
      #expect(try home.type(line, exits: 3).errors.contains("assume_closed"))
    }
    for condition in ["left closed", "left not closed", "left not open"] {
      let press = try home.run("trigger", "bell", "--if", condition, exits: 3)
      #expect(press.errors.contains("assume_closed"))
    }
    try home.type("is left offline", exits: 1)
    try home.type("is left assumed-closed")
    #expect(try home.type("check", exits: 3).output.contains("assume_closed"))
    let metrics = try home.type("metrics").output
    #expect(!metrics.contains("door_open") && metrics.contains(#"state="closed"} 0"#))
    #expect(metrics.contains(#"door_assumed_closed{name="left",kind="door"} 1"#))
  }

  @Test(arguments: [false, true]) func theOwnerMayAcceptIt(isESPHome: Bool) throws {
    if isESPHome { try useESPHome() }
    try home.type("edit left --assume-closed")
    #expect(try home.type("status left").output == "closed\n")
    #expect(try home.type("status").output.contains("Closed (assumed)"))
    for line in ["is left closed", "wait left closed", "check"] { try home.type(line) }
    try home.type("is left open", exits: 1)
    try home.run("trigger", "bell", "--if", "left closed")
    #expect(try home.type("metrics").output.contains(#"door_open{name="left",kind="door"} 0"#))
  }

  @Test func aSavedReadingIsNoYesEither() throws {
    try home.type("status left", exits: 3)
    #expect(try home.type("status left --cached").output == "assumed-closed\n")
    let json = try home.type("status --cached --json").json["devices"]?[0]
    #expect(json?["state"] == "closed" && json?["assumed"] == true)
  }

  @Test func aLeftOpenAlertEndsAndSaysWhatWasAssumed() throws {
    let hook = try Hook(in: home)
    try home.retain("top", "ON")
    try home.configure([
      "doors": [door], "notifiers": [hook.entry], "alerts": [["device": "left", "state": "open"]],
    ])
    let watch = try home.start("watch", "--plain")
    try hook.expect("alert left open")
    try home.retain("top", "OFF")
    try hook.expect("clear left closed")
    #expect(try hook.inputs.last?["message"]?.string?.contains("assume_closed") == true)
    try watch.expect(text: "left: Assumed-closed; see assume_closed")
  }

  @Test(arguments: [("y", Int32(0)), ("", 3)])
  func discoverAsksOnATerminal(answer: String, code: Int32) throws {
    try home.configure([:])
    let discover = try home.start(
      "discover", "--esphome", OptimisticCover().address, "--add", "shed-door", terminal: .init())
    try discover.answer("assume_closed", answer)
    try discover.expect(exit: 0)
    try home.type("is shed-door closed", exits: code)
  }

  @Test func withoutATerminalItIsOnlyNamed() throws {
    let address = try OptimisticCover().address
    let lines = [
      "discover --esphome \(address)", "discover --esphome \(address) --add shed-door",
      "add door right --open-sensor-topic top",
    ]
    for line in lines { #expect(try home.type(line).errors.contains("assume_closed")) }
    try home.type("is shed-door closed", exits: 3)
  }

  @Test func initAsksForANewDoorAndForOneThatItHad() throws {
    let setUp = try home.start("init", "--force", terminal: .init())
    for (question, text) in [
      ("broker's host", "esphome"), ("name or address", try OptimisticCover().address),
      ("encryption key", ""), ("Add it?", "y"), ("that shed-door is closed", "y"),
      ("that left is closed", "y"),
    ] {
      try setUp.answer(question, text)
    }
    try setUp.expect(exit: 0)
    try home.type("is --all closed")
  }
}
