import JSON

extension Preset {
  /// Every preset, in the order that `presets` shows.
  package static let all: [Preset] = [
    .ratgdo, .esphome, .openGarage, .garHAge, .garadget, .tasmota, .shelly1, .shelly2,
    .zigbee2MQTT, .zigbeeTS0603, .zWaveJS, .homie, .adaBox, .adafruit,
  ]

  /// One item of an `availability` list.
  static func availability(_ topic: String, path: JSONValue? = nil, _ up: String, _ down: String)
    -> JSONValue
  {
    var item: JSONValue = [
      "topic": .string(topic), "payload_available": .string(up),
      "payload_not_available": .string(down),
    ]
    item["json_path"] = path
    return item
  }
}

extension JSONValue {
  /// This object with the members of `other` laid over it.
  func adding(_ other: JSONValue) -> JSONValue {
    (other.members ?? []).reduce(into: self) { $0[$1.key] = $1.value }
  }
}
