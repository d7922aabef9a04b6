import Foundation
import JSON
import Testing

/// Holds for the whole table of verbs, as help lists it.
@Suite(.endToEnd) struct FlagTests {
  /// Each command's own flags, with a value for those that take one.
  private func table(_ home: Home) throws -> [[String]: [[String]]] {
    var routes = try home.run("__complete", "help", "").output.lines.map { [$0] }
    var table: [[String]: [[String]]] = [:]
    while let route = routes.popLast() {
      let help = try home.run(route + ["--help"]).output
      table[route] = help.lines.compactMap { $0.firstMatch(of: /^  (?:-., )?(--[a-z-]+)( [A-Z])?/) }
        .filter { !["--config", "--verbose", "--help"].contains($0.1) }
        .map { [String($0.1)] + ($0.2 == nil ? [] : ["1"]) }
      guard help.contains("\nCommands:") else { continue }
      routes += try home.run(["__complete", "help"] + route + [""]).output.lines.map {
        route + [$0]
      }
    }
    return table
  }

  @Test func aFlagBeforeASubcommandThatLacksItIsRefused() throws {
    let home = try Home()
    let table = try table(home)
    var tried = 0
    for (route, own) in table where route.count == 2 {
      for flag in table[[route[0]]] ?? [] where !own.contains(flag) {
        let errors = try home.run([route[0]] + flag + [route[1]], exits: 2).errors
        #expect(errors.contains("\(route.joined(separator: " ")) has no flag \(flag[0])"))
        tried += 1
      }
    }
    #expect(tried > 15)
  }

  @Test func everyJSONHasAnObjectForExit2() throws {
    let home = try Home()
    try write("{", to: home.configFile)
    let routes = try table(home).filter { $1.contains(["--json"]) }.keys
    #expect(routes.count > 15)
    for route in routes {
      // Without a mistake in the line, these would succeed, or report the config in their own way.
      let needsNoConfig = ["demo", "presets", "doctor"].contains(route[0])
      for line in [route + ["--json", "--no-such-flag"]]
        + (needsNoConfig ? [] : [route + ["--json"]])
      {
        let run = try home.run(line, exits: 2)
        let message = try #require(try run.json["message"]?.string, "\(line)")
        #expect(try run.json["exit"] == 2 && run.errors == "garagectl: \(message)\n")
      }
    }
  }

  @Test(arguments: ["status --json", "close --all --json"])
  func anAnswerThatEndsInExit2HasItsMessageToo(line: String) throws {
    let home = try Home()
    try write(#"{"doors": [{"name": "left", "state_topic": "left"}]}"#, to: home.configFile)
    let json = try home.type(line, exits: 2).json
    #expect(json["exit"] == 2 && json["message"]?.string?.isEmpty == false)
  }

  @Test(arguments: [
    ("discover --secret x", "goes with --brickd"), ("demo --config x", "has no flag --config"),
    ("simulate --preset adabox --brickd-port 1", "no brickd"),
    ("service --system --user me", "goes with install"), ("broker a --url b", "given twice"),
    ("init --no-check --broker a --url b", "given twice"),
    ("edit porch --title a --unset title", "two flags"),
    ("status --cached --timeout x", "cannot be"),
  ])
  func aFlagThatWouldBeIgnoredIsRefused(line: String, words: String) throws {
    let home = try Home()
    try home.type("add sensor porch")
    #expect(try home.type(line, exits: 2).errors.contains(words))
  }
}
