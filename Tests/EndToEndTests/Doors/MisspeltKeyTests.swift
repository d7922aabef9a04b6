import JSON
import Testing

@Suite(.endToEnd) struct MisspeltKeyTests {
  private let home: Home
  private let door: ScriptedDoor

  init() throws {
    home = try Home()
    door = try home.door(state: "open", .manual)
  }

  @Test func theDoorIsReadButNothingMovesIt() throws {
    let keys: JSONValue = ["obstruction_topc": "beam", "payload_toggle": "GO"]
    try home.configure([
      "doors": [door.entry(keys), door.entry(["name": "main", "payload_toggle": "GO"])],
      "scenes": [["name": "night", "steps": ["close main"]]],
    ])
    let status = try home.type("status left")
    #expect(status.output == "open\n" && status.errors.contains("left is not moved"))
    let moves = [
      "close left", "close left --force", "close left --dry-run", "trigger left", "close main",
      "close --all", "trigger night",
    ]
    for line in moves {
      let errors = try home.type(line, exits: 2).errors
      #expect(
        errors.contains("obstruction_topc is not a known key, and probably means obstruction_topic")
      )
    }
    #expect(try door.presses == [])
  }

  @Test func itCanStillBeStopped() throws {
    try home.configure(["doors": [door.entry(["travel_tme": 5, "payload_stop": "STOP"])]])
    try door.report("closing")
    try home.type("stop left --no-wait")
    #expect(try door.presses == ["STOP"])
  }

  @Test func stopStillCallsOffAWarning() throws {
    let buzzer = try home.broker.client()
    try buzzer.subscribe("buzzer")
    let entry = door.entry([
      "close_warning": ["topic": "buzzer", "delay": 50], "payload_stop": "STOP",
    ])
    try home.configure(["doors": [entry]])
    let close = try home.start("close", "left", "--timeout", "50")
    try waitUntil("the buzzer") { !buzzer.texts(on: "buzzer").isEmpty }
    try home.configure(["doors": [entry.merging(["travel_tme": 5])]])
    #expect(try home.type("stop left").output.contains("called off"))
    try close.expect(exit: 5)
    #expect(try door.presses == [])
  }
}
