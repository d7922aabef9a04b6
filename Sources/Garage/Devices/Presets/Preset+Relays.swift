import JSON

// A relay across the wall button and a reed switch on an input. The relay's own reports say
// nothing about the door, so none of them is a source.
extension Preset {
  static let tasmota = Preset(
    name: "tasmota", title: "Tasmota",
    whenSilent: "the id is Tasmota's Topic, and the reading must appear in its `Status 10`",
    recipes: [
      .doors: Recipe(
        id: "topic", example: "garage", inputs: ["ON", "OFF"],
        setUp: "In its console, set `PulseTime 7` so that the relay lets go, and `SwitchMode 1` "
          + "and `SetOption114 1` so that the reed switch reports and does not drive the relay.",
        placesPath: true
      ) {
        tasmotaReports($0).adding(["command_topic": "cmnd/\($0.id)/POWER", "payload_toggle": "ON"])
      },
      .sensors: Recipe(id: "topic", example: "garage", placesPath: true) { tasmotaReports($0) },
    ])

  private static func tasmotaReports(_ address: Address) -> JSONValue {
    let (id, path) = (address.id, address.path ?? "Switch1")
    return [
      "state_topic": ["stat/\(id)/RESULT", "tele/\(id)/SENSOR", "stat/\(id)/STATUS10"],
      "json_path": ["\(path).Action", "StatusSNS.\(path)", .string(path)],
      "request_topic": "cmnd/\(id)/STATUS", "request_payload": "10",
      "availability": [availability("tele/\(id)/LWT", "Online", "Offline")],
    ]
  }

  static let shelly1 = Preset(
    name: "shelly1", title: "Shelly, first generation",
    whenSilent: "the id is the Shelly's whole topic prefix, which starts with shellies/",
    recipes: [
      .doors: Recipe(
        id: "topic prefix", example: "shellies/shelly1-A1B2C3", inputs: ["0", "1"],
        setUp: "Set its button type to Detached, and its auto-off timer to 1 s so that the relay "
          + "lets go."
      ) {
        shelly1Reports(prefix: $0.id, topic: "\($0.id)/input/0").adding([
          "command_topic": "\($0.id)/relay/0/command", "payload_toggle": "on",
        ])
      },
      .sensors: Recipe(
        id: "topic prefix[/reading/N]", example: "shellies/shelly1-A1B2C3/ext_temperature/0"
      ) {
        guard $0.levels.count > 2, Int($0.levels.last ?? "") != nil else {
          return shelly1Reports(prefix: $0.id, topic: "\($0.id)/input/0")
        }
        return shelly1Reports(prefix: $0.dropping(2), topic: $0.id)
          .adding(["map": ["999": "unknown"]])
      },
    ])

  private static func shelly1Reports(prefix: String, topic: String) -> JSONValue {
    [
      "state_topic": .string(topic), "request_topic": "\(prefix)/command",
      "request_payload": "update",
      "availability": [availability("\(prefix)/online", "true", "false")],
    ]
  }

  // The command includes `toggle_after`, so the relay releases whatever the Shelly's settings.
  static let shelly2 = Preset(
    name: "shelly2", title: "Shelly Plus, Pro and later",
    whenSilent: "turn on RPC over MQTT and RPC status notifications in the Shelly's MQTT settings",
    recipes: [
      .doors: Recipe(
        id: "topic prefix", example: "shellyplus1-a8032ab12345", inputs: ["true", "false"],
        setUp: "Set its input to Switch and its relay to Detached.", placesPath: true
      ) {
        shelly2Reports($0).adding([
          "command_topic": "\($0.id)/rpc",
          "payload_toggle": shellyCall($0, "Switch.Set", ["id": 0, "on": true, "toggle_after": 1]),
        ])
      },
      .sensors: Recipe(id: "topic prefix", example: "shellyplus1-a8032ab12345", placesPath: true) {
        shelly2Reports($0)
      },
    ])

  private static func shelly2Reports(_ address: Address) -> JSONValue {
    let id = address.id
    let shared: JSONValue = [
      "request_topic": "\(id)/rpc", "availability": [availability("\(id)/online", "true", "false")],
    ]
    guard let path = address.path else {
      return shared.adding([
        "state_topic": ["\(id)/events/rpc", "garagectl/\(id)/rpc", "\(id)/status/input:0"],
        "json_path": ["params.input:0.state", "result.state", "state"],
        "request_payload": shellyCall(address, "Input.GetStatus", ["id": 0]),
      ])
    }
    return shared.adding([
      "state_topic": ["\(id)/events/rpc", "garagectl/\(id)/rpc"],
      "json_path": ["params.\(path)", "result.\(path)"],
      "request_payload": shellyCall(address, "Shelly.GetStatus", [:]),
    ])
  }

  /// The reply goes to `src`, which names the device so that two Shellys cannot be mixed up.
  private static func shellyCall(_ address: Address, _ method: JSONValue, _ parameters: JSONValue)
    -> JSONValue
  {
    let call: JSONValue = [
      "id": 1, "src": "garagectl/\(address.id)", "method": method, "params": parameters,
    ]
    return .string(call.compact)
  }
}
