import CommandKit
import GarageConfig
import GarageCore
import GarageLinks
import GarageViews
import ImpAgent
import JSON
import Platform
import TextKit

enum Agents: Verb {
  private static let baseURL = Option("base-url", value: "URL", help: "Where the new agents are")

  static let command = Command(
    "agent", summary: "Manage Electric Imp agents",
    discussion: "Add one with `garagectl add agent NAME --agent-id -`, which asks for its ID.",
    examples: [
      Example("garagectl agent info clock", "Find out what the device named clock can do")
    ],
    subcommands: [
      Command(
        "info", summary: "Ask which app a device runs, and save it",
        discussion: "It exits 1 if the app is not known. apps.json, beside the config, can add it.",
        operands: [Operand("NAME", help: "The agent", completion: .list("agent"))],
        options: [.timeout],
        examples: [Example("garagectl agent info clock", "See its app, actions and controls")]),
      Command(
        "apps", summary: "List the apps that are known",
        examples: [Example("garagectl agent apps", "Check that apps.json is read")]),
      Command(
        "export", summary: "Print the agents that are not hidden, as Controller's sync string",
        discussion: "It holds their IDs, so a file that it goes to is made unreadable to others.",
        examples: [Example("garagectl agent export > agents.txt", "Save them for another machine")]),
      Command(
        "import", summary: "Replace the agents with those of a sync string",
        discussion: "It shows what changes, and asks first.",
        operands: [
          Operand("FILE", .optional, help: "Standard input if left out", completion: .files)
        ],
        options: [.yes, .dryRun, baseURL],
        examples: [Example("garagectl agent import agents.txt", "Take over another machine's list")]
      ),
    ], needsSubcommand: true)

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    switch context.invocation.path.last {
    case "info": return try info(context)
    case "export": try export(context)
    case "import": return try takeOver(context)
    default: list(try context.file.apps.apps().apps, context)
    }
    return .done
  }

  private static func list(_ apps: [AgentApp], _ context: CommandContext) {
    guard !context.has(.json) else {
      let all = apps.map { json($0, code: $0.code) }
      return Console.output.line((["apps": .array(all)] as JSONValue).compact)
    }
    let rows = apps.map {
      [
        $0.name, $0.code,
        ($0.actions.map(\.name) + $0.controls.map(\.name)).joined(separator: ", "),
      ]
    }
    Console.output.line(Table.text([["APP", "CODE", "TAKES"]] + rows))
  }

  private static func json(_ app: AgentApp?, code: String) -> JSONValue {
    [
      "code": .string(code), "app": JSONValue(app?.name), "supported": .bool(app != nil),
      "actions": .array((app?.actions ?? []).map { .string($0.name) }),
      "controls": .array((app?.controls ?? []).map { .string($0.name) }),
    ]
  }

  private static func info(_ context: CommandContext) throws(Failure) -> ExitCode {
    let workspace = try context.workspace()
    let device = try workspace.config.device(named: context.operands[0])
    guard let agent = device.agent else {
      throw Failure(.usage, "\(device.name) is \(device.kind.withArticle), not an agent")
    }
    let apps = try context.file.apps.apps()
    let deadline = context.start + (try context.timeout(for: []))
    let countdown = Countdown(for: context) {
      ("asking \(agent)", deadline)
    }
    let answer = context.loop.wait {
      AgentQuestion(
        to: agent, about: "app", paths: AgentInfo.paths, deadline: deadline,
        context: context.session(workspace).connector.context,
        read: AgentInfo.init, done: $0)
    }
    countdown.finish()
    let code = try answer.get().appCode
    try context.file.edit {
      try $0.set(.string(code), at: try ListItem(agent.name, in: $0.root).path + ["app"])
    }
    show(apps[code], code: code, of: agent.name, context)
    return apps[code] == nil ? .no : .done
  }

  private static func show(
    _ app: AgentApp?, code: String, of name: String, _ context: CommandContext
  ) {
    if context.has(.json) {
      let members = [JSONMember("name", .string(name))] + (json(app, code: code).members ?? [])
      Console.output.line(JSONValue.object(members).compact)
    } else if let app {
      let rows =
        app.actions.map {
          ["  trigger \(name) \($0.name)", $0.wipesSettings ? "wipes its settings" : ""]
        }
        + app.controls.map { ["  set \(name) \($0.name) VALUE", $0.advice] }
      let lines = ["\(name) runs \(app.name), which is supported"] + Table.lines(rows)
      Console.output.line(lines.joined(separator: "\n"))
    } else {
      Console.output.line(
        "\(name) runs \(code), which is not supported; describe it in \(context.file.apps.path.escaped)"
      )
    }
  }

  private static func export(_ context: CommandContext) throws(Failure) {
    let apps = try context.file.apps.apps()
    let entries = try context.workspace().config.devices.filter { !$0.isHidden }.compactMap(\.agent)
      .map {
        let code = $0.app.map { apps[$0]?.code ?? $0 } ?? ""
        return SyncString.Entry(
          name: $0.name, agentID: $0.id, appCode: code.isPlainToken ? code : "")
      }
    // The shell has made the file that this goes to, for all to read.
    _ = try? context.file.files.makePrivate("/dev/stdout")
    let text = SyncString.text(of: entries)
    if context.has(.json) { context.say(text) } else { Console.output.write(text.utf8) }
  }

  private static func takeOver(_ context: CommandContext) throws(Failure) -> ExitCode {
    let (wanted, apps) = (try syncString(at: context.operands.first), try context.file.apps.apps())
    let plan = {
      AgentImport(wanted, into: $0, apps: apps, baseURL: context.invocation.value(of: baseURL))
    }
    let shown = plan(try context.file.documentOrBlank().root)
    func change(_ document: inout JSONDocument) throws {
      guard plan(document.root) == shown else {
        throw Failure(.usage, "the agents were changed meanwhile; nothing was saved")
      }
      let old = document.root
      try document.set(.array(shown.entries), at: ["agents"])
      try document.carry(shown.renames, since: old)
    }
    _ = try context.file.preview(change)
    context.say(
      shown.changes.isEmpty ? "nothing changes" : shown.changes.joined(separator: "\n"))
    guard !shown.changes.isEmpty, !context.has(.dryRun) else { return .done }
    // The answer holds the changes back until the end, and the question comes before that.
    if context.has(.json), !context.has(.yes) { shown.changes.forEach(Console.errors.line) }
    guard context.has(.yes) || (Prompt.isPossible && Prompt.confirm("Save this?", default: false))
    else {
      throw Failure(
        .refused, "nothing was saved" + (Prompt.isPossible ? "" : "; add --yes to save it"))
    }
    try context.edit(change)
    return .done
  }

  private static func syncString(at path: String?) throws(Failure) -> [SyncString.Entry] {
    let file = path == "-" ? nil : path
    do {
      let text = String(
        decoding: try File.read(file ?? "/dev/stdin", limit: 1 << 20), as: UTF8.self)
      // A command that has failed before a pipe must not cost every agent its secret ID.
      guard !text.trimmed().isEmpty else { throw Failure(.usage, "it is empty") }
      return try SyncString.entries(in: text)
    } catch {
      let source = file?.escaped ?? "standard input"
      throw Failure(.usage, "cannot import \(source): \(Backup.reason(for: error))")
    }
  }
}

extension Option {
  static let yes = Option("yes", help: "Go ahead without asking").risky()
}
