/// The bytes of JSON's grammar.
extension UInt8 {
  static var tab: UInt8 { 0x09 }
  static var lineFeed: UInt8 { 0x0A }
  static var carriageReturn: UInt8 { 0x0D }
  static var controlZ: UInt8 { 0x1A }
  static var space: UInt8 { 0x20 }
  static var quote: UInt8 { 0x22 }
  static var hash: UInt8 { 0x23 }
  static var star: UInt8 { 0x2A }
  static var plus: UInt8 { 0x2B }
  static var comma: UInt8 { 0x2C }
  static var minus: UInt8 { 0x2D }
  static var dot: UInt8 { 0x2E }
  static var slash: UInt8 { 0x2F }
  static var colon: UInt8 { 0x3A }
  static var openBracket: UInt8 { 0x5B }
  static var backslash: UInt8 { 0x5C }
  static var closeBracket: UInt8 { 0x5D }
  static var openBrace: UInt8 { 0x7B }
  static var closeBrace: UInt8 { 0x7D }

  var isDigit: Bool { self >= 0x30 && self <= 0x39 }
  var isLetter: Bool { self | 0x20 >= 0x61 && self | 0x20 <= 0x7A }
  var isBlank: Bool { self == .space || self == .tab }
  var isLineBreak: Bool { self == .lineFeed || self == .carriageReturn }
}

extension [UInt8] {
  /// The byte at `offset`, or NUL past the end, which no token holds.
  func byte(at offset: Int) -> UInt8 { offset < count ? self[offset] : 0 }

  /// Whether `text` stands at `offset`.
  func has(_ text: String, at offset: Int) -> Bool { dropFirst(offset).starts(with: text.utf8) }

  var withoutByteOrderMark: [UInt8] { has("\u{FEFF}", at: 0) ? Array(dropFirst(3)) : self }

  var replacementCharacterCount: Int {
    indices.count { self[$0] == 0xEF && has("\u{FFFD}", at: $0) }
  }

  /// Whether the byte at `offset` is part of no valid UTF-8 sequence.
  func isStrayByte(at offset: Int) -> Bool {
    guard byte(at: offset) >= 0x80 else { return false }
    let start = self[...offset].suffix(4).lastIndex { !UTF8.isContinuation($0) } ?? offset
    let length = (~self[start]).leadingZeroBitCount
    return offset >= start + length
      || String(validating: self[start...].prefix(length), as: UTF8.self) == nil
  }

  /// The length of the LF, CR or CRLF at `offset`, or 0.
  func lineBreakLength(at offset: Int) -> Int {
    guard byte(at: offset).isLineBreak else { return 0 }
    return self[offset] == .carriageReturn && byte(at: offset + 1) == .lineFeed ? 2 : 1
  }

  /// Where the line that holds `offset` starts.
  func lineStart(before offset: Int) -> Int {
    self[..<offset].lastIndex(where: \.isLineBreak).map { $0 + 1 } ?? 0
  }
}
