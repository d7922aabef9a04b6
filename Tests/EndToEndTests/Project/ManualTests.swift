import Foundation
import JSON
import Testing

/// Runs the examples of the README and of docs/.
@Suite(.endToEnd) struct ManualTests {
  /// These would reach another machine or systemd, wait for a person, or never end.
  private static let unrunnable = [
    "init", "watch", "simulate", "--config sim.json", "service", "alert test", "notifier test",
    "discover --brickd", "discover --esphome",
    "trigger gate", "add agent",
  ]

  private func runExamples(of page: Manual, in home: Home) throws {
    let commands = page.blocks(in: "sh", "console").flatMap(\.lines)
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
    arguments: [
      ("other-devices", "Electric Imp agents"), ("alerts", nil),
      ("own-devices", "Switches, sliders and buttons"),
      ("history", nil), ("backup", "Back up"), ("doors", nil), ("scripting", nil),
    ])
  func theseWorkOnTheSimulatedHome(page: String, section: String?) throws {
    let home = try Home()
    _ = try home.simulate(home.broker.url)
    try runExamples(of: Manual("docs/\(page).md", section: section), in: home)
  }

  @Test(arguments: [
    ("other-devices", "Adafruit IO"), ("other-devices", "Tinkerforge relays"), ("brokers", nil),
    ("devices", nil),
    ("own-devices", "Doors"), ("set-up", nil),
  ])
  func theseWorkOnANewConfig(page: String, section: String?) throws {
    let home = try Home()
    try home.configure(["account": ["username": "ada"], "sensors": [["name": "porch"]]])
    try runExamples(of: Manual("docs/\(page).md", section: section), in: home)
  }

  @Test func theReadmeWorksOnARatgdo() throws {
    let home = try Home()
    _ = try home.simulate(home.broker.url, "--preset", "ratgdo", "--id", "home/Garage")
    try home.configure([:])
    try runExamples(of: Manual("README.md"), in: home)
  }

  @Test func everyLinkLeadsSomewhereAndTheReadmeListsEveryPage() throws {
    let pages = try FileManager.default.subpathsOfDirectory(atPath: Home.project + "/docs")
      .filter { $0.hasSuffix(".md") }.map { "docs/" + $0 }
    let readme = try Manual("README.md").text
    #expect(pages.filter { !readme.contains("](\($0))") } == [])
    for page in pages + ["README.md", "CHANGELOG.md"] {
      for link in try Manual(page).text.matches(of: /\]\(([^):#]*)(?:#([^)]*))?\)/) {
        let folder = page.split(separator: "/").dropLast().map { $0 + "/" }.joined()
        let path = link.1.isEmpty ? page : folder + link.1
        #expect(FileManager.default.fileExists(atPath: "\(Home.project)/\(path)"), "in \(page)")
        guard let anchor = link.2 else { continue }
        #expect(try Manual(path).anchors.contains(String(anchor)), "\(link.0) in \(page)")
      }
    }
  }

  @Test func theConfigOfTheControlsIsValid() throws {
    let home = try Home()
    let block = try Manual("docs/own-devices.md").block(in: "json")
    let lists = try JSONValue(parsing: Array(block.utf8))
    try home.configure(lists.merging(["doors": [home.door().entry()]]))
    #expect(try home.run("list").errors == "")
  }
}
