import JSON
import TextKit

// What garagectl only reads.
extension Entity {
  func sensor() throws(Skipped) -> JSONValue {
    _ = try requiredTopic("state_topic")
    var result = try state()
    result["expire_after"] = seconds("expire_after")
    return result
  }

  func binarySensor() throws(Skipped) -> JSONValue {
    let (on, off) = (payload("payload_on") ?? "ON", payload("payload_off") ?? "OFF")
    var result = try sensor().adding(["payload_on": .string(on), "payload_off": .string(off)])
    result["off_delay"] = seconds("off_delay")
    result["map"] = DeviceClass.words(
      of: isObstructionSensor ? DeviceClass.obstruction : deviceClass ?? "", on: on, off: off)
    return result
  }

  /// Its state is the `event_type` of the JSON that it sends, or that its template makes.
  func event() throws(Skipped) -> JSONValue {
    var result = try sensor().adding(["event": true])
    guard let template = result["value_template"]?.string else {
      return result.adding(["json_path": "event_type"])
    }
    guard let type = (try? JSONValue(parsing: Array(template.utf8)))?["event_type"]?.string else {
      throw skip(#"its value_template is not of the form {"event_type": "{{ … }}"}"#)
    }
    result["value_template"] = .string(type)
    return result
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

  private func seconds(_ key: String) -> JSONValue? {
    Double(decimal: payload(key) ?? "").flatMap { $0 > 0 ? JSONValue($0) : nil }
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
