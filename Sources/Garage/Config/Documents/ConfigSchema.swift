import GarageKeys
import JSON

/// The config's tables as a JSON Schema, for editors.
package enum ConfigSchema {
  package static var json: JSONValue {
    let sections = ConfigSection.all.map {
      ConfigKey($0.name, .object($0.keys), isList: $0.isList, $0.help)
    }
    let head = [
      JSONMember("$schema", "http://json-schema.org/draft-07/schema#"),
      JSONMember("title", "garagectl config"),
    ]
    var root = schema(of: .object(ConfigKey.topLevel + sections))
    for section in ConfigSection.all where section.isSwitch {
      root["properties"]?[section.name]?["type"] = ["object", "boolean", "null"]
    }
    return .object(head + (root.members ?? []))
  }

  private static func schema(of key: ConfigKey) -> JSONValue {
    let one = schema(of: key.shape)
    var result = one
    if key.isList {
      // The reader takes one object for a list too, but an editor should not suggest it.
      let list: JSONValue = ["type": ["array", "null"], "items": one]
      result = one["properties"] == nil ? ["anyOf": [one, list]] : list
    }
    result["description"] = .string(key.help + (key.fallback.map { " (default: \($0))" } ?? ""))
    return result
  }

  /// A null switches off what a preset fills in, so every key takes one.
  private static func schema(of shape: ConfigKey.Shape) -> JSONValue {
    let scalar: JSONValue = ["type": ["string", "number", "boolean", "null"]]
    switch shape {
    case .payload: return scalar
    case .text, .secret: return ["type": ["string", "number", "null"]]
    case .filter: return ["type": ["string", "null"], "minLength": 1]
    case .topic: return ["type": ["string", "null"], "pattern": "^[^+#]+$"]
    case .duration:
      let pattern = #"^ *([0-9.]+|([0-9.]+ *(ms|s|sec|m|min|h|d) *)+)$"#
      return ["type": ["number", "string", "null"], "minimum": 0, "pattern": .string(pattern)]
    case .durationOrFalse:
      return ["anyOf": [schema(of: ConfigKey.Shape.duration), ["enum": [false]]]]
    case .number: return ["type": ["number", "null"]]
    case .integer(let range):
      return [
        "type": ["integer", "null"], "minimum": JSONValue(range.lowerBound),
        "maximum": JSONValue(range.upperBound),
      ]
    case .flag: return ["type": ["boolean", "null"]]
    case .choice(let words): return ["enum": .array(words.map(JSONValue.string) + [.null])]
    case .words: return ["type": ["object", "null"], "additionalProperties": scalar]
    case .arguments: return ["type": ["array", "string", "null"], "items": scalar]
    case .object(let keys):
      return [
        "type": ["object", "null"],
        "properties": .object(keys.map { JSONMember($0.name, schema(of: $0)) }),
        "patternProperties": ["^(comment$|_|//|#)": true], "additionalProperties": false,
      ]
    default: return ["type": ["string", "null"]]
    }
  }
}
