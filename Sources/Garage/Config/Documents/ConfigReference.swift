import GarageKeys
import TextKit

/// The config's tables for people: a row a key, with what all devices share said once.
package enum ConfigReference {
  package struct Row: Sendable {
    package let key: String
    package let value: String
    package let help: String
    package let fallback: String?
  }

  package static var parts: [(title: String, text: String, rows: [Row])] {
    let shared = ConfigKey.anyDevice.map(\.name)
    var parts = [(title: "Top level", text: "", rows: rows(for: ConfigKey.topLevel))]
    for section in ConfigSection.all {
      let keys = section.keys
      let isDevice = keys.map(\.name).starts(with: shared)
      if isDevice, !parts.contains(where: { $0.title == "Any device" }) {
        parts.append(("Any device", "", rows(for: ConfigKey.anyDevice)))
      }
      let form = isDevice ? " A list, with the keys of any device and these." : " A list."
      let own = isDevice ? Array(keys.dropFirst(shared.count)) : keys
      parts.append(
        (section.name, section.help + "." + (section.isList ? form : ""), rows(for: own)))
    }
    return parts
  }

  package static var markdown: String {
    let tables = parts.map { part in
      let lines = part.rows.map { row in
        let cells = ["`\(row.key)`", row.value, row.help, row.fallback ?? ""]
        return "| " + cells.map(markdownText).joined(separator: " | ") + " |"
      }
      let table = ["| key | value | meaning | default |", "|---|---|---|---|"] + lines
      return ["## \(part.title)", part.text, table.joined(separator: "\n")]
    }
    let introduction = """
      # Config reference

      `garagectl schema --markdown` writes this page from the tables that the reader uses. A \
      duration is seconds, or text such as `500ms`, `90s` or `1h30m`. In a path, `~` is the home \
      folder, and a relative one starts beside the config. Where a key takes a list, one value \
      will do.
      """
    return ([introduction] + tables.joined()).filter { !$0.isEmpty }.joined(separator: "\n\n")
  }

  private static func markdownText(_ text: String) -> String {
    text.map { "|<$".contains($0) && !text.hasPrefix("`") ? "\\\($0)" : String($0) }.joined()
  }

  private static func rows(for keys: [ConfigKey], below prefix: String = "") -> [Row] {
    keys.flatMap { key -> [Row] in
      let value = word(for: key.shape) + (key.isList ? ", list" : "")
      let row = Row(key: prefix + key.name, value: value, help: key.help, fallback: key.fallback)
      guard case .object(let inner) = key.shape else { return [row] }
      return [row] + rows(for: inner, below: row.key + (key.isList ? "[]." : "."))
    }
  }

  private static func word(for shape: ConfigKey.Shape) -> String {
    switch shape {
    case .secret: "secret"
    case .payload: "payload"
    case .topic: "topic"
    case .filter: "topic filter"
    case .file: "path"
    case .duration: "duration"
    case .durationOrFalse: "duration, or false"
    case .number: "number"
    case .integer(let range):
      range.count == 1 ? "\(range.lowerBound)" : "\(range.lowerBound) to \(range.upperBound)"
    case .flag: "true or false"
    case .choice(let words): words.listed()
    case .arguments: "command"
    case .words, .object: "object"
    default: "text"
    }
  }
}
