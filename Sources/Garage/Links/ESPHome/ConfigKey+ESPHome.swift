import GarageKeys

extension ConfigKey {
  package static let esphomeDoor: ConfigKey = ConfigKey(
    "esphome",
    .object(
      place + [
        ConfigKey("entity", .text, "The name of its cover or contact", default: "its only cover"),
        ConfigKey("stop", .flag, "Its stop can never start the door", default: "false"),
        ConfigKey(
          "obstruction", .text, "The binary sensor that reports an obstacle",
          default: "any with obstruct in its name"),
      ]), "A cover or contact of an ESPHome device, in place of the topics")

  /// For a sensor, a switch or a button.
  package static let esphome: ConfigKey = ConfigKey(
    "esphome", .object(place + [ConfigKey("entity", .text, "The entity's name")]),
    "An entity of an ESPHome device, in place of the topics")

  private static let place = [
    ConfigKey("host", .text, "The ESPHome device's name or address"),
    ConfigKey("port", .integer(1...65535), "The port of its API", default: "6053"),
    ConfigKey(
      "key", .secret, "Its encryption key, if it has one",
      default: "that of another entry on the device"),
  ]
}
