import JSON
import Testing

/// `--json` and `--quiet` on the commands that act.
@Suite(.endToEnd) struct ReportTests {
  private let home: Home
  private let left: ScriptedDoor

  init() throws {
    home = try Home()
    left = try home.door("left", state: "closed")
    try home.configure([
      "doors": [left.entry(), home.door("right", state: "stopped").entry()],
      "buttons": [["name": "bell", "command_topic": "bell"]],
      "scenes": [["name": "night", "steps": ["trigger bell", "close left"]]],
    ])
  }

  private func results(_ arguments: String..., exits code: Int32 = 0) throws -> [String] {
    let json = try home.run(arguments + ["--json"], exits: code).json
    #expect(json["exit"]?.int == Int(code))
    return (json["results"]?.array ?? []).map { result in
      ["verb", "name", "exit", "sent", "state"].map { result[$0]?.scalarText ?? "-" }.joined(
        separator: " ")
    }
  }

  @Test func jsonSaysWhatWasSentToEachDevice() throws {
    #expect(try results("open", "left", "--dry-run") == ["open left 0 false closed"])
    #expect(
      try results("open", "--all", exits: 5).sorted() == [
        "open left 0 true open", "open right 5 false stopped",
      ])
    #expect(try results("open", "left") == ["open left 0 false open"])
    #expect(
      try results("trigger", "night") == [
        "trigger bell 0 true -", "close left 0 true closed", "trigger night 0 true -",
      ])
    try home.broker.stop()
    #expect(try results("trigger", "bell", exits: 4) == ["trigger bell 4 false -"])
  }

  @Test func quietLeavesOnlyTheErrors() throws {
    let done = try home.run("open", "left", "--quiet")
    #expect(try done.output + done.errors == "" && left.presses == ["OPEN"])
    let refused = try home.run("open", "right", "-q", exits: 5)
    #expect(refused.output == "" && refused.errors.contains("nothing was sent"))
  }
}
