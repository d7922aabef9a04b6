import Foundation
import JSON
import Testing

/// Every release must open the files in Tests/Releases, which earlier ones wrote.
@Suite(.endToEnd) struct CompatibilityTests {
  private let home: Home

  init() throws {
    home = try Home()
    try write(try Self.released("config.json"), to: home.configFile)
  }

  private static func released(_ file: String) throws -> String {
    try read("\(Home.project)/Tests/Releases/1.0/\(file)")
  }

  @Test func theConfigOpensWholeAndSurvivesAnEdit() throws {
    let list = try home.run("list", "--json")
    #expect(list.errors == "")
    let stored = try JSONValue(parsing: Array(Self.released("config.json").utf8))
    for section in try list.json.members ?? [] {
      #expect(section.value.array?.count == stored[section.key]?.array?.count, "\(section.key)")
    }
    try home.run("add", "sensor", "loft")
    try home.run("remove", "loft")
    #expect(try read(home.configFile) == Self.released("config.json"))
  }

  @Test func theSavedReadingsAreFound() throws {
    try write(try Self.released("state.json"), to: home.stateFile)
    for (name, state) in [("left", "open"), ("right", "closed"), ("heat", "19.5"), ("light", "on")]
    {
      let status = try home.run("status", name, "--cached")
      #expect([status.output, status.errors] == [state + "\n", ""])
    }
  }

  @Test func theLogIsReadAndAddedTo() throws {
    let log = try Self.released("garagectl.log")
    try write(log, to: home.stateFolder + "/garagectl.log")
    #expect(try home.run("log", "--since", "3650d").output == log)
    try home.run("snooze", "left", "1h")
    #expect(home.log.lines.dropLast() == log.lines[...])
  }

  @Test func aRaisedAlertIsRemembered() throws {
    // The file's name stands for the config's path, so a snooze is made to learn it.
    try home.run("snooze", "left", "1h")
    let folder = home.stateFolder + "/alerts"
    let snoozes = try FileManager.default.contentsOfDirectory(atPath: folder)
    let stem = try #require(snoozes.first { !$0.hasPrefix(".") }?.split(separator: ".").first)
    try write(try Self.released("alerts.json"), to: "\(folder)/\(stem).json")
    let alert = try home.run("alert", "list", "--json").json["alerts"]?[0]
    #expect(alert?["raised_since"]?.string?.hasPrefix("2026-12-25") == true)
  }
}
