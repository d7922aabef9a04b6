import Foundation
import JSON
import Testing

/// Runs the examples of the README and of docs/.
@Suite(.endToEnd) struct ManualTests {
  /// These would reach another machine or systemd, wait for a person, or never end.
  private static let unrunnable = [
    "init", "watch", "simulate", "--config sim.json", "service", "alert test", "notifier test",
    "discover --brickd",
    "trigger gate", "add agent",
  ]

  private static func blocks(of page: String, in languages: String...) throws -> [String] {
    try read("\(Home.project)/\(page)").components(separatedBy: "```").compactMap { block in
      languages.first { block.hasPrefix($0 + "\n") }.map { String(block.dropFirst($0.count + 1)) }
    }
  }

  private func runExamples(of page: String, in home: Home) throws {
    let commands = try Self.blocks(of: page, in: "sh", "console").flatMap(\.lines)
      .compactMap { $0.wholeMatch(of: /(?:\$ )?garagectl (.*)/).map { String($0.1) } }
      .filter { command in !Self.unrunnable.contains(where: command.hasPrefix) }
    #expect(!commands.isEmpty)
    try home.script("garagectl", "exec '\(Home.program)' \"$@\"")
    for command in commands {
      let shell = try Child(
        ["sh", "-c", "garagectl " + command], environment: home.environment, folder: home.path)
      // `is` may answer no.
      #expect(try shell.wait() <= (command.hasPrefix("is ") ? 1 : 0), "\(shell)")
    }
  }

  @Test(
    .needsCurl,
    arguments: ["agents", "alerts", "controls", "history", "monitoring", "safeguards", "scripting"])
  func theseWorkOnTheSimulatedHome(page: String) throws {
    let home = try Home()
    _ = try home.simulate(home.broker.url)
    try runExamples(of: "docs/\(page).md", in: home)
  }

  @Test(arguments: ["adafruit", "brokers", "devices", "set-up", "tinkerforge"])
  func theseWorkOnANewConfig(page: String) throws {
    let home = try Home()
    try home.configure(["account": ["username": "ada"], "sensors": [["name": "porch"]]])
    try runExamples(of: "docs/\(page).md", in: home)
  }

  @Test func theReadmeWorksOnARatgdo() throws {
    let home = try Home()
    _ = try home.simulate(home.broker.url, "--preset", "ratgdo", "--id", "home/Garage")
    try home.configure([:])
    try runExamples(of: "README.md", in: home)
  }

  @Test func theConfigInThePageOnControlsIsValid() throws {
    let home = try Home()
    let block = try #require(Self.blocks(of: "docs/controls.md", in: "json").first)
    let lists = try JSONValue(parsing: Array(block.utf8))
    try home.configure(lists.merging(["doors": [home.door().entry()]]))
    #expect(try home.run("list").errors == "")
  }
}
