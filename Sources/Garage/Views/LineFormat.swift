import GarageCore
import TextKit

/// The line that `--format` gives each device, such as `{name} {state}`.
package struct LineFormat: Sendable {
  package enum Field: String, CaseIterable, Sendable {
    case name, title, icon, kind, state, unit, text
    case position, obstructed, online, source, since, age
  }

  private enum Part {
    case text(String)
    case field(Field)
  }

  private static let escapes: [(spelling: String, meaning: String)] = [
    ("{{", "{"), ("}}", "}"), ("\\n", "\n"), ("\\t", "\t"), ("\\\\", "\\"),
  ]

  private var parts: [Part] = []

  package init(_ text: String) throws(Failure) {
    var rest = Substring(text).unicodeScalars
    while let first = rest.first {
      if let escape = Self.escapes.first(where: { rest.starts(with: $0.spelling.unicodeScalars) }) {
        rest.removeFirst(2)
        parts.append(.text(escape.meaning))
        continue
      }
      rest.removeFirst()
      guard first == "{" || first == "}" else {
        parts.append(.text(String(first) + rest.take { !"{}\\".unicodeScalars.contains($0) }))
        continue
      }
      let name = rest.take { $0 != "}" && $0 != "{" }
      guard first == "{", rest.popFirst() == "}" else {
        throw Failure(
          .usage, "--format has a lone \(first); write a field as {state}, and a brace as {{ or }}")
      }
      parts.append(.field(try Self.field(named: name.trimmed())))
    }
    guard !parts.isEmpty else {
      throw Failure(.usage, "--format is empty; try --format '{name} {state}'")
    }
  }

  /// What is not known is empty, but for `state` and `text`. `saved` stands in for the state.
  package func line(
    for status: DeviceStatus, saved: SavedReading? = nil, from formatter: TimeFormatter
  ) -> String {
    parts.map { part in
      switch part {
      case .text(let text): text
      case .field(let field): Self.value(of: field, status, saved, formatter) ?? ""
      }
    }.joined()
  }

  private static func field(named name: String) throws(Failure) -> Field {
    if let field = Field(rawValue: name) { return field }
    let names = Field.allCases.map(\.rawValue)
    let hint = name.nearest(in: names).map { "did you mean {\($0)}?" } ?? "use \(names.listed())"
    throw Failure(.usage, "--format has no field \(name.quoted); \(hint)")
  }

  private static func value(
    of field: Field, _ status: DeviceStatus, _ saved: SavedReading?, _ formatter: TimeFormatter
  ) -> String? {
    let (device, since) = (status.device, status.since ?? saved?.since)
    return switch field {
    case .name: device.name.escaped
    case .title: (device.title ?? device.name).escaped
    case .icon: device.icon?.escaped
    case .kind: device.kind.rawValue
    case .state: (saved == nil ? status.word : status.savedWord)?.escaped
    // `{state}{unit}` must not read as `unknown°C`.
    case .unit: saved == nil && status.state.value == nil ? nil : device.unit?.escaped
    case .text: saved == nil ? status.stateText : status.savedText(from: formatter)
    case .position: status.position?.rounded().plainText
    case .obstructed: status.obstruction.map { String($0) }
    case .online: status.isOnline.map { String($0) }
    case .source: saved == nil ? status.sourceName : "saved"
    case .since: since.map { formatter.timestamp($0).iso }
    case .age: status.since.map { (status.isSinceExact ? "" : "at least ") + formatter.age($0) }
    }
  }
}
