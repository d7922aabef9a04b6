import JSON
import TextKit

// A relay across the wall button and a reed switch on an input. The relay's own reports say
// nothing about the door, so none of them is a source.
extension Preset {
  static let tasmota = Preset(
    name: "tasmota", title: "Tasmota",
    whenSilent: "the id is Tasmota's Topic, and the reading must appear in its `Status 10`",
    recipes: [
      .doors: Recipe(
        id: "topic[/POWERn]", example: "garage", inputs: ["ON", "OFF"],
        setUp: "In its console, set `SwitchMode 1` "
          + "and `SetOption114 1` so that the reed switch reports and does not drive the relay.",
        placesPath: true
      ) {
        let (id, relay) = tasmotaRelay($0)
        return tasmotaReports(Address(id: id, path: $0.path ?? "Switch\(relay)")).adding([
          "command_topic": "cmnd/\(id)/POWER\(relay == 1 ? "" : String(relay))",
          "payload_toggle": "ON", "payload_release": "OFF",
        ])
      },
      .sensors: Recipe(id: "topic", example: "garage", placesPath: true) { tasmotaReports($0) },
      .switches: Recipe(id: "topic[/POWERn]", example: "porch", keys: tasmotaSwitch),
    ])

  private static func tasmotaRelay(_ address: Address) -> (id: String, relay: Int) {
    let number = address.levels.dropFirst().last?.uppercased().after(prefix: "POWER")
      .flatMap { $0.isEmpty ? 1 : Int($0) }
    return (number == nil ? address.id : address.dropping(1), number ?? 1)
  }

