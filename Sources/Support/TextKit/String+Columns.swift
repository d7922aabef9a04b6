extension Character {
  /// How many terminal columns the character takes: 0, 1 or 2.
  public var columns: Int {
    guard let first = unicodeScalars.first, first.value >= 0x300 || unicodeScalars.count > 1 else {
      return 1
    }
    let asksForEmoji = first.properties.isEmoji && unicodeScalars.contains("\u{FE0F}")
    return asksForEmoji ? 2 : first.columns
  }
}

extension StringProtocol {
  /// How many terminal columns the text takes.
  public var columns: Int {
    let isASCII = utf8.withContiguousStorageIfAvailable { $0.allSatisfy { $0 < 0x80 } } ?? false
    return isASCII ? utf8.count : reduce(0) { $0 + $1.columns }
  }
}

extension Unicode.Scalar {
  fileprivate var columns: Int {
    switch value {
    case ..<0x300, 0x2500...0x25FC: return 1
    case 0x1160...0x11FF: return 0
    default: break
    }
    switch properties.generalCategory {
    case .nonspacingMark, .enclosingMark, .format: return 0
    default: return properties.isEmojiPresentation || isEastAsianWide ? 2 : 1
    }
  }

  /// The standard library does not have this property.
  private var isEastAsianWide: Bool {
    switch value {
    case 0x1100...0x115F, 0x2329...0x232A, 0x2E80...0x303E, 0x3041...0xA4CF, 0xA960...0xA97F,
      0xAC00...0xD7A3, 0xF900...0xFAFF, 0xFE10...0xFE19, 0xFE30...0xFE6F, 0xFF01...0xFF60,
      0xFFE0...0xFFE6, 0x16FE0...0x1B2FF, 0x1F200...0x1F265, 0x20000...0x3FFFD:
      true
    default: false
    }
  }
}
