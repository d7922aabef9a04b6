import TerminalKit
import Testing
import TextKit

struct FrameTests {
  private func frame(_ text: String, width: Int = 10, _ style: Style = .plain, ascii: Bool = false)
    -> Frame
  {
    var frame = Frame(Size(width: width, height: 1), isASCII: ascii)
    frame.write(Line(text, style), in: frame.bounds)
    return frame
  }

  private func change(from old: Frame, to new: Frame, hasColour: Bool = true) -> String {
    var painter = Painter(hasColour: hasColour)
    _ = painter.bytes(showing: old)
    return String(decoding: painter.bytes(showing: new), as: UTF8.self)
  }

  @Test(arguments: [
    ("door", 4), ("19.5°C", 6), ("車庫", 4), ("차고", 4), ("🚪", 2), ("🌡️", 2), ("e\u{301}", 1),
    ("👨‍👩‍👧", 2), ("🇳🇱", 2), ("\u{200B}", 0), ("●─▆", 3),
  ])
  func measures(text: String, columns: Int) { #expect(text.columns == columns) }

  @Test func cutsWithoutSplittingAWideCharacter() {
    #expect(frame("車庫の扉", width: 6).rows == ["車庫…"])
    #expect(frame("車庫の扉", width: 8).rows == ["車庫の扉"])
  }

  @Test func drawingOverHalfAWideCharacterRemovesIt() {
    var frame = frame("車庫の")
    frame.write(Line("ab"), in: frame.bounds.inset(left: 1))
    #expect(frame.rows == [" ab の"])
  }

  @Test func spellsOutControlCharacters() {
    #expect(frame("\u{1B}[2J\n", width: 20).rows == [#"\x1b[2J\n"#])
  }

  @Test func standsInForWhatIsNotASCII() {
    #expect(frame("●19°C é車", ascii: true).rows == ["*19 C e??"])
  }

  @Test func wrapsBetweenWordsAndInsideLongOnes() {
    var frame = Frame(Size(width: 7, height: 4))
    frame.write(Line.wrapping("one two three abcdefghij", to: 7), in: frame.bounds)
    #expect(frame.rows == ["one two", "three a", "bcdefgh", "ij"])
  }

  @Test func paintsOnlyWhatChanged() {
    #expect(change(from: frame("19.5 🌡️"), to: frame("19.5 🌡️")) == "")
    #expect(change(from: frame("19.5 🌡️"), to: frame("19.7 🌡️")) == "\u{1B}[1;4H7")
  }

  @Test func paintsOverWhatAClusterMaySpillOn() {
    #expect(
      change(from: frame("ab|", width: 3), to: frame("👨‍👩‍👧|", width: 3))
        == "\u{1B}[1;1H  \u{1B}[1;1H👨‍👩‍👧\u{1B}[1;3H|")
  }

  @Test func keepsTheWeightWithoutColour() {
    let red = frame("a", Style(.red, .bold))
    #expect(change(from: frame(""), to: red) == "\u{1B}[0;1;31m\u{1B}[1;1Ha")
    #expect(change(from: frame(""), to: red, hasColour: false) == "\u{1B}[0;1m\u{1B}[1;1Ha")
  }

  @Test func readsTheEnvironment() {
    func capabilities(_ variables: [String: String]) -> [Bool] {
      let found = Capabilities { variables[$0] }
      return [found.canDraw, found.hasColour, found.hasUnicode]
    }
    #expect(capabilities(["TERM": "xterm", "LANG": "nl_NL.UTF-8"]) == [true, true, true])
    #expect(capabilities(["TERM": "dumb", "NO_COLOR": "1"]) == [false, false, false])
    #expect(
      capabilities(["TERM": "xterm", "LANG": "C.utf8", "LC_ALL": "C"]) == [true, true, false])
    #expect(capabilities(["TERM": "linux", "LANG": "C.utf8"]) == [true, true, false])
  }
}
