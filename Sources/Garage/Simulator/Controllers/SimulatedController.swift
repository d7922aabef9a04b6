import TextKit

/// A make of controller that can be simulated. Each is written from what the real one says on the
/// wire, and knows nothing of the preset of the same name.
package struct SimulatedController: Sendable {
  /// A setting of a firmware that changes its payloads.
  package enum Mode: String, CaseIterable, Sendable {
    /// The state alone, with no JSON around it.
    case bare
    case json
    /// Z-Wave JS UI's whole value object.
    case object
    /// A topic for each value: Zigbee2MQTT's attribute output, and a Shelly's status topics.
    case topics
    /// OpenGarage without Security+, which looks for the door from the ceiling.
    case ceiling
  }

  package let name: String
  package let defaultID: String
  /// The value of its input for a closed door, where that depends on the wiring.
  package var closedInput: String?
  package var modes: [Mode] = []
  let firmware: Firmware.Type

  package static let all: [SimulatedController] = [
    .init(name: "ratgdo", defaultID: "simulated/Garage", firmware: Ratgdo.self),
    .init(
      name: "esphome", defaultID: "simulated/door", modes: [.json], firmware: ESPHomeCover.self),
    .init(
      name: "opengarage", defaultID: "simulated", modes: [.bare, .ceiling],
      firmware: OpenGarage.self),
    .init(name: "garhage", defaultID: "9", firmware: GarHAge.self),
    .init(name: "garadget", defaultID: "simulated", modes: [.bare], firmware: Garadget.self),
    .init(name: "tasmota", defaultID: "simulated", closedInput: "ON", firmware: Tasmota.self),
    .init(
      name: "shelly1", defaultID: "shellies/simulated", closedInput: "1", firmware: Shelly1.self),
    .init(
      name: "shelly2", defaultID: "simulated", closedInput: "true", modes: [.topics],
      firmware: ShellyPlus.self),
    .init(
      name: "zigbee2mqtt", defaultID: "simulated", modes: [.topics], firmware: ZigbeeOpener.self),
    .init(name: "zigbee2mqtt-ts0603", defaultID: "simulated", firmware: ZigbeeTS0603.self),
    .init(
      name: "zwave-js", defaultID: "simulated/Garage", modes: [.bare, .object],
      firmware: ZWaveBarrier.self),
    .init(name: "homie", defaultID: "simulated/garage/door", firmware: HomieDoor.self),
  ]

  package func device(id: String, travelTime: Seconds, mode: Mode? = nil) -> any SimulatedDevice {
    firmware.init(id: id, travelTime: travelTime, mode: mode)
  }
}
