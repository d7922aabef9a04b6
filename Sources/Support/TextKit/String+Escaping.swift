extension String {
  /// The text with everything that could steer a terminal or forge a line spelled out.
  public var escaped: String {
    guard utf8.contains(where: { $0 < 0x20 || $0 >= 0x7F }) else { return self }
    var result = ""
    for scalar in unicodeScalars {
      switch scalar {
      case "\n": result += "\\n"
      case "\r": result += "\\r"
      case "\t": result += "\\t"
      case _ where !scalar.isControl: result.unicodeScalars.append(scalar)
      case "\0"..."\u{FF}": result += "\\x" + scalar.value.padded(to: 2, radix: 16)
      default: result += "\\u" + scalar.value.padded(to: 4, radix: 16)
      }
    }
    return result
  }

  /// Outside text as a message shows it: short, escaped and in quotes.
  public var quoted: String { "\"\(clipped(to: 80).escaped)\"" }
}

extension Unicode.Scalar {
  /// Whether this is a control character, a line separator or a change of writing direction.
  public var isControl: Bool {
    switch value {
    case 0..<0x20, 0x7F...0x9F, 0x061C, 0x200E, 0x200F, 0x2028...0x202E, 0x2066...0x2069, 0xFEFF:
      true
    default: false
    }
  }
}
