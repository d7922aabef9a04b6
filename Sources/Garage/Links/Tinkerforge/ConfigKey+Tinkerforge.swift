import GarageKeys
import Tinkerforge

/// A door's keys for Tinkerforge hardware.
extension ConfigKey {
  package static let tinkerforge: [ConfigKey] = [relay, contact]

  private static let relay = ConfigKey(
    "relay",
    .object(
      bricklet(inherits: false) + [
        ConfigKey(
          "pulse_time", .duration, "How long a press lasts, from 0.1 to 5 s", default: "1.5")
      ]), "A Tinkerforge Industrial Quad Relay on its button")

  private static let contact = ConfigKey(
    "contact",
    .object(
      bricklet(inherits: true) + [
        ConfigKey("closed_when", .choice(["high", "low"]), "The input's level at a closed door")
      ]), "A Tinkerforge Industrial Digital In 4 or IO-4 on its reed switch")

  private static func bricklet(inherits: Bool) -> [ConfigKey] {
    let relays = inherits ? "the relay's" : nil
    return [
      ConfigKey("host", .text, "Where brickd runs", default: relays),
      ConfigKey("port", .integer(1...65535), "brickd's port", default: relays ?? "4223"),
      ConfigKey("uid", .text, "The Bricklet's UID"),
      ConfigKey("channel", .integer(Bricklet.channels), "The channel that is wired", default: "0"),
      ConfigKey("secret", .secret, "brickd's secret, if it has one", default: relays),
    ]
  }
}
