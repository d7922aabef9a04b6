/// Release 1.0 also saved files in UTF-16, UTF-32 and Windows-1252. They are converted on reading.
extension [UInt8] {
  /// The file as UTF-8. One that has any UTF-8 beyond ASCII is returned as it is, stray bytes too.
  func migratedToUTF8() throws(JSONError) -> [UInt8] {
    if let (name, width) = wideEncoding {
      let (text, rest) = try converted(from: name)
      let body = text.withoutByteOrderMark
      // `echo >> file` leaves a line break that is too short for a code unit.
      guard rest.count < width, rest.allSatisfy({ $0 <= .space }) else {
        throw JSONError(
          "the UTF-\(8 * width) text is damaged; save the file as UTF-8", at: body.count, in: body)
      }
      return body
    }
    let beyondASCII = indices.lazy.filter { self[$0] >= 0x80 }
    guard !beyondASCII.isEmpty, beyondASCII.allSatisfy(isStrayByte) else { return self }
    // iconv refuses the five bytes that Windows-1252 leaves undefined. They become C1 controls.
    let table = try (0...255).map { (byte: UInt8) throws(JSONError) in
      let (text, rest) = try [byte].converted(from: "WINDOWS-1252")
      return rest.isEmpty ? text : Array(Unicode.Scalar(byte).utf8)
    }
    return flatMap { table[Int($0)] }
  }

  /// Told from the byte order mark or, with none, from the zeros around the first character.
  private var wideEncoding: (name: String, width: Int)? {
    let start = Array(prefix(4)) + [1, 1, 1, 1]
    return switch (start[0], start[1], start[2], start[3]) {
    case (0xFF, 0xFE, 0, 0), (1..., 0, 0, 0): ("UTF-32LE", 4)
    case (0, 0, 0xFE, 0xFF), (0, 0, 0, 1...): ("UTF-32BE", 4)
    case (0xFF, 0xFE, _, _), (1..., 0, _, _): ("UTF-16LE", 2)
    case (0xFE, 0xFF, _, _), (0, 1..., _, _): ("UTF-16BE", 2)
    default: nil
    }
  }

  private func converted(from encoding: String) throws(JSONError) -> ([UInt8], rest: [UInt8]) {
    guard let result = convertedToUTF8(from: encoding) else {
      throw JSONError("this system's iconv cannot read \(encoding); save the file as UTF-8")
    }
    return result
  }
}
