import JSON
import TextKit

// What garagectl only reads.
extension Entity {
  /// What a binary sensor's "on" and "off" mean, by its class.
  private static let words: [String: (on: String, off: String)] = [
    "door": ("open", "closed"), "garage_door": ("open", "closed"), "window": ("open", "closed"),
    "opening": ("open", "closed"), "lock": ("unlocked", "locked"), "moisture": ("wet", "dry"),
    "motion": ("detected", "clear"), "occupancy": ("detected", "clear"),
    "smoke": ("detected", "clear"), "gas": ("detected", "clear"),
    "carbon_monoxide": ("detected", "clear"), "battery": ("low", "normal"),
    "problem": ("problem", "ok"), "connectivity": ("connected", "disconnected"),
  ]

  func sensor() throws(Skipped) -> JSONValue {
    _ = try requiredTopic("state_topic")
    var result = try state()
    // A sensor with an off_delay never publishes "off", so its "on" has to expire.
    let limits = ["expire_after", "off_delay"].compactMap { Double(decimal: payload($0) ?? "") }
    result["expire_after"] = limits.filter { $0 > 0 }.min().map { JSONValue($0) }
    return result
  }

  func binarySensor() throws(Skipped) -> JSONValue {
    let words =
      isObstructionSensor ? ("obstructed", "clear") : Self.words[deviceClass ?? ""] ?? ("on", "off")
    return try sensor(saying: [("payload_on", "ON", words.0), ("payload_off", "OFF", words.1)])
  }

  func lock() throws(Skipped) -> JSONValue {
    let states = ["locked", "unlocked", "locking", "unlocking", "open", "opening", "jammed"]
    return try sensor(
      saying: [("payload_reset", "None", "unknown")]
        + states.map { ("state_\($0)", $0.uppercased(), $0) })
  }

  /// Any other payload is the name of a place.
  func tracker() throws(Skipped) -> JSONValue {
    try sensor(saying: [
      ("payload_reset", "None", "unknown"), ("payload_home", "home", "home"),
      ("payload_not_home", "not_home", "away"),
    ])
  }

  /// A sensor that shows a word for the payload which each key announces.
  private func sensor(saying words: [(key: String, fallback: String, word: String)])
    throws(Skipped) -> JSONValue
  {
    var map: JSONValue = [:]
    // What is announced wins over a default that is spelt the same.
    for entry in words { map[payload(entry.key) ?? entry.fallback] = .string(entry.word) }
    for entry in words { if let text = payload(entry.key) { map[text] = .string(entry.word) } }
    if map["None"] == "unknown" { map["None"] = nil }
    return try sensor().adding(["map": map])
  }
}
