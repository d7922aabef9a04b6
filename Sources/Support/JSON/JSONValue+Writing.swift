import TextKit

extension JSONValue {
  /// The value on one line, with no spaces.
  public var compact: String { text(depth: nil) }

  /// The value with an item a line, indented by two spaces, and no final line break.
  public var pretty: String { text(depth: 0) }

  /// Appends the bytes of `compact`.
  public func writeCompact(to bytes: inout [UInt8]) { write(to: &bytes, depth: nil) }

  /// Appends `text` in quotes. Whatever could steer a terminal becomes a `\u` escape.
  private static func appendString(_ text: String, to bytes: inout [UInt8]) {
    bytes.append(.quote)
    var text = text
    let isPlain = text.withUTF8 { utf8 in
      for byte in utf8 where byte < 0x20 || byte >= 0x7F || byte == .quote || byte == .backslash {
        return false
      }
      bytes.append(contentsOf: utf8)
      return true
    }
    if !isPlain {
      for scalar in text.unicodeScalars {
        if scalar.isControl {
          UTF16.encode(scalar) { bytes += ("\\u" + $0.padded(to: 4, radix: 16)).utf8 }
        } else {
          if scalar == "\"" || scalar == "\\" { bytes.append(.backslash) }
          UTF8.encode(scalar) { bytes.append($0) }
        }
      }
    }
    bytes.append(.quote)
  }

  private func text(depth: Int?) -> String {
    var bytes: [UInt8] = []
    bytes.reserveCapacity(256)
    write(to: &bytes, depth: depth)
    return String(decoding: bytes, as: UTF8.self)
  }

  /// With no `depth`, writes no line breaks.
  private func write(to bytes: inout [UInt8], depth: Int?) {
    let inner = depth.map { $0 + 1 }
    switch self {
    case .null: bytes += "null".utf8
    case .bool(let truth): bytes += String(truth).utf8
    case .number(let literal): bytes += literal.utf8
    case .string(let text): Self.appendString(text, to: &bytes)
    case .array(let elements):
      bytes.append(.openBracket)
      for index in elements.indices {
        if index > 0 { bytes.append(.comma) }
        Self.breakLine(&bytes, depth: inner)
        elements[index].write(to: &bytes, depth: inner)
      }
      if !elements.isEmpty { Self.breakLine(&bytes, depth: depth) }
      bytes.append(.closeBracket)
    case .object(let members):
      bytes.append(.openBrace)
      for index in members.indices {
        if index > 0 { bytes.append(.comma) }
        Self.breakLine(&bytes, depth: inner)
        Self.appendString(members[index].key, to: &bytes)
        bytes.append(.colon)
        if depth != nil { bytes.append(.space) }
        members[index].value.write(to: &bytes, depth: inner)
      }
      if !members.isEmpty { Self.breakLine(&bytes, depth: depth) }
      bytes.append(.closeBrace)
    }
  }

  private static func breakLine(_ bytes: inout [UInt8], depth: Int?) {
    guard let depth else { return }
    bytes.append(.lineFeed)
    bytes += repeatElement(.space, count: 2 * depth)
  }
}
