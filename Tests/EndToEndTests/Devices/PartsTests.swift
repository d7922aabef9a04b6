import JSON
import Testing

/// Doors that are made of a config's sensors and buttons.
@Suite(.endToEnd) struct PartsTests {
  private let home: Home

  init() throws { home = try Home() }

  private func announce(_ platform: String, _ name: String, _ keys: JSONValue) throws {
    let shared: JSONValue = ["name": .string(name), "device": ["identifiers": "box"]]
    try home.retain("homeassistant/\(platform)/box/\(name)/config", shared.merging(keys).compact)
  }

  @Test func discoverySuggestsTheCommandsAndTheyWork() throws {
    try home.configure([:])
    try announce("binary_sensor", "reed", ["state_topic": "r", "device_class": "garage_door"])
    try announce("button", "relay", ["command_topic": "press"])
    try home.retain("r", "OFF")
    let commands =
      "discover --add reed relay && garagectl add door NAME --sensor reed --button relay"
    #expect(try home.type("discover").errors.contains(commands))
    try home.type("discover --add reed relay")
    try home.type("add door gate --sensor reed --button relay")
    #expect(try !home.type("discover").errors.contains("add door"))
    #expect(try home.type("open gate --dry-run").output.contains(#""PRESS" to press"#))
    #expect(try home.type("trigger relay", exits: 2).errors.contains("door gate"))
    try home.type("edit reed --name contact")
    let status = try home.type("status gate")
    #expect(status.output == "closed\n" && status.errors == "")
    #expect(try home.type("remove contact", exits: 2).errors.contains("still names contact"))
  }

  @Test func theSensorAtTheTopIsNamedByTheSameFlagAsItsKeys() throws {
    try home.configure(["sensors": [["name": "low"], ["name": "high"]]])
    try home.retain("low", "open")
    try home.retain("high", "closed")
    try home.type("add door gate --sensor low --open-sensor high")
    #expect(try home.type("status gate").output == "open\n")
    #expect(try home.type("add door top --open-sensor high").errors.contains("assumed-closed"))
  }

  @Test(arguments: [
    ("--sensor bare", "set state_closed"), ("--sensor bell", "event"),
    ("--sensor low --state-topic t", "keep one"), ("--sensor low --open-sensor low", "each end"),
    ("--sensor low --button low", "no such button or switch"),
    ("--sensor low --button tuya", "preset zigbee2mqtt"),
    ("--sensor low --button relay --directional", "one push button"),
  ])
  func partsThatMakeNoSafeDoorAreRefused(flags: String, cause: String) throws {
    try home.configure([
      "sensors": [
        ["name": "low"], ["name": "bare", "payload_on": "1"], ["name": "bell", "event": true],
      ],
      "buttons": [["name": "relay", "command_topic": "r"]],
      "switches": [["name": "tuya", "command_topic": "zigbee2mqtt/t/set/trigger"]],
    ])
    #expect(try home.type("add door gate " + flags, exits: 2).errors.contains(cause))
  }
}
