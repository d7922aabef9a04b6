import JSON

// Controllers that were made for garage doors.
extension Preset {
  // There is no request topic: ratgdo's `query` resets its state to unknown, and in that state it
  // presses the button for any command.
  static let ratgdo = Preset(
    name: "ratgdo", title: "ratgdo, MQTT firmware",
    whenSilent: "the id is ratgdo's topic prefix and device name, joined with nothing between",
    recipes: [
      .doors: Recipe(id: "base topic", example: "home/Garage") {
        [
          "state_topic": "\($0.id)/status/door", "command_topic": "\($0.id)/command/door",
          "payload_open": "open", "payload_close": "close", "payload_stop": "stop",
          "state_opening": "opening", "state_unknown": "syncing",
          "availability_topic": "\($0.id)/status/availability",
          "obstruction_topic": "\($0.id)/status/obstruction",
          "payload_obstructed": "obstructed", "payload_clear": "clear",
        ]
      }
    ])

  static let esphome = Preset(
    name: "esphome", title: "ESPHome",
    whenSilent: "ESPHome speaks MQTT only if its YAML has an mqtt: section",
    recipes: [
      .doors: Recipe(id: "node/object_id", example: "garage/door", levels: 2) {
        let (node, entity) = esphomeTopics($0, component: "cover")
        return [
          "state_topic": "\(entity)/state", "value_template": esphomeCover,
          "position_topic": "\(entity)/position/state",
          "command_topic": "\(entity)/command", "payload_stop": "STOP",
          "availability_topic": "\(node)/status",
        ]
      },
      .sensors: Recipe(id: "node/[binary_sensor/]object_id", example: "garage/uptime", levels: 2) {
        let (node, entity) = esphomeTopics($0, component: "sensor")
        return ["state_topic": "\(entity)/state", "availability_topic": "\(node)/status"]
      },
    ])

  /// With `mqtt_json_state_payload`, the position comes with the state and has no topic of its own.
  private static let esphomeCover: JSONValue = """
    {{ value if value_json is not mapping else 'stopped' if value_json.position is number \
    and value_json.state == 'open' and 0 < value_json.position < 100 else value_json.state }}
    """

  /// The id may name the component itself, as in `garage/binary_sensor/motion`.
  private static func esphomeTopics(_ address: Address, component: String) -> (String, String) {
    let levels = address.levels
    let components = ["cover", "sensor", "binary_sensor", "text_sensor"]
    if levels.count > 2, components.contains(levels[levels.count - 2]) {
      return (address.dropping(2), address.id)
    }
    return (address.dropping(1), "\(address.dropping(1))/\(component)/\(levels[levels.count - 1])")
  }

  // OUT/STATE lags a change by up to 15 s. OUT/JSON does not, but the firmware drops it when it is
  // longer than 256 bytes. The travel includes the 5 s alarm.
  static let openGarage = Preset(
    name: "opengarage", title: "OpenGarage",
    whenSilent: "OpenGarage reports every 15 s, under its MQTT topic or else its device name",
    recipes: [
      .doors: Recipe(
        id: "base topic", example: "opengarage",
        setUp: "It retains no state, so a command may wait 15 s for a report. Without Security+, "
          + "its sensor on the ceiling only assumes closed: accept that with --assume-closed, or "
          + "give --sensor-at bottom for a side mount or a switch at the bottom."
      ) {
        openGarageReports($0).adding([
          "state_topic": $0.hasOwnReader
            ? "\($0.id)/OUT/JSON" : ["\($0.id)/OUT/JSON", "\($0.id)/OUT/STATE"],
          "json_path": ["door", "$"], "state_closed": [0, "CLOSED"], "state_open": [1, "OPEN"],
          "state_stopped": [2, "STOPPED"],
          "state_closing": 3, "state_opening": 4, "state_unknown": 5,
          "command_topic": "\($0.id)/IN/STATE", "payload_open": "open", "payload_close": "close",
          "obstruction_topic": "\($0.id)/OUT/JSON", "obstruction_path": "obstruct",
          "payload_obstructed": 1, "payload_clear": 0, "travel_time": 30,
        ])
      },
      .sensors: Recipe(id: "base topic", example: "opengarage") {
        guard $0.path ?? "vehicle" == "vehicle" else { return openGarageReports($0) }
        return openGarageReports($0).adding([
          "json_path": "vehicle",
          "map": ["0": "absent", "1": "present", "2": "unknown", "3": "unknown"],
        ])
      },
    ])

  private static func openGarageReports(_ address: Address) -> JSONValue {
    [
      "state_topic": "\(address.id)/OUT/JSON", "report_interval": 15,
      "availability_topic": "\(address.id)/OUT/STATUS",
    ]
  }

  // OPEN and CLOSE close the same relay, whatever the door's state.
  static let garHAge = Preset(
    name: "garhage", title: "GarHAge",
    recipes: [
      .doors: Recipe(id: "door number", example: "1") {
        [
          "state_topic": "garage/door/\($0.id)/status",
          "command_topic": "garage/door/\($0.id)/action",
          "request_topic": "garage/door/\($0.id)/action", "request_payload": "STATE",
          "availability_topic": "GarHAge/availability",
        ]
      }
    ])

  // Garadget counts clicks from a state that it partly guesses, so it is not directional. Its laser
  // sees the door only at the bottom, and `open` comes by a timer.
  static let garadget = Preset(
    name: "garadget", title: "Garadget",
    whenSilent: "MQTT is off until it is turned on in Garadget's settings",
    recipes: [
      .doors: Recipe(id: "device name", example: "Garage") {
        garadgetReports($0).adding([
          "json_path": ["status", "$"], "state_unknown": "initialized", "sensor_at": "bottom",
          "command_topic": "garadget/\($0.id)/command",
          "payload_open": "open", "payload_close": "close", "payload_stop": "stop",
        ])
      },
      .sensors: Recipe(id: "device name", example: "Garage") {
        garadgetReports($0).adding(["json_path": "bright"])
      },
    ])

  private static func garadgetReports(_ address: Address) -> JSONValue {
    [
      "state_topic": "garadget/\(address.id)/status",
      "availability": [availability("garadget/\(address.id)/LWT", "Online", "Offline")],
    ]
  }
}
