import JSON
import TextKit

extension Preset {
  /// Keys that exclude each other: setting one removes the preset's defaults for the others.
  private static let conflictingKeys: [String: [String]] = [
    "payload_toggle": ["payload_open", "payload_close"],
    "payload_open": ["payload_toggle"],
    "payload_close": ["payload_toggle"],
    "json_path": ["value_template"],
    "value_template": ["json_path"],
    "availability_topic": ["availability"],
    "availability": ["availability_topic"],
    "closed_sensor": ["state_topic", "json_path", "value_template"],
    "open_sensor": ["state_topic", "json_path", "value_template", "sensor_at"],
    "obstruction_topic": ["obstruction_path"],
    "payload_obstructed": ["payload_clear"],
  ]

  /// The entry with its preset's defaults under its own keys. A null takes a default away.
  package static func expand(_ entry: JSONValue, in list: ConfigList, username: String? = nil)
    throws(PresetError)
    -> JSONValue
  {
    guard let name = entry["preset"]?.scalarText else { return entry }
    let recipe = try recipe(named: name, for: list)
    let path = entry["json_path"]?.string
    var address = Address(id: try recipe.checked(entry["id"]), path: path)
    if let username { address.username = username }
    address.hasOwnReader = ["json_path", "value_template", "state_open", "state_closed"].contains {
      entry[$0] != nil && !($0 == "json_path" && recipe.placesPath && path != nil)
    }
    var expanded = recipe.keys(address)
    let own = (entry.members ?? []).filter {
      !(recipe.placesPath && path != nil && $0.key == "json_path")
    }
    for member in own where member.value != .null {
      for key in conflictingKeys[member.key] ?? [] { expanded[key] = nil }
    }
    for member in own { expanded[member.key] = member.value == .null ? nil : member.value }
    for (known, other) in [("state_closed", "state_open"), ("state_open", "state_closed")] {
      guard expanded[other] == nil, let word = expanded[known]?.scalarText else { continue }
      expanded[other] = recipe.opposite(of: word).map(JSONValue.string)
    }
    return expanded
  }

  package init(named name: String) throws(PresetError) {
    guard let preset = Self.named(name) else {
      let advice =
        name.nearest(in: Self.all.map(\.name)).map { "did you mean \($0)?" }
        ?? "`garagectl presets` lists them"
      throw PresetError(key: "preset", description: "there is no preset \(name.quoted); \(advice)")
    }
    self = preset
  }

  package static func recipe(named name: String, for list: ConfigList) throws(PresetError) -> Recipe
  {
    let preset = try Preset(named: name)
    guard let recipe = preset.recipes[list] else {
      let served = preset.uses.map(\.list.rawValue)
      throw PresetError(
        key: "preset",
        description:
          "\(preset.name) is for \(served.listed(conjunction: "and")), not \(list.rawValue)")
    }
    return recipe
  }
}

extension Preset.Recipe {
  /// The defaults for the example id.
  package var exampleKeys: JSONValue { keys(Preset.Address(id: example, path: nil)) }

  /// The input's other word, if `word` is one of its two.
  package func opposite(of word: String) -> String? {
    let others = inputs.filter { $0.lowercased() != word.lowercased() }
    return others.count == inputs.count ? nil : others.first
  }

  fileprivate func checked(_ value: JSONValue?) throws(PresetError) -> String {
    var text = value?.scalarText ?? ""
    while text.hasSuffix("/") { text.removeLast() }
    let fault: String? =
      if text.isEmpty {
        "it is missing"
      } else if text.unicodeScalars.contains(where: { $0 == "+" || $0 == "#" || $0.isControl }) {
        "\(text.quoted) cannot be part of a topic"
      } else if text.split(separator: "/").count < levels {
        "\(text.quoted) has too few parts"
      } else if !choices.isEmpty, !choices.contains(text) {
        "\(text.quoted) is not \(choices.listed())"
      } else {
        nil
      }
    guard let fault else { return text }
    throw PresetError(key: "id", description: "\(fault); give the \(id), such as \(example)")
  }
}
