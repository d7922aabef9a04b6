import JSON
import Testing

/// No edit may make a door that sends another's press and reads another sensor.
@Suite(.endToEnd) struct SharedRelayTests {
  private let home: Home
  private let left: JSONValue = [
    "name": "left", "state_topic": "a", "command_topic": "cmnd/g/POWER", "payload_toggle": "ON",
  ]

  init() throws {
    home = try Home()
    try home.configure(["doors": [left]])
  }

  @Test(arguments: ["POWER", "POWER1", "power", "POWER0"])
  func addRefusesEverySpelling(relay: String) throws {
    let before = try read(home.configFile)
    let add = try home.type(
      "add door right --state-topic b --command-topic cmnd/g/\(relay) --payload-toggle ON", exits: 2
    )
    #expect(add.errors.contains("right sends the press of the door left"))
    #expect(add.errors.contains("--command-topic") && add.errors.contains("--open-sensor-topic"))
    #expect(try read(home.configFile) == before)
  }

  @Test func otherRelaysAndSecondNamesAreTaken() throws {
    try home.type(
      "add door right --state-topic b --command-topic cmnd/g/POWER2 --payload-toggle ON")
    try home.type("add door main --state-topic a --command-topic cmnd/g/POWER1 --payload-toggle ON")
    try home.type("add door one --state-topic c --command-topic board --payload-toggle 1")
    try home.type("add door two --state-topic d --command-topic board --payload-toggle 2")
    for line in [
      "right --command-topic cmnd/g/POWER1", "main --state-topic e", "two --payload-toggle 1",
    ] {
      #expect(try home.type("edit " + line, exits: 2).errors.contains("reads another sensor"))
    }
  }

  @Test func discoverRefusesItToo() throws {
    let cover: JSONValue = [
      "name": "Right", "device_class": "garage", "state_topic": "b",
      "command_topic": "cmnd/g/POWER1", "payload_open": "ON", "payload_close": "ON",
    ]
    try home.retain("homeassistant/cover/right/config", cover.compact)
    #expect(try home.type("discover --add", exits: 2).errors.contains("reads another sensor"))
  }

  @Test func aPairThatIsThereStillLoadsAndCanBeEdited() throws {
    try home.configure(["doors": [left, left.merging(["name": "right", "state_topic": "b"])]])
    try home.type("edit right --name north --travel-time 12")
    try home.type("add sensor heat")
    #expect(try home.type("list").output.contains("north"))
  }
}
