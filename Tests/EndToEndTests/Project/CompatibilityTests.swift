import Foundation
import JSON
import Testing

/// Every release must open the files in Tests/Releases, which it and earlier ones wrote.
@Suite(.endToEnd) struct CompatibilityTests {
  private static let releases = ["1.0", "1.1", "2.0"]
  /// The day on which each one's files were written.
  private static let days = ["1.0": "2026-12-25", "1.1": "2026-12-29", "2.0": "2026-12-31"]

  private func released(_ file: String, by release: String) throws -> String {
    try read("\(Home.project)/Tests/Releases/\(release)/\(file)")
  }

  private func home(of release: String) throws -> Home {
    let home = try Home()
    try write(try released("config.json", by: release), to: home.configFile)
    return home
  }

  @Test(arguments: releases) func theConfigOpensWholeAndSurvivesAnEdit(release: String) throws {
    let home = try home(of: release)
    let list = try home.run("list", "--json")
    #expect(list.errors == "")
    let stored = try JSONValue(parsing: Array(released("config.json", by: release).utf8))
    for section in try list.json.members ?? [] {
      #expect(
        section.value.array?.count == stored[section.key]?.array?.count ?? 0, "\(section.key)")
    }
    try home.run("add", "sensor", "loft")
    try home.run("remove", "loft")
    #expect(try read(home.configFile) == released("config.json", by: release))
  }

  @Test(arguments: releases) func theSavedReadingsAreFound(release: String) throws {
    let home = try home(of: release)
    try write(try released("state.json", by: release), to: home.stateFile)
    for (name, state) in [("left", "open"), ("right", "closed"), ("heat", "19.5"), ("light", "on")]
    {
      let status = try home.run("status", name, "--cached")
      #expect([status.output, status.errors] == [state + "\n", ""])
    }
  }

  @Test(arguments: releases) func theLogIsReadAndAddedTo(release: String) throws {
    let home = try home(of: release)
    let log = try released("garagectl.log", by: release)
    try write(log, to: home.stateFolder + "/garagectl.log")
    #expect(try home.run("log", "--since", "3650d").output == log)
    try home.run("snooze", "left", "1h")
    #expect(home.log.lines.dropLast() == log.lines[...])
  }

  @Test(arguments: releases) func aRaisedAlertIsRemembered(release: String) throws {
    let home = try home(of: release)
    // The file's name stands for the config's path, so a snooze is made to learn it.
    try home.run("snooze", "left", "1h")
    let folder = home.stateFolder + "/alerts"
    let snoozes = try FileManager.default.contentsOfDirectory(atPath: folder)
    let stem = try #require(snoozes.first { !$0.hasPrefix(".") }).prefix { $0 != "." }
    try write(try released("alerts.json", by: release), to: "\(folder)/\(stem).json")
    let alert = try home.run("alert", "list", "--json").json["alerts"]?[0]
    let day = try #require(Self.days[release])
    #expect(alert?["raised_since"]?.string?.hasPrefix(day) == true)
  }

  private func events(in home: Home, of release: String) throws -> String {
    let day = try #require(Self.days[release])
    return try home.run("history", "--since", day, "--until", day, "--json").output
      .lines.filter { !$0.contains(#""event":"gap""#) }.map { $0 + "\n" }.joined()
  }

  @Test(arguments: ["1.1", "2.0"]) func theHistoryIsReadAndAddedTo(release: String) throws {
    let home = try home(of: release)
    try Child.run([
      "install", "-D", "-m600", "\(Home.project)/Tests/Releases/\(release)/history.sqlite",
      home.stateFolder + "/history.sqlite",
    ])
    let stored = try released("history.jsonl", by: release)
    #expect(try events(in: home, of: release) == stored)
    #expect(stored.contains(#""verb":"open","exit":0"#))
    try home.run("broker", home.broker.url)
    let before = try home.run("history", "bell", "--json").output.ranges(of: #""trigger""#).count
    try home.run("trigger", "bell")
    #expect(try events(in: home, of: release).hasPrefix(stored))
    let after = try home.run("history", "bell", "--json").output.ranges(of: #""trigger""#).count
    #expect(after == before + 1)
  }

  @Test func aBackupIsRestoredWithItsHoldAndItsHistory() throws {
    let home = try Home()
    try home.run("restore", Home.project + "/Tests/Releases/2.0/backup.tar")
    #expect(try read(home.configFile) == released("config.json", by: "2.0"))
    let left = try home.run("status", "left", "--cached", "--json").json["devices"]?[0]
    #expect(left?["state"] == "open" && left?["hold"]?["until"] == .null)
    #expect(try events(in: home, of: "2.0") == released("history.jsonl", by: "2.0"))
  }
}
