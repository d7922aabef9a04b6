import GarageConfig
import GarageCore
import GarageDevices
import JSON
import TestKit
import Testing

@Suite struct DoorKeyTests {
  private func entry(_ keys: JSONValue) -> JSONValue {
    let usual: JSONValue = ["name": "left", "state_topic": "s", "command_topic": "c"]
    return .object(
      (usual.members ?? []).filter { keys[$0.key] == nil } + (keys.members ?? []))
  }

  @Test(
    arguments: [
      (["Obstruction_Topic": "b"], "Obstruction_Topic", "obstruction_topic"),
      (["close_warning": ["topic": "b", "dely": 9]], "close_warning.dely", "delay"),
      (
        ["availability": [["topic": "a"], ["topic": "b", "payload_availble": "1"]]],
        "availability[1].payload_availble", "payload_available"
      ),
      (
        ["state_topic": .null, "closed_sensor": ["topic": "b", "paylod_on": "1"]],
        "closed_sensor.paylod_on", "payload_on"
      ),
      (
        [
          "state_topic": .null, "command_topic": .null,
          "esphome": ["host": "h", "obstuction": "b"],
        ],
        "esphome.obstuction", "obstruction"
      ),
    ] as [(JSONValue, String, String)])
  func aNearMissRefusesEveryMove(keys: JSONValue, place: String, meant: String) throws {
    let door = try Config(["doors": [entry(keys)]]).devices[0]
    for verb in [DoorVerb.open, .close, .trigger] {
      let failure = thrown(Failure.self) { try DoorCommand(verb).publication(for: door) }
      #expect(failure?.code == .usage)
      #expect(
        failure?.message.contains(
          "doors[0].\(place) is not a known key, and probably means \(meant)") == true)
    }
  }

  @Test(arguments: ["note", "_obstruction_topc", "comment", "manufacturer", "qos", "retain"])
  func anyOtherKeyDoesNot(key: String) throws {
    let config = try Config(["doors": [entry(.object([JSONMember(key, "x")]))]])
    #expect(try DoorCommand(.close).publication(for: config.devices[0]).payload == "CLOSE")
  }

  @Test func itReachesEveryNameOfTheDoorAndNoOtherHoweverManyWarningsCameFirst() throws {
    let noise = (1...30).map { JSONMember("zzzzzz\($0)", 1) }
    let config = try Config([
      "account": .object(noise),
      "doors": [
        entry(["command_topic": "cmnd/g/POWER", "travel_tme": 9]),
        entry(["name": "main", "command_topic": "cmnd/g/POWER1"]),
        entry(["name": "right", "state_topic": "r", "command_topic": "cmnd/g/POWER2"]),
      ],
    ])
    #expect(config.devices.map { $0.misspelling != nil } == [true, true, false])
  }

  @Test func everyPresetWithAnObstructionTopicHasBothWords() {
    let keys = Preset.all.compactMap { $0.recipes[.doors]?.exampleKeys }
      .filter { $0["obstruction_topic"] != nil }
    let words = keys.map {
      [$0["payload_obstructed"]?.scalarText, $0["payload_clear"]?.scalarText]
    }
    #expect(Set(words) == [["obstructed", "clear"], ["1", "0"]])
  }

  @Test func aWordOfYourOwnDropsThePresetsOther() throws {
    let door: JSONValue = ["preset": "ratgdo", "id": "r", "payload_obstructed": "ON"]
    #expect(try Preset.expand(door, in: .doors)["payload_clear"] == nil)
  }
}
