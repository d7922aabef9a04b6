import CommandKit
import GarageCore
import GarageRuntime
import Platform

enum Watch: Verb {
  private static let plain = Option("plain", help: "Print one line an event, even on a terminal")
  private static let all = Option("all", help: "Print repeats of a state too")

  static let command = Command(
    "watch", summary: "Follow changes until stopped",
    discussion: "It reconnects for ever. While the link is down, every state is unknown.",
    operands: [
      Operand(
        "NAME", .many, help: "The devices; all that are not hidden if left out",
        completion: .devices)
    ],
    options: [plain, .json, all],
    examples: [
      Example("garagectl watch", "Watch every device"),
      Example("garagectl watch --json left", "Feed one door's events to a script"),
    ])

  static func run(_ call: Call) throws(Failure) -> ExitCode {
    let context = try call.context()
    let watcher = try Watcher(names: call.operands, context: context)
    let printer = EventPrinter(watcher, isJSON: call.has(.json), showsRepeats: call.has(all))
    watcher.run()
    printer.flush()
    return .done
  }
}
