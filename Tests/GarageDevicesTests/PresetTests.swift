import GarageDevices
import JSON
import TestKit
import Testing

private func door(_ entry: JSONValue) throws -> JSONValue { try Preset.expand(entry, in: .doors) }

/// How presets and a user's keys combine. What each says on the wire is tested end to end.
struct PresetTests {
  @Test func theUsersKeysWin() throws {
    let entry = try door([
      "preset": "RATGDO", "id": "g/", "payload_open": "up", "payload_stop": .null,
    ])
    #expect(entry["state_topic"] == "g/status/door" && entry["payload_open"] == "up")
    #expect(entry["payload_stop"] == nil)
  }

  @Test func anotherWayOfSayingItRemovesThePresets() throws {
    let entry = try door([
      "preset": "zigbee2mqtt", "id": "g", "payload_toggle": "1", "availability_topic": "a",
      "value_template": "{{ value }}",
    ])
    for key in ["payload_open", "payload_close", "availability", "json_path"] {
      #expect(entry[key] == nil, "\(key)")
    }
  }

  @Test(arguments: ["tasmota", "shelly1", "shelly2"])
  func theWiringIsNeverGuessed(name: String) throws {
    let inputs = try Preset.recipe(named: name, for: .doors).inputs
    var entry: JSONValue = ["preset": .string(name), "id": "g"]
    #expect(try door(entry)["state_open"] == nil && door(entry)["state_closed"] == nil)
    entry["state_closed"] = .string(inputs[1].uppercased())
    #expect(try door(entry)["state_open"]?.string == inputs[0])
    entry["state_closed"] = "shut"
    #expect(try door(entry)["state_open"] == nil)
  }

  @Test func aPathIsLookedForInEachKindOfMessage() throws {
    let entry = try door(["preset": "tasmota", "id": "g", "json_path": "Switch2"])
    #expect(entry["json_path"] == ["Switch2.Action", "StatusSNS.Switch2", "Switch2"])
  }

  @Test func onlyZWaveIsDirectionalAndItHasNoStop() throws {
    let doors = try Preset.all.compactMap { preset in
      try preset.recipes[.doors].map {
        try door(["preset": .string(preset.name), "id": .string($0.example)])
      }
    }
    #expect(doors.filter { $0["directional"] != nil }.map { $0["preset"] } == ["zwave-js"])
    #expect(
      doors.filter { $0["payload_stop"] != nil }.map { $0["preset"] }
        == ["ratgdo", "esphome", "garadget"])
  }

  @Test(
    arguments: [
      (["preset": "ratgod", "id": "g"], "did you mean ratgdo?"),
      (["preset": "ratgdo"], "it is missing; give the base topic, such as home/Garage"),
      (["preset": "ratgdo", "id": "home/#"], "cannot be part of a topic"),
      (["preset": "esphome", "id": "garage"], "too few parts; give the node/object_id"),
    ] as [(JSONValue, String)])
  func aFaultNamesTheWayOut(entry: JSONValue, advice: String) {
    let error = thrown(PresetError.self) { try door(entry) }
    #expect(error?.description.contains(advice) == true)
  }
}
