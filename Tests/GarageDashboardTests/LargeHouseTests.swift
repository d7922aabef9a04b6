import GarageCore
import GarageDashboard
import JSON
import Testing

/// Finding a device among many.
@Suite struct LargeHouseTests {
  private var desk: Desk

  init() throws {
    let titles =
      ["Temperature", "Humidity", "Motion"].map { "Living Room \($0)" }
      + (4...45).map { "Bedroom Window Contact \($0)" }
    let sensors = zip(titles, 1...).map { title, number -> JSONValue in
      ["name": .string("s\(number)"), "title": .string(title)]
    }
    desk = try Desk(
      [
        "sensors": .array(sensors),
        "screens": [["name": "All", "tiles": ["s*"]], ["name": "One", "tiles": ["s2"]]],
      ], retained: ["s1": "21.5"])
  }

  @Test mutating func titlesAreCutWhereTheyDifferLeast() {
    let text = desk.text()
    for ending in ["…Temperature", "…Humidity", "…Motion", "…12"] { #expect(text.contains(ending)) }
  }

  @Test mutating func theListShowsAllAt80By24AndIsRemembered() {
    desk.type("v")
    let text = desk.text()
    #expect((4...45).allSatisfy { text.contains("…\($0) ") } && text.contains("21.5"))
    #expect(Memory(json: desk.dashboard.memory.json).isList)
  }

  @Test mutating func aSearchCoversAllScreensAndItsLettersAreNoCommands() {
    desk.type("2/room motioq")
    desk.press(.backspace, .enter)
    #expect(desk.text().contains("Motion") && !desk.text().contains("Humidity"))
    #expect(desk.requests == [])
    desk.press(.escape)
    #expect(desk.text().contains("Humidity") && !desk.text().contains("Motion"))
  }

  @Test mutating func aRaisedAlertMarksItsTileAndItsTabs() {
    desk.dashboard.mark([RaisedAlert("s1-hot", about: "s1")]) { _ in nil }
    let rows = desk.text().split(separator: "\n")
    #expect(rows[0].contains("[All]!!") && !rows[0].contains("One!") && rows[1].contains("!! "))
  }
}
