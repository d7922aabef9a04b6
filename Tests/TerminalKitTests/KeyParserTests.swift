import TerminalKit
import Testing

struct KeyParserTests {
  private func keys(_ reads: String...) -> [Key] {
    var parser = KeyParser()
    return reads.flatMap { parser.keys(in: Array($0.utf8)) } + parser.flush()
  }

  @Test(arguments: [
    ("\u{1B}[A", Key.up), ("\u{1B}OB", .down), ("\u{1B}[1;5C", .right), ("\u{1B}[D", .left),
    ("\u{1B}[Z", .backTab), ("\u{1B}[5~", .pageUp), ("\u{1B}[6~", .pageDown), ("\u{1B}[H", .home),
    ("\u{1B}[4~", .end), ("\r", .enter), ("\t", .tab), ("\u{7F}", .backspace), ("\u{1B}", .escape),
    ("\u{0C}", .control("l")), ("é", .character("é")), ("🚪", .character("🚪")),
    ("\u{1B}y", .other), ("\u{1B}[[A", .other), ("\u{1B}[?62;1y", .other),
    ("\u{1B}[200~\ry\u{1B}[A\u{1B}[201~", .paste("\ry\u{1B}[A")),
  ])
  func aKeyIsTheSameHoweverItIsSplit(text: String, key: Key) {
    #expect(keys(text) == [key])
    var parser = KeyParser()
    #expect(text.utf8.flatMap { parser.keys(in: [$0]) } + parser.flush() == [key])
  }

  @Test func escapeBeforeASequenceIsAKeyOfItsOwn() {
    #expect(keys("\u{1B}\u{1B}[A") == [.escape, .up])
  }

  @Test func textThatComesAllAtOnceIsAPasteEvenUnmarked() {
    #expect(keys("okay\r") == [.paste("okay")])
    #expect(keys("jjjjj") == Array(repeating: .character("j"), count: 5))
  }

  @Test func aPasteWithNoEndGivesTheKeyboardBack() {
    var parser = KeyParser()
    #expect(parser.keys(in: Array("\u{1B}[200~".utf8) + Array(repeating: 0x79, count: 9000)) == [])
    #expect(parser.timeout == KeyParser.pasteDelay)
    #expect(parser.flush() == [.paste(String(repeating: "y", count: 4096))])
    #expect(parser.keys(in: [0x71]) == [.character("q")])
  }

  @Test func brokenUTF8IsNoCharacter() {
    var parser = KeyParser()
    #expect(parser.keys(in: [0xFF, 0x80, 0xC3, 0x79]) == [.other, .other, .other])
    #expect(parser.timeout == nil)
  }
}
