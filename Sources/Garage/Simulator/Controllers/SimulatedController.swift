import TextKit

/// A make of controller that can be simulated. Each is written from what the real one says on the
/// wire, and knows nothing of the preset of the same name.
package struct SimulatedController: Sendable {
  package let name: String
  package let defaultID: String
  /// The value of its input for a closed door, where that depends on the wiring.
  package var closedInput: String?
  let firmware: Firmware.Type

  package static let all: [SimulatedController] = [
    .init(name: "ratgdo", defaultID: "simulated/Garage", firmware: Ratgdo.self),
    .init(name: "esphome", defaultID: "simulated/door", firmware: ESPHomeCover.self),
    .init(name: "opengarage", defaultID: "simulated", firmware: OpenGarage.self),
    .init(name: "garhage", defaultID: "9", firmware: GarHAge.self),
    .init(name: "garadget", defaultID: "simulated", firmware: Garadget.self),
    .init(name: "tasmota", defaultID: "simulated", closedInput: "ON", firmware: Tasmota.self),
    .init(
      name: "shelly1", defaultID: "shellies/simulated", closedInput: "1", firmware: Shelly1.self),
    .init(name: "shelly2", defaultID: "simulated", closedInput: "true", firmware: ShellyPlus.self),
    .init(name: "zigbee2mqtt", defaultID: "simulated", firmware: ZigbeeOpener.self),
    .init(name: "zwave-js", defaultID: "simulated/Garage", firmware: ZWaveBarrier.self),
    .init(name: "homie", defaultID: "simulated/garage/door", firmware: HomieDoor.self),
  ]

  package func device(id: String, travelTime: Seconds) -> any SimulatedDevice {
    firmware.init(id: id, travelTime: travelTime)
  }
}
