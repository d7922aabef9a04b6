import JSON
import Template
import TextKit

/// One entity of an announcement, with its keys in their long form.
struct Entity {
  /// Every component of a device inherits its lists, so their length multiplies the work.
  private static let longestList = 32

  let topic: String
  let platform: String
  /// The ids in its topic: the node's, if there is one, and its own.
  let ids: [String]
  let keys: [String: JSONValue]

  var deviceClass: String? { keys["device_class"]?.string }

  var isDisabled: Bool { Bool(setting: payload("enabled_by_default") ?? "") == false }

  var title: String {
    let device = Abbreviations.expand(keys["device"])["name"]?.scalarText
    // A null name means that the entity is the device's main feature.
    let own = keys["name"] == .null ? nil : keys["name"]?.scalarText ?? deviceClass ?? ids.last
    let title = Title.joining([device, own])
    return title.isEmpty ? Title.joining(ids) : title
  }

  /// Entities with one of these in common are parts of one device.
  var deviceIdentifiers: [String] {
    let device = Abbreviations.expand(keys["device"])
    let marks = ["identifiers", "connections"].compactMap { device[$0] }
      .flatMap { ($0.array ?? [$0]).prefix(Self.longestList) }.map { $0.scalarText ?? $0.compact }
    return marks.isEmpty ? ids.prefix(1).map { "topic \($0)" } : marks
  }

  func skip(_ reason: String) -> Skipped { Skipped(topic: topic, reason: reason) }

  func topic(_ key: String) throws(Skipped) -> JSONValue? { try resolve(keys[key], as: key) }

  func requiredTopic(_ key: String) throws(Skipped) -> JSONValue {
    guard let topic = try topic(key) else { throw skip("it has no \(key)") }
    return topic
  }

  /// Puts the base topic in place of a `~` at either end.
  private func resolve(_ value: JSONValue?, as key: String) throws(Skipped) -> JSONValue? {
    guard let value, value != .null, value != "" else { return nil }
    guard let text = value.string else { throw skip("its \(key) is not text") }
    guard let base = keys["~"]?.string else { return value }
    if text.hasPrefix("~") { return .string(base + text.dropFirst()) }
    return text.hasSuffix("~") ? .string(text.dropLast() + base) : value
  }

  /// A payload as Home Assistant would spell it. Nil if it is announced as null.
  func payload(_ key: String, default fallback: String? = nil) -> String? {
    keys[key].map(Self.spelling) ?? fallback
  }

  static func spelling(of value: JSONValue) -> String? {
    value.bool.map { $0 ? "True" : "False" } ?? value.scalarText
  }

  /// The template's text, once it is known to be supported.
  func template(_ key: String) throws(Skipped) -> JSONValue? {
    try parse(keys[key], as: key).map { .string($0.text) }
  }

  private func parse(_ value: JSONValue?, as key: String) throws(Skipped) -> Template? {
    guard let text = value?.string, !text.isEmpty else { return nil }
    do {
      return try Template(text)
    } catch {
      throw skip("its \(key) is not supported: \(error)")
    }
  }

  /// What goes on the wire for `value`, after the command template, if there is one.
  func command(_ value: String, through key: String = "command_template") throws(Skipped)
    -> JSONValue
  {
    guard let template = try parse(keys[key], as: key) else { return .string(value) }
    guard let text = try? template.render(value, json: { nil }).get().text, !text.isEmpty else {
      throw skip("its \(key) gives nothing to send")
    }
    return .string(text)
  }

  /// The keys that say whether it is online.
  func availability() throws(Skipped) -> JSONValue {
    let listed = keys["availability"].map { $0.array ?? [$0] } ?? []
    guard listed.count <= Self.longestList else {
      throw skip("it has more than \(Self.longestList) availability topics")
    }
    var items = listed.map(Abbreviations.expand)
    if let topic = keys["availability_topic"] {
      var item = keys
      (item["topic"], item["value_template"]) = (topic, keys["availability_template"])
      items.append(item)
    }
    var sources: [JSONValue] = []
    for item in items {
      guard let topic = try resolve(item["topic"], as: "availability topic") else { continue }
      var source: JSONValue = ["topic": topic]
      source["value_template"] = try parse(item["value_template"], as: "availability template")
        .map { .string($0.text) }
      for key in ["payload_available", "payload_not_available"] {
        source[key] = item[key].flatMap(Self.spelling).map(JSONValue.string)
      }
      sources.append(source)
    }
    guard !sources.isEmpty else { return [:] }
    var result: JSONValue = ["availability": .array(sources)]
    let mode = keys["availability_mode"] ?? "latest"
    // A door is offline as soon as one source says so, whatever it announces.
    if sources.count > 1, mode != "all", platform != "cover" { result["availability_mode"] = mode }
    return result
  }
}
