import GarageKeys
import GarageLinks

/// The keys of each kind of device. They are Home Assistant's wherever it has one.
extension ConfigKey {
  static let anyDevice: [ConfigKey] = [
    ConfigKey("name", .text, "What commands call it; unique, ignoring case"),
    ConfigKey("title", .text, "What the dashboard calls it", default: "the name"),
    ConfigKey("icon", .text, "A character or emoji for its tile"),
    ConfigKey("columns", .integer(1...2), "Its tile's width", default: "2 for a door, else 1"),
    ConfigKey("hidden", .flag, "Leave it out of watch, unless it is named", default: "false"),
    ConfigKey("preset", .text, "A known controller, which fills in defaults"),
    ConfigKey("id", .text, "What the preset needs to find the device"),
    ConfigKey("state_topic", .topic, isList: true, "Where it reports its state"),
    ConfigKey("json_path", .jsonPath, isList: true, "Where the state is in a JSON payload"),
    ConfigKey("value_template", .template, "A Home Assistant template that picks the state out"),
    ConfigKey("availability_topic", .topic, "Where it says whether it is online"),
    payloadAvailable, payloadNotAvailable,
    ConfigKey(
      "availability", .object(availability), isList: true,
      "Several availability topics; it is offline when any says so"),
    ConfigKey(
      "availability_mode", .choice(["all", "any", "latest"]),
      "Which of them must say online; for a door, always all", default: "all"),
    ConfigKey("request_topic", .topic, "Where to ask it for its state"),
    ConfigKey("request_payload", .payload, "What to ask it with", default: "empty"),
    ConfigKey("report_interval", .duration, "How often it reports by itself"),
    ConfigKey(
      "expire_after", .duration, "The silence after which its state is unknown",
      default: "three report intervals"),
  ]

  static let door: [ConfigKey] =
    anyDevice + [
      ConfigKey("command_topic", .topic, "Where it takes commands"),
      ConfigKey("open_command_topic", .topic, "Where it takes open", default: "command_topic"),
      ConfigKey("close_command_topic", .topic, "Where it takes close", default: "command_topic"),
      ConfigKey(
        "stop_command_topic", .topic, "Where it takes stop, by default as STOP",
        default: "command_topic"),
      ConfigKey("payload_open", .payload, "What opens it", default: "OPEN"),
      ConfigKey("payload_close", .payload, "What closes it", default: "CLOSE"),
      ConfigKey("payload_toggle", .payload, "One press of its button, for open, close and trigger"),
      ConfigKey("payload_stop", .payload, "What stops it, if it has a real stop command"),
      ConfigKey("payload_release", .payload, "What lets go a relay that stays on after a press"),
      ConfigKey(
        "pulse_time", .duration, "The time from a press to its release",
        default: "0.5; 1.5 for a relay"),
      stateWord("open"), stateWord("closed"), stateWord("opening"), stateWord("closing"),
      stateWord("stopped"), stateWord("unknown"),
      ConfigKey(
        "closed_sensor", .object(endSwitch), "A switch at the bottom, in place of state_topic"),
      ConfigKey("open_sensor", .object(endSwitch), "A switch at the top, in place of state_topic"),
      ConfigKey("sensor", .text, "A sensor of this config that tells whether it is closed"),
      ConfigKey("top_sensor", .text, "A sensor of this config that is on or closed at the top"),
      ConfigKey("button", .text, "A button or switch of this config that presses it"),
      ConfigKey(
        "sensor_at", .choice(["bottom", "top", "none"]),
        "Where the one sensor behind its states is",
        default: "as its controller shows"),
      ConfigKey("position_topic", .topic, "Where it reports how far open it is"),
      ConfigKey("position_template", .template, "A template that picks the position out"),
      ConfigKey("position_open", .number, "Its position at the top", default: "100"),
      ConfigKey("position_closed", .number, "Its position at the bottom", default: "0"),
      ConfigKey("set_position_topic", .topic, "Where it takes a position to go to"),
      ConfigKey(
        "directional", .flag, "Its close command can never open it, and the reverse",
        default: "false"),
      ConfigKey(
        "assume_closed", .flag, "Take it for closed although no sensor measures that",
        default: "false"),
      ConfigKey("travel_time", .duration, "The longest that it takes, end to end", default: "25"),
      ConfigKey("settle_time", .duration, "How long a state must hold to count", default: "2"),
      ConfigKey("obstruction_topic", .topic, "Where it reports an obstacle"),
      ConfigKey("obstruction_path", .jsonPath, "Where that is in a JSON payload"),
      ConfigKey("payload_obstructed", .payload, "What it then says", default: "obstructed"),
      ConfigKey(
        "payload_clear", .payload, "What it says when the doorway is clear",
        default: "the usual opposite of payload_obstructed, or clear"),
      closeWarning,
    ] + tinkerforge + [esphomeDoor]

