import CommandKit

/// A small program with one of everything.
enum Sample {
  static let config = Option("config", value: "FILE", help: "Use this file", completion: .files)
  static let follow = Option("follow", short: "f", help: "Keep going")
  static let tag = Option("tag", value: "TAG", help: "Add a tag", isRepeatable: true)
  static let hidden = Option(
    "hidden", value: "BOOL", implied: "true", help: "Hide it",
    completion: .words(["true", "false"]))

  static let program = Program(
    name: "tool", version: "1.0", summary: "Does things",
    groups: [
      CommandGroup(
        "Things",
        [
          Command(
            "set", summary: "Set a thing", discussion: ".dots and 'quotes' at 5 °C stay text.",
            operands: [
              Operand("NAME", help: "The thing", completion: .list("things")),
              Operand("VALUE", .optional, help: String(repeating: "A long story. ", count: 12)),
            ], options: [tag, hidden], examples: [Example("tool set lamp --tag a", "Tag the lamp")]),
          Command(
            "log", summary: "Show the log", options: [follow],
            subcommands: [Command("clear", summary: "Empty the log")]),
        ])
    ], globalOptions: [config])

  static func parse(_ line: String) throws(UsageError) -> Request {
    try program.parse(line.split(separator: " ", omittingEmptySubsequences: false).map(String.init))
  }
}
