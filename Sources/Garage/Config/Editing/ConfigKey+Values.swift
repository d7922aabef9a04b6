import GarageKeys
import JSON
import TextKit

/// Between what is typed or shown, and what the file holds.
extension ConfigKey {
  /// `state_topic` is `--state-topic`, and the `uid` of a `contact` is `--contact-uid`. A relay's
  /// keys need no prefix.
  package static func flag(for path: [String]) -> String {
    let words = path.count > 1 && path[0] == "relay" ? path.dropFirst() : path[...]
    return "--" + String(words.joined(separator: "-").map { $0 == "_" ? "-" : $0 })
  }

  /// The value that the words of a flag stand for. The reader has the last word on it.
  package func value(typed texts: [String]) -> JSONValue {
    if case .words = shape {
      let maps = texts.map(shape.value)
      return maps.first { $0.members == nil } ?? .object(maps.flatMap { $0.members ?? [] })
    }
    let values = texts.map(shape.value)
    return values.count == 1 ? values[0] : .array(values)
  }

  /// `value` without its secrets. Unknown keys go too, as one may be a mistyped `password`.
  package func masking(_ value: JSONValue) -> JSONValue {
    switch (shape, value) {
    case (.secret, _): return "(hidden)"
    case (.arguments, _):
      let words = value.arguments ?? []
      return .string((words.first ?? "") + (words.count > 1 ? " …" : ""))
    case (.object(let keys), .object): return Self.masking(value, keys: keys)
    case (.object, .array(let items)): return .array(items.map(masking))
    default: return value
    }
  }

  package static func masking(_ object: JSONValue, keys: [ConfigKey]) -> JSONValue {
    .object(
      (object.members ?? []).compactMap { member in
        keys.first { $0.name == member.key }.map { JSONMember($0.name, $0.masking(member.value)) }
      })
  }
}

extension ConfigKey.Shape {
  fileprivate func value(_ text: String) -> JSONValue {
    let json = try? JSONValue(parsing: Array(text.utf8))
    switch self {
    case .duration, .number, .integer:
      if let json, json.double != nil { return json }
    case .durationOrFalse:
      if let json, json.double != nil { return json }
      if Bool(setting: text) == false { return .bool(false) }
    case .flag:
      if let truth = Bool(setting: text) { return .bool(truth) }
    case .object:
      if let json { return json }
    case .arguments:
      if let json, json.array != nil { return json }
      if let words = JSONValue.string(text).arguments { return .array(words.map(JSONValue.string)) }
    case .words:
      if let json, json.members != nil { return json }
      if let sign = text.lastIndex(of: "=") {
        return [String(text[..<sign]): .string(String(text[sign...].dropFirst()))]
      }
    default: break
    }
    return .string(text)
  }
}