  static let sensor: [ConfigKey] =
    anyDevice.map { $0.name == sensorTopic.name ? sensorTopic : $0 } + [
      unit, ConfigKey("map", .words, "Words to show in place of payloads"),
      ConfigKey(
        "payload_on", .payload, "What means on; other payloads then change nothing", default: "ON"),
      ConfigKey("payload_off", .payload, "What means off", default: "OFF"),
      ConfigKey("off_delay", .duration, "How long after its last on it is off by itself"),
      ConfigKey("event", .flag, "Each live message is news, even the same again", default: "false"),
      esphome,
    ]

  static let `switch`: [ConfigKey] =
    anyDevice + [
      controlTopic, ConfigKey("payload_on", .payload, "What means on", default: "on"),
      ConfigKey("payload_off", .payload, "What means off", default: "off"),
      ConfigKey("state_on", .payload, "What it reports when on", default: "payload_on"),
      ConfigKey("state_off", .payload, "What it reports when off", default: "payload_off"),
      esphome,
    ]

  static let slider: [ConfigKey] =
    anyDevice + [
      controlTopic, unit, ConfigKey("min", .number, "The lowest value", default: "0"),
      ConfigKey("max", .number, "The highest value", default: "100"),
      ConfigKey("step", .number, "The distance between values", default: "1"),
    ]

  static let button: [ConfigKey] =
    anyDevice + [
      controlTopic, ConfigKey("payload_press", .payload, "What a press sends", default: "PRESS"),
      esphome,
    ]

  static let agent: [ConfigKey] =
    anyDevice.filter { ["name", "title", "icon", "hidden", "columns"].contains($0.name) } + impAgent

  static let scene: [ConfigKey] =
    anyDevice.prefix { $0.name != "preset" } + [
      ConfigKey("steps", .text, isList: true, "Its commands, such as close left or set lamp off"),
      ConfigKey("command_topic", .topic, "In place of steps: where another system starts it"),
      ConfigKey("payload_press", .payload, "What starts it there", default: "PRESS"),
    ]

  static let screen: [ConfigKey] = [
    ConfigKey("name", .text, "What its tab and --screen call it"),
    ConfigKey("tiles", .text, isList: true, "The names of its devices and scenes, in order"),
  ]

  private static let sensorTopic = ConfigKey(
    "state_topic", .filter, isList: true, "Where it reports its state; + and # match several topics"
  )

  private static let endSwitch = [
    ConfigKey("topic", .topic, "Where the switch reports"),
    ConfigKey("payload_on", .payload, "What it says with the door at this end", default: "ON"),
    ConfigKey("payload_off", .payload, "What it says otherwise", default: "OFF"),
    ConfigKey("json_path", .jsonPath, isList: true, "Where that is in a JSON payload"),
    ConfigKey("value_template", .template, "A template that picks it out"),
  ]

  private static let availability = [
    ConfigKey("topic", .topic, "Where it says whether it is online"),
    payloadAvailable, payloadNotAvailable,
    ConfigKey("json_path", .jsonPath, isList: true, "Where that is in a JSON payload"),
    ConfigKey("value_template", .template, "A template that picks it out"),
  ]

  private static let payloadAvailable = ConfigKey(
    "payload_available", .payload, "What means online", default: "online")
  private static let payloadNotAvailable = ConfigKey(
    "payload_not_available", .payload, "What means offline", default: "offline")
  private static let unit = ConfigKey("unit_of_measurement", .text, "The unit to show")
  private static let controlTopic = ConfigKey(
    "command_topic", .topic, "Where it takes commands", default: "the state topic + /set")

  private static func stateWord(_ state: String) -> ConfigKey {
    ConfigKey(
      "state_\(state)", .payload, isList: true, "What it says when \(state)", default: state)
  }
}
