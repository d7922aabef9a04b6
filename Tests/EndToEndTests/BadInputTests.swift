import Foundation
import JSON
import Testing

/// Each mistake ends in exit code 2 and a line that names it.
@Suite(.endToEnd) struct BadInputTests {
  let home: Home

  init() throws { home = try Home() }

  private func complaint(_ arguments: String...) throws -> String {
    let run = try home.run(arguments, exits: 2)
    #expect(run.output == "" && run.errors.lines.count == 1, "\(run)")
    return run.errors
  }

  @Test func noConfig() throws { #expect(try complaint("status").contains("garagectl init")) }

  @Test func brokenJSON() throws {
    try write("{\n  \"doors\": [\n    { \"name\" \"left\" }\n  ]\n}\n", to: home.configFile)
    let message = try complaint("status")
    #expect(message.contains("config.json") && message.contains(/3\D+14/), "\(message)")
  }

  @Test func aNewerConfig() throws {
    try home.configure(["version": 2])
    #expect(try complaint("status").contains("version"))
  }

  @Test(arguments: [
    (["status", "lefft"], "left"), (["open", "porch"], "porch"), (["stauts"], "status"),
    (["status", "--jsno"], "--json"), (["status", "--timeout", "soon"], "soon"),
    (["status", "--timeout", "-1"], "timeout"), (["is", "left"], "STATE"),
    (["wait", "left", "clsoed"], "closed"), (["status", "--config", "/"], "director"),
    (["status", "--config", "/dev/zero"], "/dev/zero"),
  ])
  func aBadArgument(arguments: [String], hint: String) throws {
    let door = try home.door()
    try home.configure(["doors": [door.entry()], "sensors": [["name": "porch"]]])
    let run = try home.run(arguments, exits: 2)
    #expect(run.errors.contains(hint), "\(run)")
    #expect(try home.broker.clientIDs == [])
  }

  @Test(arguments: ["state_topic", "command_topic"], ["a/#", "a/+/b", "", "a\u{0}b", "a\nb"])
  func aBadTopic(key: String, topic: String) throws {
    try home.configure(["doors": [home.door().entry(.object([JSONMember(key, .string(topic))]))]])
    #expect(try complaint("open", "left").contains(key))
  }

  @Test(arguments: [
    "", "http://127.0.0.1", "mqtt://", "mqtt://127.0.0.1:0", "mqtt://127.0.0.1:65536",
    "mqtt://127.0.0.1:port", "mqtt://[::1", "unix://",
    "unix:///" + String(repeating: "a", count: 200),
  ])
  func aBadURL(url: String) throws {
    try home.configure(["sensors": [["name": "porch"]]], url: url)
    #expect(try complaint("status").contains("url"))
  }

  @Test func anUnknownKeyIsOnlyAWarning() throws {
    try home.configure(["doors": [home.door().entry(["travel_tmie": 3])]])
    let status = try home.run("status", "left")
    #expect(status.output == "closed\n" && status.errors.contains("travel_time"))
  }

  @Test func helpAndVersionNeedNoConfig() throws {
    #expect(try home.run("--help").output.contains("status"))
    #expect(try home.run("open", "--help").output.contains("--dry-run"))
    #expect(try home.run("--version").output.contains(/garagectl \d+\.\d+/))
  }
}
