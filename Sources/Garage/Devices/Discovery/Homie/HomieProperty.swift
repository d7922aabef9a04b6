import JSON
import TextKit

/// One property of a Homie device, whichever version described it.
struct HomieProperty {
  let topic: String
  let title: String
  /// Its attributes, under Homie 5's keys and with their JSON spelling.
  let attribute: (String) -> String?

  private var isRetained: Bool { attribute("retained") != "false" }

  /// The words of an enum, or what a boolean's false and true stand for.
  private var words: [String] {
    (attribute("format") ?? "").split(separator: ",").map { $0.trimmed() }
  }

  private func word(_ wanted: String) -> String? { words.first { $0.lowercased() == wanted } }

  /// Homie has no device class for a garage door, so its names and words have to tell.
  var mayBelongToDoor: Bool { namesADoor || word("open") != nil }

  private var namesADoor: Bool {
    "\(title) \(topic)".lowercased().split { !$0.isLetter }
      .contains { $0.hasPrefix("garage") || $0 == "gate" }
  }

  func finding() throws(Skipped) -> Finding {
    guard let type = attribute("datatype") else {
      throw Skipped(topic: topic, reason: "it has no datatype")
    }
    if type == "enum", let open = word("open"), let closed = word("closed") {
      var door = finding(.doors, ["payload_open": .string(open), "payload_close": .string(closed)])
      if !namesADoor { door.caution = "it may not be a garage door" }
      return door
    }
    if isSettable, type == "boolean" {
      return isRetained
        ? finding(.switches, ["payload_on": "true", "payload_off": "false"])
        : finding(.buttons, ["payload_press": "true"])
    }
    // Either end of `min:max:step` may be left open.
    let range = (attribute("format") ?? "").split(separator: ":", omittingEmptySubsequences: false)
      .map { Double(decimal: $0) }
    if isSettable, type == "integer" || type == "float", range.count >= 2, let min = range[0],
      let max = range[1]
    {
      let step = range.dropFirst(2).first.flatMap { $0 } ?? (type == "integer" ? 1 : 0.1)
      return finding(
        .sliders, ["min": JSONValue(min), "max": JSONValue(max), "step": JSONValue(step)])
    }
    var keys: JSONValue = isRetained ? [:] : ["event": true]
    if type == "boolean", words.count == 2 {
      keys["map"] = ["false": .string(words[0]), "true": .string(words[1])]
    }
    return finding(.sensors, keys)
  }

  private var isSettable: Bool { attribute("settable") == "true" }

  private func finding(_ list: ConfigList, _ keys: JSONValue) -> Finding {
    var keys = Preset.homieReports(.init(id: topic, path: nil), in: list).adding(keys)
    if isSettable, list != .sensors { keys["command_topic"] = "\(topic)/set" }
    if list == .buttons { keys["state_topic"] = nil }
    if list == .sensors || list == .sliders {
      keys["unit_of_measurement"] = attribute("unit").map(JSONValue.string)
    }
    return Finding(topic: topic, list: list, title: title, keys: keys)
  }
}
