/// How a file spells its text, so that an edit can spell it the same way.
struct FileEncoding: Sendable {
  private enum Form: Equatable {
    case utf8, windows1252
    /// UTF-16 or UTF-32.
    case wide(width: Int, isBigEndian: Bool)
  }

  private var form: Form = .utf8
  private var byteOrderMark: [UInt8] = []
  /// Bytes that a tool added to a wide file, too few for a code unit.
  private var tail: [UInt8] = []

  /// Windows-1252 differs from Latin-1 only in these, from 0x80 on.
  private static let windowsScalars = Array(
    "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8D}Ž\u{8F}\u{90}‘’“”•–—˜™š›œ\u{9D}žŸ".unicodeScalars)

  /// The file's text as UTF-8, and the encoding that it had.
  static func decode(_ file: [UInt8]) throws(JSONError) -> (text: [UInt8], encoding: Self) {
    var encoding = Self(detectingIn: file)
    let body = encoding.byteOrderMark.isEmpty ? file : Array(file[encoding.byteOrderMark.count...])
    if case .wide(let width, let isBigEndian) = encoding.form {
      encoding.tail = body.suffix(body.count % width)
      return (try encoding.decodeWide(body, width: width, isBigEndian: isBigEndian), encoding)
    }
    if isUTF8(body) { return (body, encoding) }
    encoding.form = .windows1252
    var text: [UInt8] = []
    for byte in body {
      let scalar = 0x80..<0xA0 ~= byte ? windowsScalars[Int(byte) - 0x80] : Unicode.Scalar(byte)
      UTF8.encode(scalar) { text.append($0) }
    }
    return (text, encoding)
  }

  /// The file for UTF-8 `text`.
  func encode(_ text: [UInt8]) -> [UInt8] {
    switch form {
    case .utf8: return byteOrderMark + text
    case .windows1252:
      let bytes = Self.encodeWindows(text)
      // Bytes that happen to be valid UTF-8 would be read back as other characters.
      return byteOrderMark + (Self.isUTF8(bytes) ? text : bytes)
    case .wide(let width, let isBigEndian):
      let string = String(decoding: text, as: UTF8.self)
      var file = byteOrderMark
      for unit in width == 2 ? string.utf16.map(UInt32.init) : string.unicodeScalars.map(\.value) {
        for place in 0..<width {
          file.append(UInt8(unit >> (8 * (isBigEndian ? width - 1 - place : place)) & 0xFF))
        }
      }
      return file + tail
    }
  }

  /// With no mark, the zeros around the first character give a wide encoding away.
  private init(detectingIn file: [UInt8]) {
    if file.has("\u{FEFF}", at: 0) { byteOrderMark = Array(file.prefix(3)) }
    for width in [4, 2] where file.count >= width {
      for isBigEndian in [false, true] {
        let first = Self.unit(file[..<width], isBigEndian: isBigEndian)
        guard first == 0xFEFF || 1...0xFF ~= first else { continue }
        form = .wide(width: width, isBigEndian: isBigEndian)
        if first == 0xFEFF { byteOrderMark = Array(file[..<width]) }
        return
      }
    }
  }

  private func decodeWide(_ body: [UInt8], width: Int, isBigEndian: Bool) throws(JSONError)
    -> [UInt8]
  {
    let units = stride(from: 0, to: body.count - tail.count, by: width).lazy.map {
      Self.unit(body[$0..<$0 + width], isBigEndian: isBigEndian)
    }
    var text: [UInt8] = []
    let isDamaged =
      if width == 2 {
        transcode(
          units.map(UInt16.init).makeIterator(), from: UTF16.self, to: UTF8.self,
          stoppingOnError: true
        ) { text.append($0) }
      } else {
        transcode(units.makeIterator(), from: UTF32.self, to: UTF8.self, stoppingOnError: true) {
          text.append($0)
        }
      }
    guard !isDamaged, tail.allSatisfy({ $0 <= .space }) else {
      throw JSONError(
        "the UTF-\(8 * width) text is damaged; save the file as UTF-8", at: text.count, in: text)
    }
    return text
  }

  /// What the encoding lacks can only be in a newly written string, where an escape serves.
  private static func encodeWindows(_ text: [UInt8]) -> [UInt8] {
    var bytes: [UInt8] = []
    for scalar in String(decoding: text, as: UTF8.self).unicodeScalars {
      if scalar.isASCII || 0xA0...0xFF ~= scalar.value {
        bytes.append(UInt8(scalar.value))
      } else if let index = windowsScalars.firstIndex(of: scalar) {
        bytes.append(UInt8(0x80 + index))
      } else {
        JSONValue.appendEscape(scalar, to: &bytes)
      }
    }
    return bytes
  }

  private static func unit(_ bytes: ArraySlice<UInt8>, isBigEndian: Bool) -> UInt32 {
    let unit = bytes.reduce(0) { $0 << 8 | UInt32($1) }
    return isBigEndian ? unit : unit.byteSwapped >> (32 - 8 * bytes.count)
  }

  private static func isUTF8(_ bytes: [UInt8]) -> Bool {
    String(validating: bytes, as: UTF8.self) != nil
  }
}
