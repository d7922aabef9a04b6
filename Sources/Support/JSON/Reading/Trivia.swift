/// What people leave between tokens: comments and unusual spaces.
extension [UInt8] {
  /// The end of the comment that starts at `offset`; nil if none does, or it is never closed.
  /// A line comment ends before its line break.
  func commentEnd(at offset: Int) -> Int? {
    let (first, second) = (byte(at: offset), byte(at: offset + 1))
    // The fence around a block that was pasted from a chat or a README counts as one.
    let isFence = first == UInt8(ascii: "`") && has("```", at: offset)
    if first == .hash || (first == .slash && second == .slash) || isFence {
      return self[offset...].firstIndex(where: \.isLineBreak) ?? count
    }
    guard first == .slash, second == .star else { return nil }
    return (offset + 2..<count).first { self[$0] == .star && byte(at: $0 + 1) == .slash }
      .map { $0 + 2 }
  }

  /// The length of the space at `offset`, or 0. Text copied from a web page brings
  /// non-breaking and zero-width ones, and joined files bring byte order marks.
  func spaceLength(at offset: Int) -> Int {
    let first = byte(at: offset)
    guard first >= 0x80 else { return first.isBlank || first == 0x0C ? 1 : 0 }
    // Latin-1's non-breaking space and soft hyphen, as stray bytes in UTF-8 text.
    if first == 0xA0 || first == 0xAD { return 1 }
    guard let scalar = scalar(at: offset),
      scalar.properties.isWhitespace || scalar.properties.isDefaultIgnorableCodePoint
    else { return 0 }
    return UTF8.width(scalar)
  }

  func scalar(at offset: Int) -> Unicode.Scalar? {
    String(decoding: dropFirst(offset).prefix(4), as: UTF8.self).unicodeScalars.first
  }
}
