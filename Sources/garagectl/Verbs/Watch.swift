import CommandKit
import GarageCore
import GarageRuntime
import Platform
import TerminalKit

enum Watch: Verb {
  private static let plain = Option("plain", help: "Print one line an event, even on a terminal")
  private static let all = Option("all", help: "Print lines, with repeats of a state too")
  private static let screen = Option(
    "screen", value: "NAME", help: "Start on this screen; as lines, show only its devices")
  private static let ascii = Option("ascii", help: "Draw with ASCII characters only")

  static let command = Command(
    "watch", summary: "Follow changes until stopped",
    discussion: """
      On a terminal it is a dashboard, where ? lists the keys. Otherwise it prints one line an \
      event. It reconnects for ever. While the link is down, every state is unknown.
      """,
    operands: [
      Operand(
        "NAME", .many, help: "The devices; all that are not hidden if left out",
        completion: .devices)
    ],
    options: [plain, .json, all, screen, ascii],
    examples: [
      Example("garagectl watch", "Watch every device"),
      Example("garagectl watch --json left", "Feed one door's events to a script"),
    ])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    try run(context, greeting: nil)
  }

  /// The dashboard shows `greeting` until it is dismissed.
  static func run(_ context: CommandContext, greeting: String?) throws(Failure) -> ExitCode {
    let workspace = try context.workspace()
    let start = try context.invocation.value(of: screen).map(workspace.config.screen(named:))
    guard start == nil || context.operands.isEmpty else {
      throw Failure(.usage, "give names or --screen, not both")
    }
    var terminal = Capabilities(variable: ThisProcess.variable)
    if context.has(ascii) { terminal.hasUnicode = false }
    // --verbose would write all over the dashboard, unless it goes elsewhere.
    let wantsLines =
      [plain, .json, all].contains(where: context.has)
      || (context.has(.verbose) && Console.errors.isTerminal)
    guard !wantsLines, terminal.canDraw, FullScreen.isPossible else {
      let watcher = try Watcher(names: start?.tiles ?? context.operands, workspace: workspace)
      let printer = EventPrinter(
        watcher, isJSON: context.has(.json), showsRepeats: context.has(all))
      watcher.run()
      printer.flush()
      return .done
    }
    let watcher = try Watcher(names: context.operands, workspace: workspace)
    try context.logIn(for: .dashboard, in: workspace)
    let session = DashboardSession(
      watcher, screen: start?.name, hasNames: !context.operands.isEmpty, terminal)
    if let greeting { session.notify(greeting, .plain, isLasting: true) }
    watcher.run()
    session.finish()
    return .done
  }
}
