import JSON

// Adafruit IO keeps each account's feeds below its user name.
extension Preset {
  // The stored value of a reed feed may be days old, so only the heartbeat counts.
  static let adaBox = Preset(
    name: "adabox", title: "AdaBox003 garage monitor",
    whenSilent: "it reports every 10 s while it has power and Wi-Fi, and restarts every 7 minutes",
    needsUsername: true,
    recipes: [
      .doors: Recipe(id: "side", example: "left", choices: ["left", "right"]) {
        [
          "state_topic": "\($0.username)/feeds/\($0.id)-reed", "report_interval": 10,
          "command_topic": "\($0.username)/feeds/\($0.id)-open-close", "payload_toggle": "1",
        ]
      }
    ])

  static let adafruit = Preset(
    name: "adafruit", title: "Adafruit IO feed",
    whenSilent: "the feed must exist and have had a value; use its key, not its name",
    needsUsername: true,
    recipes: [
      .doors: feed(reads: true, writes: false), .sensors: feed(reads: true, writes: false),
      .switches: feed(reads: true, writes: true, ["payload_on": "ON", "payload_off": "OFF"]),
      .sliders: feed(reads: true, writes: true),
      .buttons: feed(reads: false, writes: true, ["payload_press": "1"]),
    ])

  private static func feed(reads: Bool, writes: Bool, _ others: JSONValue = [:]) -> Recipe {
    Recipe(id: "feed key", example: "temperature") {
      let topic = "\($0.username)/feeds/\($0.id)"
      let reading: JSONValue = ["state_topic": .string(topic), "request_topic": "\(topic)/get"]
      return (reads ? reading : [:]).adding(writes ? ["command_topic": .string(topic)] : [:])
        .adding(others)
    }
  }
}
