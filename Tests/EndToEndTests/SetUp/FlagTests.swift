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
        .filter { !["--config", "--json", "--verbose", "--help"].contains($0.1) }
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
    #expect(tried == 12)
  }

  @Test func everyJSONHasAnObjectForExit2() throws {
    let home = try Home()
    try write("{", to: home.configFile)
    let routes = try table(home).keys
    #expect(routes.count > 60)
    for route in routes {
      // Without a mistake in the line, these would succeed, or report the config in their own way.
      let needsNoConfig =
        ["demo", "presets", "doctor", "service", "man", "schema", "simulate", "check"].contains(
          route[0])
        || route == ["agent", "apps"]
      let code: Int32 = route == ["check"] ? 3 : 2
      for line in [route + ["--json", "--no-such-flag"]]
        + (needsNoConfig ? [] : [route + ["--json"]])
      {
        let run = try home.run(line, exits: code)
        let message = try #require(try run.json["message"]?.string, "\(line)")
        #expect(try run.json["exit"]?.int == Int(code) && run.errors == "garagectl: \(message)\n")
      }
    }
  }

  @Test func everyVerbAnswersInJSON() throws {
    let home = try Home()
    try home.configure(["doors": [home.door().entry()]])
    try home.script("sendmail", "cat >/dev/null")
    try home.script("systemctl", "echo ActiveState=active")
    let lines = [
      "init --url \(try home.broker.url)", "account", "broker", "login", "presets", "doctor",
      "status", "is left closed", "wait left closed", "check", "metrics", "topics --listen 0.1",
      "discover", "close left", "open left --dry-run", "add switch lamp --state-topic lamp",
      "add sensor heat", "add door side --state-topic s --command-topic c --payload-stop stop",
      "add slider fan --state-topic fan", "add button bell --command-topic bell",
      "add scene night --steps 'close left'", "add screen drive --tiles left",
      "add rule bed --at 22:00 --do 'close left' --unwarned", "trigger bell",
      "set lamp on --no-wait", "stop side --dry-run --timeout 1", "hold left", "publish left",
      "add notifier a --type command --command true", "notifier add b --type mail --to me",
      "add alert left", "alert add heat", "alert", "alert list", "alert test", "snooze left 1h",
      "notifier", "notifier list", "notifier test a", "alert remove left", "notifier remove b",
      "edit heat --title Heat", "move side --before left", "remove fan", "list", "history", "log",
      "log mail me", "backup b.tar", "restore b.tar --force", "log clear", "history clear",
      "add agent clock --agent-id abcdefghijkl", "agent apps", "agent export",
      "agent import agents --dry-run", "completions bash", "man", "schema --markdown",
      "service install --print", "service install", "service status", "service uninstall",
    ]
    try home.script("garagectl", #"exec '\#(Home.program)' "$@""#)
    for line in lines {
      if line.hasPrefix("agent import") {
        try write(home.type("agent export").output, to: home.path + "/agents")
      }
      let run = try Child(
        ["sh", "-c", "garagectl \(line) --json"], environment: home.environment, folder: home.path)
      let code = try run.wait()
      let objects = try run.output.lines.map { try JSONValue(parsing: Array($0.utf8)) }
      #expect(code != 2 && !objects.isEmpty && objects.allSatisfy { $0.members != nil }, "\(run)")
      #expect(objects.allSatisfy { $0["exit"]?.int ?? Int(code) == Int(code) }, "\(run)")
    }
    // These run until they are stopped or need a device, and have tests of their own.
    let elsewhere = ["watch", "demo", "simulate", "agent info"]
    let untried = try table(home).keys.map { $0.joined(separator: " ") }.filter { route in
      !(lines + elsewhere).contains { ($0 + " ").hasPrefix(route + " ") }
    }
    #expect(untried == [])
  }

  @Test func theMessageIsWhatWouldHaveBeenPrinted() throws {
    let home = try Home()
    #expect(
      try home.type("add sensor a --json").json == ["exit": 0, "message": "added sensor a"])
    #expect(try home.type("log --json").output == "")
    try write("2026-03-02T18:02:11+01:00 a is 5\n", to: home.stateFolder + "/garagectl.log")
    #expect(
      try home.type("log --json").json == [
        "time": "2026-03-02T18:02:11+01:00", "message": "a is 5",
      ])
    try home.type("notifier add bad --type command --command false")
    let json = try home.type("alert test --json", exits: 4).json
    #expect(json["exit"] == 4 && json["message"]?.string?.hasPrefix("bad: ") == true)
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