  /// The first relay is `POWER` on a device that has one, and `POWER1` on the others.
  private static func tasmotaSwitch(_ address: Address) -> JSONValue {
    let (id, relay) = tasmotaRelay(address)
    let names = relay == 1 ? ["POWER", "POWER1"] : ["POWER\(relay)"]
    return [
      "state_topic": .array(
        ["stat/\(id)/RESULT", "tele/\(id)/STATE"] + names.map { "stat/\(id)/\($0)" }),
      "json_path": .array(names.map(JSONValue.string) + ["$"]),
      "command_topic": "cmnd/\(id)/\(names[0])", "payload_on": "ON", "payload_off": "OFF",
      "request_topic": "cmnd/\(id)/STATE",
      "availability": [availability("tele/\(id)/LWT", "Online", "Offline")],
    ]
  }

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
    whenSilent: "the id is the Shelly's whole topic prefix, which starts with shellies/; for one"
      + " on a battery, turn on its retain setting",
    recipes: [
      .doors: Recipe(
        id: "topic prefix[/relay/N]", example: "shellies/shelly1-A1B2C3", inputs: ["0", "1"],
        setUp: "Set its button type to Detached, and its auto-off timer to 1 s so that the relay "
          + "lets go."
      ) {
        let (prefix, relay) = shelly1Relay($0)
        return shelly1Reports(prefix: prefix, topic: "\(prefix)/input/\(relay)").adding([
          "command_topic": "\(prefix)/relay/\(relay)/command", "payload_toggle": "on",
        ])
      },
      .sensors: Recipe(
        id: "topic prefix[/reading/N]", example: "shellies/shelly1-A1B2C3/ext_temperature/0"
      ) {
        if let sleeper = shelly1Sleeper($0) { return sleeper }
        guard $0.levels.count > 2, Int($0.levels.last ?? "") != nil else {
          return shelly1Reports(prefix: $0.id, topic: "\($0.id)/input/0")
        }
        return shelly1Reports(prefix: $0.dropping(2), topic: $0.id)
          .adding(["map": ["999": "unknown"]])
      },
      .switches: Recipe(id: "topic prefix[/relay/N]", example: "shellies/shelly1-A1B2C3") {
        let (prefix, number) = shelly1Relay($0)
        let relay = "\(prefix)/relay/\(number)"
        return shelly1Reports(prefix: prefix, topic: relay).adding([
          "value_template": "{{ 'off' if value == 'overpower' else value }}",
          "command_topic": "\(relay)/command",
        ])
      },
    ])

  private static func shelly1Relay(_ address: Address) -> (prefix: String, relay: String) {
    let levels = address.levels
    guard levels.dropLast().last == "relay", let relay = levels.last else {
      return (address.id, "0")
    }
    return (address.dropping(2), relay)
  }

  /// A sensor on a battery reports under `sensor`, and then sleeps. Meanwhile it cannot be asked,
  /// and its last will says that it is offline.
  private static func shelly1Sleeper(_ address: Address) -> JSONValue? {
    let isContact = address.levels.last?.hasPrefix("shellydw") == true
    guard isContact || address.levels.dropLast().last == "sensor" else { return nil }
    let topic = address.id + (isContact ? "/sensor/state" : "")
    let words: JSONValue = ["map": ["open": "open", "close": "closed"]]
    return (topic.hasSuffix("/state") ? words : [:]).adding(["state_topic": .string(topic)])
  }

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
        id: "topic prefix[/switch:N]", example: "shellyplus1-a8032ab12345",
        inputs: ["true", "false"],
        setUp: "Set its input to Switch and its relay to Detached.", placesPath: true
      ) {
        let (id, relay) = shelly2Relay($0)
        let device = Address(id: id, path: $0.path ?? (relay == 0 ? nil : "input:\(relay).state"))
        let pulse: JSONValue = ["id": JSONValue(relay), "on": true, "toggle_after": 1]
        return shelly2Reports(device).adding([
          "command_topic": "\(id)/rpc", "payload_toggle": shellyCall(device, "Switch.Set", pulse),
        ])
      },
      .sensors: Recipe(id: "topic prefix", example: "shellyplus1-a8032ab12345", placesPath: true) {
        shelly2Reports($0)
      },
      .switches: Recipe(
        id: "topic prefix[/switch:N]", example: "shellyplus1-a8032ab12345", keys: shelly2Switch),
    ])

  private static func shelly2Relay(_ address: Address) -> (id: String, relay: Int) {
    let named = address.levels.dropFirst().last?.after(prefix: "switch:").flatMap { Int($0) }
    return (named == nil ? address.id : address.dropping(1), named ?? 0)
  }

  /// Each relay has a reply topic of its own, since a reply does not name its component.
  private static func shelly2Switch(_ address: Address) -> JSONValue {
    let (id, number) = shelly2Relay(address)
    let caller = Address(id: "\(id)/switch:\(number)", path: nil)
    return [
      "state_topic": [
        "\(id)/events/rpc", "garagectl/\(caller.id)/rpc", "\(id)/status/switch:\(number)",
      ],
      "json_path": ["params.switch:\(number).output", "result.output", "output"],
      "state_on": "true", "state_off": "false", "command_topic": "\(id)/rpc",
      "payload_on": shellyCall(caller, "Switch.Set", ["id": JSONValue(number), "on": true]),
      "payload_off": shellyCall(caller, "Switch.Set", ["id": JSONValue(number), "on": false]),
      "request_topic": "\(id)/rpc",
      "request_payload": shellyCall(caller, "Switch.GetStatus", ["id": JSONValue(number)]),
      "availability": [availability("\(id)/online", "true", "false")],
    ]
  }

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
    // A component's own status topic has what follows its name in the path.
    let parts = path.split(separator: ".", maxSplits: 1)
    let own = parts.count == 2 && !["id", "src", "dst"].contains(parts[1]) ? [parts] : []
    return shared.adding([
      "state_topic": .array(
        ["\(id)/events/rpc", "garagectl/\(id)/rpc"] + own.map { "\(id)/status/\($0[0])" }),
      "json_path": .array(["params.\(path)", "result.\(path)"] + own.map { "\($0[1])" }),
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
