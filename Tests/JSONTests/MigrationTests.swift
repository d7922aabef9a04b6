import Foundation
import JSON
import TestKit
import Testing

@Suite struct MigrationTests {
  /// The text in UTF-8, with Latin-1's `byte` in place of each `?`.
  private func file(_ text: String, stray byte: UInt8 = 0xE9) -> [UInt8] {
    text.utf8.map { $0 == UInt8(ascii: "?") ? byte : $0 }
  }

  @Test(
    arguments: [
      String.Encoding.utf8, .utf16LittleEndian, .utf16BigEndian, .utf32LittleEndian,
      .utf32BigEndian, .windowsCP1252,
    ], ["", "\u{FEFF}"])
  func anEditSavesUTF8(encoding: String.Encoding, mark: String) throws {
    let text = (encoding == .windowsCP1252 ? "" : mark) + #"{"unit": "°C €", "n": 1}"#
    // Swift 6.0's Foundation lacks Windows-1252, which is Latin-1 with the euro sign at 0x80.
    let latin: [UInt8] = text.unicodeScalars.map { $0 == "€" ? 0x80 : UInt8(clamping: $0.value) }
    let data = encoding == .windowsCP1252 ? Data(latin) : text.data(using: encoding)
    var document = try JSONDocument(bytes: Array(try #require(data)))
    #expect(document.root["unit"] == "°C €")
    #expect(document.warnings == [])
    try document.set("🚗", at: ["n"])
    let saved = (encoding == .utf8 ? mark : "") + #"{"unit": "°C €", "n": "🚗"}"#
    #expect(document.bytes == Array(saved.utf8))
  }

  @Test func utf16MayEndInALoneLineBreakButNotInDamage() throws {
    let wide = Array(try #require("{\n\"a\": \"🚗\"}".data(using: .utf16LittleEndian)))
    #expect(try JSONDocument(bytes: wide + [0x0A]).root == ["a": "🚗"])
    for damaged in [wide + [0x41], wide + [0x00, 0xD8], wide + [0x00, 0xDC, 0x20, 0x00]] {
      let error = thrown(JSONError.self) { try JSONDocument(bytes: damaged) }
      #expect(error?.line == 2)
      #expect(error?.message == "the UTF-16 text is damaged; save the file as UTF-8")
    }
  }

  @Test(arguments: ["ü", "\u{FFFD}", "🚗"], [0xE9, 0x80, 0xC3, 0xF0, 0xFF] as [UInt8])
  func strayBytesLeaveUTF8Intact(valid: String, stray: UInt8) throws {
    let text = "{\r\n// ? ?\r\n\"a\": \"\(valid)\",\r\n\"b\": \"\(valid)?\"}"
    let document = try JSONDocument(bytes: file(text, stray: stray))
    #expect(document.root == ["a": .string(valid), "b": .string(valid + "\u{FFFD}")])
    #expect(document.warnings.map { $0.prefix(7) } == ["line 2:", "line 4:"])
  }

  @Test func aMarkRulesOutWindows1252AndWarningsAreBounded() throws {
    let text = "\u{FEFF}" + String(repeating: "// ?\n", count: 50) + "{}"
    #expect(try JSONDocument(bytes: file(text)).warnings.count == 10)
  }

  @Test func onlyAStraySpaceMayStandBetweenTokens() throws {
    let text = #"{"ü": ?5}"#
    #expect(try JSONDocument(bytes: file(text, stray: 0xA0)).root == ["ü": 5])
    let error = thrown(JSONError.self) { try JSONDocument(bytes: file(text, stray: 0x96)) }
    #expect(error?.message.contains("not UTF-8") == true)
  }

  @Test func anEditKeepsAStrayByteUnlessItsValueIsReplaced() throws {
    var document = try JSONDocument(bytes: file(#"{"ü": ["caf?", 1]} // ?"#))
    try document.move(in: ["ü"], from: 0, to: 1)
    #expect(document.bytes == file(#"{"ü": [1, "caf?"]} // ?"#))
    #expect(throws: JSONError.self) { try document.set("caf\u{FFFD} 2", at: ["ü", 1]) }
    try document.set("café", at: ["ü", 1])
    #expect(document.bytes == file(#"{"ü": [1, "café"]} // ?"#))
  }
}
