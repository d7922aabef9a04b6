import JSON
import TextKit

/// Some simulated devices, and the lists of a config that fits them.
package struct SimulatedHome {
  package private(set) var devices: [any SimulatedDevice] = []
  package internal(set) var config: JSONValue = [:]
  /// What must be kept alive for as long as the home is.
  var servers: [AnyObject] = []

  package init() {}

  /// One of each kind, on topics below `prefix`.
  package init(prefix: String, travelTime: Seconds) {
    let timing = Self.timing(travelTime)
    add(
      ReportingDoor(id: "\(prefix)/left", travelTime: travelTime), to: "doors",
      ["name": "left", "title": "Left door", "payload_stop": "STOP", "directional": true], timing)
    add(
      ReedDoor(id: "\(prefix)/right", travelTime: travelTime), to: "doors",
      ["name": "right", "title": "Right door", "payload_toggle": "PRESS"], timing)
    add(
      SimulatedSensor.thermometer(topic: "\(prefix)/temperature"), to: "sensors",
      ["name": "temperature", "title": "Temperature", "unit_of_measurement": "°C"])
    add(
      SimulatedSensor.powerMeter(topic: "\(prefix)/power"), to: "sensors",
      ["name": "power", "title": "Power", "icon": "⚡", "columns": 2, "unit_of_measurement": "W"])
    add(
      SimulatedSensor.motionDetector(topic: "\(prefix)/porch"), to: "sensors",
      ["name": "porch", "title": "Porch", "icon": "👣"])
    add(
      SimulatedControl.onOffSwitch(topic: "\(prefix)/light"), to: "switches",
      ["name": "light", "title": "Light"])
    add(
      SimulatedControl.slider(topic: "\(prefix)/fan"), to: "sliders",
      ["name": "fan", "title": "Fan", "icon": "🌀", "step": 5, "unit_of_measurement": "%"])
    add(
      SimulatedControl.button(topic: "\(prefix)/bell"), to: "buttons",
      ["name": "bell", "title": "Bell"])
    list(
      ["name": "arrive", "title": "Arrive", "icon": "🚗", "steps": ["set light on", "open left"]],
      in: "scenes")
    let night: JSONValue = ["close left", "close right", "set light off"]
    list(["name": "night", "title": "Good night", "icon": "🌙", "steps": night], in: "scenes")
  }

  /// Adds a door with a buzzer, and a rule that closes it. Returns its motor.
  package mutating func addForgottenDoor(prefix: String, travelTime: Seconds) -> DoorMotor {
    let door = ReportingDoor(id: "\(prefix)/barn", travelTime: travelTime)
    let buzzer: JSONValue = ["topic": .string("\(prefix)/barn/buzzer"), "payload_off": "OFF"]
    add(
      door, to: "doors",
      ["name": "barn", "title": "Barn", "payload_stop": "STOP", "close_warning": buzzer],
      Self.timing(travelTime))
    list(["name": "forgotten", "when": "barn open for 15s", "do": "close barn"], in: "rules")
    return door.motor
  }

  /// Screens for the dashboard: one with everything, and two with a part.
  package var screens: JSONValue {
    func screen(_ name: String, of sections: [String]) -> JSONValue {
      let entries = sections.flatMap { config[$0]?.array ?? [] }
      return ["name": .string(name), "tiles": .array(entries.compactMap { $0["name"] })]
    }
    let house = ["sensors", "switches", "sliders", "buttons", "agents"]
    return [
      screen("Home", of: ["doors"] + house + ["scenes"]),
      screen("Garage", of: ["doors", "scenes"]),
      screen("House", of: house),
    ]
  }

  /// One door of a known make.
  package init(
    _ controller: SimulatedController, id: String, travelTime: Seconds,
    mode: SimulatedController.Mode?
  ) {
    devices = [controller.device(id: id, travelTime: travelTime, mode: mode)]
    var entry: JSONValue = ["name": "main", "preset": .string(controller.name), "id": .string(id)]
    if let closed = controller.closedInput {
      entry["state_closed"] = .string(closed)
      entry["state_open"] = JSONValue(["ON": "OFF", "1": "0", "true": "false"][closed])
    }
    list(entry, in: "doors")
  }

  /// The keys of a door that takes `travelTime`, with room to spare.
  static func timing(_ travelTime: Seconds) -> JSONValue {
    ["travel_time": JSONValue((travelTime * 1.5 + 2).rounded(.up)), "settle_time": 1]
  }

  /// Adds an entry, made of all `parts`, to one of the config's lists.
  package mutating func list(_ parts: JSONValue..., in section: String) {
    config[section] = .array(
      (config[section]?.array ?? []) + [.object(parts.flatMap { $0.members ?? [] })])
  }

  private mutating func add(
    _ device: any SimulatedDevice, to section: String, _ entry: JSONValue, _ more: JSONValue = [:]
  ) {
    devices.append(device)
    var topics: JSONValue = [:]
    topics["state_topic"] = device.reportTopics.first.map(JSONValue.string)
    topics["command_topic"] = device.commandTopics.first.map(JSONValue.string)
    list(entry, topics, more, in: section)
  }
}
