import CommandKit
import GarageCore
import GarageHistory
import GarageHistoryStore
import GarageRuntime
import Platform
import SQLite
import TerminalKit
import TextKit

enum History: Verb {
  private static let since = Option(
    "since", value: "T", help: "Start here (24 hours before the end)")
  private static let until = Option("until", value: "T", help: "End here, or with this day (now)")
  private static let csv = Option("csv", help: "Print CSV")
  private static let graph = Option("graph", short: "g", help: "Draw doors and numbers")

  static let command = Command(
    "history", summary: "Show when doors were open and who opened them, and what sensors said",
    discussion: """
      It reads what watchers and commands have recorded, and never connects to a device. Time \
      without a watcher is shown as a gap.

      T is a duration such as 12h or 7d, a date such as 2026-03-02 or "2 March", today, \
      yesterday or a weekday. A time such as 18:30 may follow the day, or stand alone.
      """,
    operands: [.devices], options: [since, until, graph, csv],
    examples: [
      Example("garagectl history left", "See why the door opened"),
      Example("garagectl history left --since monday --graph", "Draw its week"),
      Example("garagectl history --since 30d --csv", "Export a month for a spreadsheet"),
    ],
    subcommands: [
      Command(
        "clear", summary: "Delete the history of this config, or of some devices",
        discussion: "On a terminal it asks first.", operands: [.devices], options: [.yes],
        examples: [Example("garagectl history clear porch", "Forget one sensor's past")],
        isRisky: true)
    ])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    let workspace = try context.workspace()
    let scope = workspace.historyScope
    let clears = context.invocation.path.last == "clear"
    // A read has no need to wait for a lock, since it can answer from a copy.
    let file = HistoryFile(scope.file, files: workspace.system.files, busyTimeout: clears ? 2 : 0.2)
    defer { file.takeNotices().forEach(workspace.diagnostics.warn) }
    context.loop.wait { done in workspace.flushWatcher { done(()) } }
    if clears { return try clear(file, of: workspace, context) }
    guard [graph, .json, csv].filter(context.has).count <= 1 else {
      throw Failure(.usage, "use one of --graph, --json and --csv")
    }
    let clock = BootClock.current
    let calendar = Calendar(now: clock.now.wall)
    let time = try time(context, calendar, keep: scope.keep)
    let chosen = try choose(
      context.operands, from: file, of: workspace, with: workspace.config.devices(matching:))
    let wanted = chosen.map { Set($0.map(\.device)) }
    var (histories, gaps) = try attempt("read", file) { () throws(SQLiteError) in
      try file.read(time, in: scope, at: clock) { wanted?.contains($0) ?? true }
    }
    if !workspace.config.history.isOn {
      workspace.diagnostics.warn("nothing new is recorded, since the config has history off")
    }
    if chosen != nil { gaps = Intervals(histories.flatMap(\.gaps)).ranges }
    guard context.has(.json) || context.has(csv) else {
      if chosen == nil { histories.removeAll(where: \.isEmpty) }
      show(histories, in: time, calendar, asGraphs: context.has(graph), isWatched: gaps != [time])
      return .done
    }
    var export = HistoryExport(context.has(csv) ? .csv : .json, calendar)
    export.export(histories, gaps: gaps) {
      Console.output.write($0)
      return Console.loss == nil
    }
    return .done
  }

  private static func time(_ context: CommandContext, _ calendar: Calendar, keep: Seconds?)
    throws(Failure)
    -> Range<Seconds>
  {
    let end = min(try context.time(until, calendar)?.upperBound ?? .infinity, calendar.now)
    let start = try context.time(since, calendar)?.lowerBound ?? end - .day
    guard start <= end else {
      let later = start > calendar.now ? "in the future" : "after --until"
      throw Failure(.usage, "--since is \(calendar.moment(start)), which is \(later)")
    }
    return min(max(start, calendar.now - (keep ?? .infinity)), end)..<end
  }

  /// Nil for all. A device that has left the config goes by its last name.
  private static func choose(
    _ names: [String], from file: HistoryFile, of workspace: Workspace,
    with find: ([String]) throws(Failure) -> [Device]
  )
    throws(Failure) -> [(place: Int, device: HistoryDevice)]?
  {
    guard !names.isEmpty else { return nil }
    let all = try attempt("read", file) { () throws(SQLiteError) in
      try file.devices(in: workspace.historyScope)
    }
    var wanted: Set<String> = []
    for name in names {
      let isStored = all.contains { $0.name.lowercased() == name.lowercased() }
      let matches = isStored ? [name] : try find([name]).map(\.name)
      wanted.formUnion(matches.map { $0.lowercased() })
    }
    return all.enumerated().filter { wanted.contains($1.name.lowercased()) }.map { ($0, $1) }
  }

  private static func show(
    _ histories: [DeviceHistory], in time: Range<Seconds>, _ calendar: Calendar, asGraphs: Bool,
    isWatched: Bool
  ) {
    let end = time.upperBound == calendar.now ? "now" : calendar.moment(time.upperBound)
    var lines = [Line("From \(calendar.moment(time.lowerBound)) until \(end)", .faint)]
    let width = ThisProcess.variable("COLUMNS").flatMap { Int($0) } ?? Console.output.size.columns
    for history in histories {
      let view = HistoryView(history, calendar)
      let graph = asGraphs ? view.graph(width: min(max(width, 0), 1000)) : []
      lines += [Line(), view.heading] + (graph.isEmpty ? view.list : [Line()] + graph)
    }
    if !isWatched {
      lines += [
        Line(), Line("No watcher was connected. `garagectl service install` keeps one running."),
      ]
    } else if histories.isEmpty {
      lines += [Line(), Line("Nothing was recorded.")]
    }
    let terminal = Capabilities(variable: ThisProcess.variable)
    let isTerminal = Console.output.isTerminal
    var bytes: [UInt8] = []
    for line in lines {
      let text = line.text(
        isStyled: isTerminal && terminal.canDraw && terminal.hasColour,
        isASCII: asGraphs && !terminal.hasUnicode)
      bytes += (text + "\n").utf8
    }
    Console.output.write(bytes)
  }

  private static func clear(_ file: HistoryFile, of workspace: Workspace, _ context: CommandContext)
    throws(Failure) -> ExitCode
  {
    let chosen = try choose(
      context.operands, from: file, of: workspace, with: workspace.config.devices(named:))
    let subject = chosen?.map(\.device.name.escaped).listed(conjunction: "and") ?? "every device"
    guard
      context.has(.yes)
        || Prompt.confirmUnlessScripted("Delete the history of \(subject) for good?")
    else { throw Failure(.no, "nothing was deleted") }
    if file.hasRecords(for: workspace.historyScope) {
      try attempt("clear", file) { () throws(SQLiteError) in
        try file.clear(chosen?.map(\.place), in: workspace.historyScope)
      }
    }
    context.say("cleared the history of \(subject)")
    return .done
  }

  static func attempt<Value>(
    _ verb: String, _ file: HistoryFile, _ work: () throws(SQLiteError) -> Value
  )
    throws(Failure) -> Value
  {
    do { return try work() } catch {
      throw Failure(.usage, "cannot \(verb) the history in \(file.path.escaped): \(error)")
    }
  }
}

extension CommandContext {
  /// The day or moment that follows `option`.
  func time(_ option: Option, _ calendar: Calendar) throws(Failure) -> Range<Seconds>? {
    guard let text = invocation.value(of: option) else { return nil }
    return try TypedTime.span(of: text, for: option.flag, calendar)
  }
}
