import CommandKit
import GarageCore
import GarageRuntime
import GarageSetup
import GarageViews
import Platform
import TerminalKit

enum Watch: Verb {
  private static let plain = Option("plain", help: "Print one line an event, even on a terminal")
  private static let all = Option("all", help: "Print lines, with repeats of a state too")
  private static let screen = Option(
    "screen", value: "NAME", help: "Start on this screen; as lines, show only its devices")
  private static let ascii = Option(
    "ascii", help: "Draw the dashboard in ASCII only. It has no effect on lines")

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
    options: [plain, .format, all, screen, ascii],
    examples: [
      Example("garagectl watch", "Watch every device"),
      Example("garagectl watch --json left", "Feed one door's events to a script"),
      Example("garagectl watch left --format '{text}'", "Feed a status bar a line for each change"),
    ])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    try run(context, greeting: nil)
  }

  /// The dashboard shows `greeting` until it is dismissed.
  static func run(_ context: CommandContext, greeting: String?) throws(Failure) -> ExitCode {
    let style =
      try context.lineFormat().map(EventView.Style.format) ?? (context.has(.json) ? .json : .text)
    let workspace = try context.workspace()
    let start = try context.invocation.value(of: screen).map(workspace.config.screen(named:))
    guard start == nil || context.operands.isEmpty else {
      throw Failure(.usage, "give names or --screen, not both")
    }
    var terminal = Capabilities(variable: ThisProcess.variable)
    if context.has(ascii) { terminal.hasUnicode = false }
    // --verbose would write all over the dashboard, unless it goes elsewhere.
    let wantsLines =
      [plain, .json, .format, all].contains(where: context.has)
      || (context.has(.verbose) && Console.errors.isTerminal)
    let draws = !wantsLines && terminal.canDraw && FullScreen.isPossible
    let (session, loop) = (context.session(workspace), context.loop)
    let names = (draws ? nil : start?.tiles) ?? context.operands
    let watcher = try Watcher(names: names, in: workspace, links: session.connector)
    (HookMark.current ?? .real).handDown()
    var isOver = false
    loop.on(Signal.ending) { _ in isOver = true }
    var dashboard: DashboardSession?
    let console = QueuedConsole(on: loop)
    // A signal must end it even while nothing reads its output.
    defer { console.close(timeout: 0.25) }
    if draws {
      try checkUser(for: watcher.runtime, on: loop) { isOver }
      dashboard = DashboardSession(
        watcher, screen: start?.name, hasNames: !names.isEmpty, terminal, on: loop
      ) { isOver = true }
      if let greeting { dashboard?.notify(greeting, .plain, isLasting: true) }
      watcher.start()
    } else {
      let printer = EventPrinter(watcher, style, showsRepeats: context.has(all))
      console.output.caughtUp = printer.showDropped
      Console.onLoss = { loss in
        guard case .failed(let error) = loss else {
          isOver = true
          return
        }
        let text = "cannot write the output of watch: \(error); it goes on guarding"
        complain("warning: " + text)
        workspace.log.add("warning: " + text)
      }
      watcher.runtime.add(printer)
      watcher.start(firstLook: printer.showTheSilent)
    }
    if let reporter = ServiceReporter(watcher.runtime, on: loop) { watcher.runtime.add(reporter) }
    ThisProcess.releaseStartUpPages()
    loop.run { isOver }
    dashboard?.leaveScreen()
    session.shutDown(watcher.runtime)
    return .done
  }

  /// Waits for the user check, if the config asks for one before the dashboard.
  private static func checkUser(for runtime: Runtime, on loop: EventLoop, isCancelled: () -> Bool)
    throws(Failure)
  {
    guard let check = runtime.workspace.config.login, check.scope.contains(.dashboard) else {
      return
    }
    if Console.errors.isTerminal { Console.errors.line(check.prompt.capitalizedFirst + "...") }
    var refusal: String? = "the user check was cancelled"
    let question = runtime.commands.userCheck.ask(check) { refusal = $0 }
    loop.run { !question.isActive || isCancelled() }
    question.cancel()
    guard let refusal else { return }
    runtime.workspace.log.add("dashboard: \(refusal)", isRoutine: true)
    throw Failure(.refused, refusal)
  }
}
