import JSON

// Gateways to other radios, and conventions.
extension Preset {
  static let zigbee2MQTT = Preset(
    name: "zigbee2mqtt", title: "Zigbee2MQTT", whenSilent: zigbeeSilence,
    recipes: [
      .doors: zigbeeOpener(
        key: "trigger",
        note: #"For one that takes a press, use --payload-toggle '{"trigger":true}'. The TS0603 "#
          + #"takes "state" and not "trigger": use the preset zigbee2mqtt-ts0603."#),
      .sensors: Recipe(
        id: "friendly name", example: "side_door",
        setUp: "Set `retain: true` for this device in Zigbee2MQTT, or it has no value until it "
          + "next reports.", placesPath: true
      ) {
        guard $0.path?.hasSuffix("contact") ?? true else { return zigbeeReports($0) }
        return zigbeeReports($0).adding(["map": ["true": "closed", "false": "open"]])
      },
      .switches: Recipe(id: "friendly name", example: "porch_light", placesPath: true) {
        let key = $0.path ?? "state"
        func message(_ word: JSONValue) -> JSONValue {
          .string(JSONValue.object([JSONMember(key, word)]).compact)
        }
        return zigbeeReports($0, keys: [key]).adding([
          "state_on": "ON", "state_off": "OFF", "command_topic": "zigbee2mqtt/\($0.id)/set",
          "payload_on": message("ON"), "payload_off": message("OFF"),
          "request_topic": "zigbee2mqtt/\($0.id)/get", "request_payload": message(""),
        ])
      },
    ])

  static let zigbeeTS0603 = Preset(
    name: "zigbee2mqtt-ts0603", title: "Tuya TS0603, through Zigbee2MQTT",
    whenSilent: zigbeeSilence,
    recipes: [
      .doors: zigbeeOpener(
        key: "state",
        note: "If it works the other way round, give --payload-open and --payload-close.")
    ])

  private static let zigbeeSilence =
    "Zigbee2MQTT retains nothing by default: set `retain: true` for this device there"

  private static func zigbeeOpener(key: String, note: String) -> Recipe {
    let (open, close) = (#"{"\#(key)":true}"#, #"{"\#(key)":false}"#)
    return Recipe(
      id: "friendly name", example: "garage_door",
      setUp: "Set `retain: true` for this device in Zigbee2MQTT, or its state is unknown until it "
        + "next reports. Openers differ: this sends \(open) to open and false to close. \(note)",
      placesPath: true
    ) {
      zigbeeReports($0).adding([
        "state_closed": true, "state_open": false, "command_topic": "zigbee2mqtt/\($0.id)/set",
        "payload_open": .string(open), "payload_close": .string(close),
      ])
    }
  }

  /// With `output: attribute`, each key has a topic of its own. Availability is a bare word in
  /// Zigbee2MQTT 1, and JSON in 2.
  private static func zigbeeReports(
    _ address: Address, keys usual: [String] = ["garage_door_contact", "contact"]
  ) -> JSONValue {
    let (base, keys) = ("zigbee2mqtt/\(address.id)", address.path.map { [$0] } ?? usual)
    let attributes = keys.filter { key in
      !address.hasOwnReader && key.allSatisfy { $0.isLetter || $0.isNumber || $0 == "_" }
    }
    return [
      "state_topic": .array([.string(base)] + attributes.map { "\(base)/\($0)" }),
      "json_path": .array(keys.map(JSONValue.string) + (attributes.isEmpty ? [] : ["$"])),
      "availability": .array(
        ["zigbee2mqtt/bridge/state", "\(base)/availability"].map {
          ["topic": .string($0), "json_path": ["state", "$"]]
        }),
    ]
  }

  // There is no stop: the driver takes every target but 0 as "open".
  static let zWaveJS = Preset(
    name: "zwave-js", title: "Z-Wave JS UI",
    whenSilent: "turn Retain on in the gateway; with named topics, end the id in /barrier_operator",
    recipes: [
      .doors: Recipe(id: "node topic[/barrier_operator]", example: "zwave/Garage", levels: 2) {
        let isNamed = $0.levels.last == "barrier_operator"
        let barrier = $0.id + (isNamed ? "/endpoint_0" : "/102/0")
        return [
          "state_topic": "\(barrier)/currentState",
          // JSON leaves out a value that the driver does not know, which must not go unnoticed.
          "value_template": "{{ value_json.get('value') if value_json is mapping else value }}",
          "state_closed": 0, "state_closing": 252, "state_stopped": 253, "state_opening": 254,
          "state_open": 255, "command_topic": "\(barrier)/targetState/set",
          "payload_open": 255, "payload_close": 0, "directional": true,
          "availability": zWaveAvailability(node: isNamed ? $0.dropping(1) : $0.id),
        ]
      },
      .sensors: Recipe(
        id: "node topic/class/endpoint/property", example: "zwave/Garage/49/0/Air_temperature",
        levels: 5
      ) {
        [
          "state_topic": .string($0.id), "json_path": ["value", "$"],
          "availability": zWaveAvailability(node: $0.dropping(3)),
        ]
      },
    ])

  /// A payload is the bare value or JSON with `value`, depending on the gateway's settings.
  private static func zWaveAvailability(node: String) -> JSONValue {
    let prefix = node.prefix { $0 != "/" }
    let parts = [node, "\(prefix)/_CLIENTS/ZWAVE_GATEWAY-zwave-js-ui", "\(prefix)/driver"]
    return .array(
      parts.map { availability("\($0)/status", path: ["value", "$"], "true", "false") })
  }

  static let homie = Preset(
    name: "homie", title: "Homie 4 and 5",
    recipes: [
      .doors: Recipe(id: "device/node/property", example: "garage/door/state", levels: 3) {
        homieReports($0, in: .doors).adding([
          "command_topic": "\(homieTopic($0))/set", "payload_open": "open",
          "payload_close": "closed",
        ])
      },
      .sensors: Recipe(id: "device/node/property", example: "garage/air/temperature", levels: 3) {
        homieReports($0, in: .sensors)
      },
    ])

  /// An id with more than three levels brings its own base topic, such as `homie/5`.
  private static func homieTopic(_ address: Address) -> String {
    address.levels.count > 3 ? address.id : "homie/\(address.id)"
  }

  static func homieReports(_ address: Address, in list: ConfigList) -> JSONValue {
    let topic = Address(id: homieTopic(address), path: nil)
    return [
      "state_topic": .string(topic.id),
      "availability": [homieAvailability(of: topic.dropping(2), in: list)],
    ]
  }

  /// A sleeping sensor counts as online, since its value holds. A sleeping door does not, since it
  /// would act on a command late, when it wakes.
  static func homieAvailability(of device: String, in list: ConfigList) -> JSONValue {
    let awake = list == .sensors ? ["ready", "alert", "sleeping"] : ["ready", "alert"]
    let tests = awake.map { "'online' if value == '\($0)' else " }.joined()
    return ["topic": "\(device)/$state", "value_template": "{{ \(tests)'offline' }}"]
  }
}
