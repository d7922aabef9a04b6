import JSON

// Gateways to other radios, and conventions.
extension Preset {
  static let zigbee2MQTT = Preset(
    name: "zigbee2mqtt", title: "Zigbee2MQTT",
    whenSilent: "Zigbee2MQTT retains nothing by default: set `retain: true` for this device there",
    recipes: [
      .doors: Recipe(
        id: "friendly name", example: "garage_door",
        setUp: "Set `retain: true` for this device in Zigbee2MQTT, or its state is unknown until "
          + #"it next reports. Openers differ: this sends {"trigger":true} to open and false to "#
          + #"close. For one that takes a press, use --payload-toggle '{"trigger":true}'."#
      ) {
        zigbeeReports($0).adding([
          "json_path": ["garage_door_contact", "contact"], "state_closed": true,
          "state_open": false, "command_topic": "zigbee2mqtt/\($0.id)/set",
          "payload_open": #"{"trigger":true}"#, "payload_close": #"{"trigger":false}"#,
        ])
      },
      .sensors: Recipe(
        id: "friendly name", example: "side_door",
        setUp: "Set `retain: true` for this device in Zigbee2MQTT, or it has no value until it "
          + "next reports."
      ) {
        guard $0.path?.hasSuffix("contact") ?? true else { return zigbeeReports($0) }
        return zigbeeReports($0).adding([
          "json_path": ["garage_door_contact", "contact"],
          "map": ["true": "closed", "false": "open"],
        ])
      },
    ])

  /// Availability is a bare word in Zigbee2MQTT 1 and JSON in 2, so the template reads both.
  private static func zigbeeReports(_ address: Address) -> JSONValue {
    let topics = ["zigbee2mqtt/bridge/state", "zigbee2mqtt/\(address.id)/availability"]
    let template: JSONValue =
      "{{ value if value == 'online' else value if value == 'offline' else value_json.state }}"
    return [
      "state_topic": "zigbee2mqtt/\(address.id)",
      "availability": .array(topics.map { ["topic": .string($0), "value_template": template] }),
    ]
  }

  // There is no stop: the driver takes every target but 0 as "open".
  static let zWaveJS = Preset(
    name: "zwave-js", title: "Z-Wave JS UI",
    whenSilent: "the gateway's topic type must be ValueID, with Retain on",
    recipes: [
      .doors: Recipe(id: "node topic", example: "zwave/Garage", levels: 2) {
        zWaveReports(node: $0.id, topic: "\($0.id)/102/0/currentState").adding([
          "state_closed": 0, "state_closing": 252, "state_stopped": 253, "state_opening": 254,
          "state_open": 255, "command_topic": "\($0.id)/102/0/targetState/set",
          "payload_open": 255, "payload_close": 0, "directional": true,
        ])
      },
      .sensors: Recipe(
        id: "node topic/class/endpoint/property", example: "zwave/Garage/49/0/Air_temperature",
        levels: 5
      ) { zWaveReports(node: $0.dropping(3), topic: $0.id) },
    ])

  /// A payload is the bare value or JSON with `value`, depending on the gateway's settings.
  private static func zWaveReports(node: String, topic: String) -> JSONValue {
    let prefix = node.prefix { $0 != "/" }
    return [
      "state_topic": .string(topic), "json_path": ["value", "$"],
      "availability": [
        availability("\(node)/status", path: "value", "true", "false"),
        availability(
          "\(prefix)/_CLIENTS/ZWAVE_GATEWAY-zwave-js-ui/status", path: "value", "true", "false"),
        availability("\(prefix)/driver/status", "true", "false"),
      ],
    ]
  }

  static let homie = Preset(
    name: "homie", title: "Homie 4",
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

  /// An id with more than three levels brings its own base topic.
  private static func homieTopic(_ address: Address) -> String {
    address.levels.count > 3 ? address.id : "homie/\(address.id)"
  }

  /// A sleeping sensor counts as online, since its value holds. A sleeping door does not, since it
  /// would act on a command late, when it wakes.
  static func homieReports(_ address: Address, in list: ConfigList) -> JSONValue {
    let topic = Address(id: homieTopic(address), path: nil)
    let awake = list == .sensors ? ["ready", "alert", "sleeping"] : ["ready", "alert"]
    let tests = awake.map { "'online' if value == '\($0)' else " }.joined()
    return [
      "state_topic": .string(topic.id),
      "availability": [
        ["topic": "\(topic.dropping(2))/$state", "value_template": "{{ \(tests)'offline' }}"]
      ],
    ]
  }
}
