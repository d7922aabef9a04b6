import Foundation
import JSON
import Testing

@Suite struct EditingTests {
  private static let file = """
    {
      "doors": [ // by the drive
        // the old one
        { "name": "left" }, // sticks
        { "name": "right" } // new in May
      ]
    }
    """

  private func edit(_ text: String, _ change: (inout JSONDocument) throws -> Void) throws -> String
  {
    var document = try JSONDocument(bytes: Array(text.utf8))
    try change(&document)
    return String(decoding: document.bytes, as: UTF8.self)
  }

  @Test func settingTouchesOnlyTheValue() throws {
    let result = try edit(Self.file) { try $0.set("up", at: ["doors", 0, "name"]) }
    #expect(result == Self.file.replacing("left", with: "up"))
  }

  @Test func aNewKeyJoinsItsLine() throws {
    let result = try edit(Self.file) { try $0.set(30, at: ["doors", 1, "time"]) }
    #expect(result == Self.file.replacing(#""right""#, with: #""right", "time": 30"#))
  }

  @Test func theCommaGoesBeforeAComment() throws {
    let result = try edit(Self.file) { try $0.append(["name": "shed"], to: ["doors"]) }
    let end = "}, // new in May\n    { \"name\": \"shed\" }"
    #expect(result == Self.file.replacing("} // new in May", with: end))
  }

  @Test func commentsMoveWithTheirItem() throws {
    #expect(
      try edit(Self.file) { try $0.move(in: ["doors"], from: 0, to: 1) } == """
        {
          "doors": [ // by the drive
            { "name": "right" }, // new in May
            // the old one
            { "name": "left" } // sticks
          ]
        }
        """)
  }

  @Test func removingKeepsTheCommentsAbove() throws {
    let result = try edit(Self.file) { try $0.remove(at: ["doors", 0]) }
    #expect(result == Self.file.replacing("    { \"name\": \"left\" }, // sticks\n", with: ""))
    #expect(
      try edit(result) { try $0.remove(at: ["doors", 0]) }
        == "{\n  \"doors\": [ // by the drive\n    // the old one\n  ]\n}")
  }

  @Test func anEmptyFileGrowsIntoATidyOne() throws {
    let result = try edit("{}\n") {
      try $0.set("mqtt://pi", at: ["broker", "url"])
      try $0.append(["name": "left"], to: ["doors"])
      try $0.remove(at: ["doors", 0])
      try $0.append(["name": "right"], to: ["doors"])
    }
    #expect(
      result == """
        {
          "broker": { "url": "mqtt://pi" },
          "doors": [
            { "name": "right" }
          ]
        }

        """)
  }

  @Test func newTextFollowsTheFilesHabits() throws {
    let item = "\t\t{\r\n\t\t\t\"n\": 1\r\n\t\t},\r\n"
    let result = try edit("{\r\n\t\"a\": [\r\n\(item)\t]\r\n}") {
      try $0.append(["n": 1], to: ["a"])
    }
    #expect(result == "{\r\n\t\"a\": [\r\n\(item)\(item)\t]\r\n}")
  }

  @Test func anImpossibleEditChangesNothing() throws {
    var document = try JSONDocument(bytes: Array(Self.file.utf8))
    #expect(throws: JSONError.self) { try document.set(1, at: ["doors", 5, "name"]) }
    #expect(throws: JSONError.self) { try document.set(1, at: ["doors", "name"]) }
    #expect(throws: JSONError.self) { try document.append(1, to: ["doors", 0]) }
    #expect(throws: JSONError.self) { try document.move(in: ["doors"], from: 0, to: 2) }
    try document.remove(at: ["windows", 0])
    #expect(document.bytes == Array(Self.file.utf8))
  }
}
