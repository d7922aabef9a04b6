import TextKit

/// The payloads that a device uses, and what each means.
package struct PayloadMap<Meaning: Equatable & Sendable>: Equatable, Sendable {
  package struct Entry: Equatable, Sendable {
    package let payload: String
    package let meaning: Meaning
  }

  package let entries: [Entry]

  package init(_ entries: [(payload: String, meaning: Meaning)] = []) {
    self.entries = entries.map { Entry(payload: $0.payload, meaning: $0.meaning) }
  }

  /// An exact match comes first, as some devices use `O` and `o` for different states. A loose one
  /// counts only if it has a single meaning. Last, a number matches by its value.
  package func meaning(of payload: String) -> Meaning? {
    if entries.isEmpty { return nil }
    if let exact = entries.first(where: { $0.payload == payload }) { return exact.meaning }
    let bare = payload.withoutWrapping
    if let exact = entries.first(where: { $0.payload == bare }) { return exact.meaning }
    let folded = bare.lowercased()
    var loose = entries.filter { $0.payload.withoutWrapping.lowercased() == folded }
    if loose.isEmpty, !bare.isCode, let number = Double(reading: bare) {
      loose = entries.filter { !$0.payload.isCode && Double(decimal: $0.payload) == number }
    }
    return loose.allSatisfy { $0.meaning == loose[0].meaning } ? loose.first?.meaning : nil
  }
}

extension String {
  /// The text without the space, NUL and BOM that firmware leaves around it.
  var withoutPadding: String {
    if let first = utf8.first, let last = utf8.last, (33..<127) ~= first, (33..<127) ~= last {
      return self
    }
    return trimmed { $0.properties.isWhitespace || $0 == "\0" || $0 == "\u{FEFF}" }
  }

  /// Whether it is a code that only looks like a number, as `00E123` and a long ID do.
  fileprivate var isCode: Bool {
    utf8.count > 3 && allSatisfy(\.isHexDigit) && (utf8.count > 15 || !allSatisfy(\.isNumber))
  }

  /// The text without padding or quotes.
  var withoutWrapping: String {
    withoutPadding.trimmed { $0 == "\"" || $0 == "'" }.withoutPadding
  }
}
