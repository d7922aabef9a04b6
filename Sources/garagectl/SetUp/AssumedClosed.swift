import GarageCore
import JSON
import Platform

/// Puts `assume_closed` to the owner of a new door that cannot measure `closed`.
enum AssumedClosed {
  static let key = "assume_closed"

  /// Whether the entry is such a door, and nobody has accepted that. Discovery sets the key to false.
  static func isOpenQuestion(for entry: JSONValue) -> Bool {
    let has = { (keys: [String]) in keys.contains { entry[$0] != nil } }
    let isAtTop = has(["open_sensor", "top_sensor"]) && !has(["closed_sensor", "sensor"])
    return entry[key].map { $0 == false }
      ?? (isAtTop || ["top", "none"].contains(entry["sensor_at"]?.string))
  }

  static func question(about name: String) -> String {
    "No sensor measures that \(name) is closed, so it may then stand half way."
      + " Take it for closed all the same (\(key))?"
  }

  static func note(about name: String) -> String {
    "\(name) will read \(StateWord.assumedClosed): \(DeviceStatus.assumption)."
  }
}
