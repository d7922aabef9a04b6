import JSON
import TestKit
import Testing

@Suite struct ReadingTests {
  private func parse(_ text: String) throws -> JSONValue {
    try JSONValue(parsing: Array(text.utf8))
  }

  private func complaint(about text: String) -> JSONError? {
    thrown(JSONError.self) { try JSONDocument(bytes: Array(text.utf8)) }
  }

  @Test func keepsOrderAndTheSpellingOfNumbers() throws {
    let text = #"{"z":21.50,"a":[true,null,-0,1E+2],"id":18446744073709551615}"#
    #expect(try parse(text).compact == text)
  }

  @Test func readsEscapes() throws {
    #expect(try parse(#""a\n\u00e9\ud83d\ude97\/\ud800""#) == "a\né🚗/\u{FFFD}")
  }

  @Test func writesNothingThatSteersATerminal() {
    #expect(JSONValue.string("\u{1B}[2J\u{9B}\"\\é").compact == #""\u001b[2J\u009b\"\\é""#)
  }

  @Test(arguments: [
    "", "{a:1e+}", "[1,]", "01", "1.", "-", "[1] 2", "// c\n1", "\"a", "\"\\x\"", "nul", "{\"a\"}",
  ])
  func aPayloadMustBeStrict(text: String) {
    #expect(throws: JSONError.self) { try parse(text) }
  }

  @Test func aFileMayHoldCommentsAndTrailingCommas() throws {
    let text = "# one\n{ // two\r\n \"a\":\u{A0}[1, /* three */ 2,],\n}\n\u{1A}"
    #expect(try JSONDocument(bytes: Array(text.utf8)).root == ["a": [1, 2]])
  }

  @Test(arguments: [
    ("{\n\"a\": 1\n\"b\": 2}", 2, "comma is missing"),
    ("{\n\"a\": “x”}", 2, "curly quotes"),
    ("{\n\n'a': 1}", 3, "single quotes"),
    ("{a: 1}", 1, "key needs double quotes"),
    ("{\"a\": True}", 1, "lower case"),
    ("{\"a\": [\n1\n}", 3, "[ on line 1 is never closed"),
    ("{\"a\": 1,\r\"a\": 2}", 2, "already set on line 1"),
    (#"{"a": "C:\data"}"#, 1, "backslash"),
    ("{} /* open", 1, "comment is never closed"),
  ])
  func anErrorNamesTheLineAndTheSlip(text: String, line: Int, words: String) {
    let error = complaint(about: text)
    #expect(error?.line == line)
    #expect(error?.message.contains(words) == true)
  }

  @Test func aPastedCodeFenceIsSkipped() throws {
    #expect(try JSONDocument(bytes: Array("```json\n{\"a\": 1}\n```".utf8)).root == ["a": 1])
  }

  @Test func anErrorNeverQuotesTheText() {
    #expect(complaint(about: #"{"password": hunter2}"#)?.description.contains("hunter") == false)
  }

  @Test func refusesWhatIsTooDeepOrTooLarge() throws {
    func nest(_ depth: Int) -> String {
      String(repeating: "[", count: depth) + String(repeating: "]", count: depth)
    }
    #expect(try parse(nest(64)).array?.count == 1)
    #expect(complaint(about: nest(65))?.message.contains("64 levels") == true)
    let large = String(repeating: " ", count: JSONDocument.maximumSize) + "{}"
    #expect(complaint(about: large)?.message.contains("16 MiB") == true)
  }

  @Test func findsTheLineOfAPath() throws {
    let document = try JSONDocument(bytes: Array("{\n\"a\": [\n1,\n{\n\"b\": 2}]}".utf8))
    #expect(document.line(of: ["a", 1, "b"]) == 5)
    #expect(document.line(of: ["a", 1, "missing"]) == 4)
  }

  @Test(arguments: ["a[0].b", "a.0.b", "$.a[0]['b']", #"["x.y"]"#, "$state"])
  func followsAPath(path: String) {
    let payload: JSONValue = ["a": [["b": 7]], "x.y": 7, "$state": 7]
    #expect(JSONPath(path)?.value(in: payload) == 7)
  }

  @Test(arguments: ["", "a..b", "a[", "a[x]", "a['b]"])
  func refusesABrokenPath(path: String) {
    #expect(JSONPath(path) == nil)
  }
}
