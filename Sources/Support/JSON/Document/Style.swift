/// Writes new values the way that a file's author writes them.
struct Style {
  /// A value that would pass this column is spread over lines, with room left for its key.
  private static let width = 88

  /// One level of indentation.
  let unit: [UInt8]
  private let text: [UInt8]

  init(of text: [UInt8], root: Span) {
    self.text = text
    let outer = text.indent(at: root.start).count
    let inner = root.children.first.map { Array(text.indent(at: $0.start).dropFirst(outer)) } ?? []
    unit = inner.isEmpty ? [.space, .space] : inner
  }

  /// With no `indent` the value shares a line, and so stays on it. `model` is a neighbour: if
  /// that is spread over lines, so is the value.
  func write(_ value: JSONValue, indent: [UInt8]?, like model: Span? = nil) -> [UInt8] {
    let line = Self.line(of: value)
    let items = Self.items(of: value)
    guard let indent, !items.isEmpty else { return line }
    let isSpread =
      model.map { text[$0.value].contains(where: \.isLineBreak) } == true
      || value.array?.contains { $0.members != nil } == true
      || indent.count + line.count > Self.width
    guard isSpread else { return line }
    let (newline, inner) = (text.newline, indent + unit)
    var spread = [line[0]]
    for (index, item) in items.enumerated() {
      spread += newline + inner + item.label
      spread += write(item.value, indent: inner)
      if index < items.count - 1 { spread.append(.comma) }
    }
    return spread + newline + indent + [line[line.count - 1]]
  }

  /// A key with its colon.
  static func label(_ key: String) -> [UInt8] { Array((JSONValue.string(key).compact + ": ").utf8) }

  private static func line(of value: JSONValue) -> [UInt8] {
    let items = items(of: value).map { $0.label + line(of: $0.value) }
    guard !items.isEmpty else { return Array(value.compact.utf8) }
    let (opener, closer) = value.array == nil ? ("{ ", " }") : ("[", "]")
    return Array(opener.utf8) + Array(items.joined(separator: ", ".utf8)) + Array(closer.utf8)
  }

  private static func items(of value: JSONValue) -> [(label: [UInt8], value: JSONValue)] {
    value.members?.map { (label($0.key), $0.value) } ?? (value.array ?? []).map { ([], $0) }
  }
}
