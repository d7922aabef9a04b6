import CommandKit
import GarageCore
import GarageRuntime
import GarageViews
import JSON
import Platform
import TextKit

enum Status: Verb {
  private static let cached = Option(
    "cached", help: "Print the saved readings, without connecting")

  static let command = Command(
    "status", summary: "Print the current states",
    discussion: """
      With one name it prints the state alone, otherwise a table. It exits 3 if a named device, or \
      with no names any door that has a state source, has no current state or is only assumed \
      closed.
      """,
    operands: [.devices],
    options: [.format, cached, .timeout],
    examples: [
      Example("garagectl status", "Show every device"),
      Example("garagectl status left", "Print closed, open, or another of its states"),
      Example("garagectl status left --format '{title}: {text}'", "Feed a status bar"),
    ])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    let format = try context.lineFormat()
    _ = try context.givenTimeout()
    let workspace = try context.workspace()
    let isNamed = !context.operands.isEmpty
    let devices =
      isNamed
      ? try workspace.config.devices(matching: context.operands)
      : workspace.config.devices.filter { $0.kind == .door || !$0.sources.isEmpty }
    if devices.isEmpty {
      workspace.diagnostics.warn("the config has no devices; add one with `garagectl add`")
    }
    if context.has(cached) { return try showSaved(devices, format, context, in: workspace) }

    let snapshot = try context.snapshot(of: devices, in: workspace)
    var failures: [Failure] = []
    for status in snapshot.statuses {
      let matters = isNamed || (status.device.kind == .door && !status.device.sources.isEmpty)
      let failure = matters ? snapshot.failure(of: status) : snapshot.failures[status.name]
      if let failure { failures.append(failure) }
      if let caveat = status.caveat { failures.append(Failure(.noState, caveat)) }
    }
    // A script that reads one word must not mistake a broker's absence for an answer.
    if !isOneWord(context, devices) || snapshot.failures.isEmpty {
      var view = StatusView(snapshot.statuses, from: .current)
      if !isOneWord(context, devices) {
        (view.raised, view.holds) = (raisedAlerts(in: workspace), workspace.holds)
      }
      show(view, of: devices, format, context, failure: failures.max { $0.code < $1.code })
    }
    var said: Set<String> = []
    for failure in failures where said.insert(failure.message).inserted && said.count <= 10 {
      complain(failure.message)
    }
    if said.count > 10 { complain("and \(said.count - 10) more like these") }
    return failures.map(\.code).max() ?? .done
  }

  private static func showSaved(
    _ devices: [Device], _ format: LineFormat?, _ context: CommandContext, in workspace: Workspace
  )
    throws(Failure) -> ExitCode
  {
    let statuses = House(devices, saved: workspace.savedReading).statuses
    var view = StatusView(statuses, from: .current, isCached: true)
    view.holds = workspace.holds
    show(view, of: devices, format, context)
    guard statuses.contains(where: { $0.last != nil }) else {
      throw Failure(.noState, "no reading is saved yet; run status without --cached")
    }
    return .done
  }

  /// What a watcher left behind may be long over.
  private static func raisedAlerts(in workspace: Workspace) -> [String: [String]] {
    let raised = workspace.alerts.raised(among: workspace.config.alerts)
    return raised.isEmpty || workspace.hasWatcher ? raised : [:]
  }

  /// One name gives one word. A pattern gives a table, however few it matches.
  private static func isOneWord(_ context: CommandContext, _ devices: [Device]) -> Bool {
    !context.has(.json) && !context.has(.format)
      && context.operands.map { $0.trimmed().lowercased() }
        == devices.prefix(1).map { $0.name.lowercased() }
      && !devices.isEmpty
  }

  private static func show(
    _ view: StatusView, of devices: [Device], _ format: LineFormat?, _ context: CommandContext,
    failure: Failure? = nil
  ) {
    if let format {
      Console.output.write(view.lines(format).map { $0 + "\n" }.joined().utf8)
    } else if context.has(.json) {
      let reason = failure.flatMap { $0.code == .usage ? $0.code.json($0.message) : nil }
      Console.output.line(JSONValue.object((reason ?? []) + (view.json.members ?? [])).compact)
    } else {
      let lines = isOneWord(context, devices) ? view.words : Table.lines(view.rows)
      Console.output.line(lines.joined(separator: "\n"))
    }
  }
}
