extension [UInt8] {
  /// Appends the text's UTF-8 in one copy, where `+=` goes byte by byte.
  @inlinable public mutating func append(text: String) {
    var text = text
    text.withUTF8 { append(contentsOf: $0) }
  }
}
