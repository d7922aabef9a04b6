extension Reader {
  /// Reads `true`, `false` or `null`.
  mutating func readWord() throws(JSONError) -> JSONValue {
    let word = wordAhead
    let value: JSONValue
    switch word {
    case "true": value = .bool(true)
    case "false": value = .bool(false)
    case "null": value = .null
    default: throw unexpected(.value)
    }
    offset += word.utf8.count
    return value
  }

  /// The letters and digits that come next, up to one more than the longest JSON word.
  var wordAhead: String {
    String(decoding: text[offset...].prefix(6).prefix { $0.isLetter || $0.isDigit }, as: UTF8.self)
  }

  mutating func readNumber() throws(JSONError) -> String {
    let start = offset
    _ = take(.minus)
    var isValid = take(UInt8(ascii: "0")) || takeDigits()
    if take(.dot) { isValid = isValid && takeDigits() }
    if take(UInt8(ascii: "e")) || take(UInt8(ascii: "E")) {
      _ = take(.plus) || take(.minus)
      isValid = isValid && takeDigits()
    }
    let next = current
    guard isValid, !next.isDigit, !next.isLetter, next != .dot, next != .colon, next != .minus
    else { throw failure(Self.badNumber, at: start) }
    return String(decoding: text[start..<offset], as: UTF8.self)
  }

  mutating func readString() throws(JSONError) -> String {
    let start = offset
    offset += 1
    var unescaped: [UInt8] = []
    while true {
      let run = takePlainText()
      if take(.quote) {
        return run.lowerBound == start + 1
          ? text.withUnsafeBufferPointer { String(decoding: $0[run], as: UTF8.self) }
          : String(decoding: unescaped + text[run], as: UTF8.self)
      }
      guard current == .backslash else { throw brokenString(from: start) }
      unescaped += text[run]
      UTF8.encode(try readEscape()) { unescaped.append($0) }
    }
  }

  private mutating func takeDigits() -> Bool {
    let start = offset
    while current.isDigit { offset += 1 }
    return offset > start
  }

  private mutating func takePlainText() -> Range<Int> {
    let start = offset
    var byte = current
    while byte >= .space, byte != .quote, byte != .backslash {
      offset += 1
      byte = current
    }
    return start..<offset
  }

  private mutating func readEscape() throws(JSONError) -> Unicode.Scalar {
    if let unit = codeUnit(at: offset) {
      offset += 6
      if 0xD800..<0xDC00 ~= unit, let low = codeUnit(at: offset), 0xDC00..<0xE000 ~= low {
        offset += 6
        return Unicode.Scalar(0x10000 + (unit - 0xD800) << 10 + (low - 0xDC00)) ?? "\u{FFFD}"
      }
      return Unicode.Scalar(unit) ?? "\u{FFFD}"
    }
    var scalar = Unicode.Scalar(text.byte(at: offset + 1))
    switch scalar {
    case "\"", "\\", "/": break
    case "b": scalar = "\u{08}"
    case "f": scalar = "\u{0C}"
    case "n": scalar = "\n"
    case "r": scalar = "\r"
    case "t": scalar = "\t"
    default: throw failure(#"a backslash starts no known escape; write a plain one as \\"#)
    }
    offset += 2
    return scalar
  }

  /// The value of the `\uXXXX` at `start`.
  private func codeUnit(at start: Int) -> UInt32? {
    guard text.has("\\u", at: start) else { return nil }
    let digits = String(decoding: text[start...].dropFirst(2).prefix(4), as: UTF8.self)
    return digits.count == 4 && digits.allSatisfy(\.isHexDigit) ? UInt32(digits, radix: 16) : nil
  }
}
