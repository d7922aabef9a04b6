import CommandKit
import GarageAlerts
import GarageConfig
import GarageCore
import GarageNotifiers
import GarageRuntime
import GarageSetup
import GarageViews
import JSON
import Platform
import TextKit

enum Notifiers: Verb {
  private static let section = ConfigSection.notifiers

  static let command = Command(
    "notifier", summary: "Add, list, test and remove the ways in which alerts reach you",
    discussion: """
      A command gets GARAGECTL_EVENT (change, alert, reminder, clear, blind or seeing), GARAGECTL_NAME, \
      GARAGECTL_STATE, GARAGECTL_PREVIOUS, GARAGECTL_PRIORITY and GARAGECTL_MESSAGE, and the event as JSON on its \
      input. It is run again only if it exits 75.
      """,
    examples: [
      Example("garagectl notifier add phone --type ntfy --url https://ntfy.sh/TOPIC", "Your phone"),
      Example("garagectl notifier add hook --type command --command ~/bin/tell", "A script"),
      Example("garagectl notifier test hook", "See that it reaches you"),
      Example("garagectl notifier list", "See whether anything is undelivered"),
      Example("garagectl notifier remove hook", "Do without it"),
    ],
    subcommands: [
      Add.command("add", for: section, summary: "Add a notifier"),
      Command("list", summary: "List the notifiers, and what waits for them"),
      Command(
        "test", summary: "Send it a test notice now; exit 4 if it fails",
        operands: [Operand("NAME", help: "The notifier", completion: .notifiers)]),
      Command(
        "remove", summary: "Remove a notifier that no alert names",
        operands: [Operand("NAME", help: "The notifier", completion: .notifiers)]),
    ])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    switch context.invocation.path.last {
    case "add": return try Add.run(for: section, context)
    case "remove":
      return try Remove.run(context) { name, all, _ in
        let own = all.filter { $0.section.name == section.name }
        guard let item = try? ListItem(name, among: own) else { throw unknown(name) }
        return item
      }
    case "test":
      let (workspace, name) = (try context.workspace(), context.operands[0])
      guard let notifier = workspace.config.notifier(named: name) else { throw unknown(name) }
      return try test([notifier], in: workspace, context)
    default: try list(context)
    }
    return .done
  }

  /// Sends each a test notice, side by side. Its state is `test`, so that no hook acts on it, and
  /// a door command that a hook runs all the same is a dry run.
  static func test(
    _ notifiers: [Notifier], of rule: AlertRule? = nil, in workspace: Workspace,
    _ context: CommandContext
  ) throws(Failure) -> ExitCode {
    guard !notifiers.isEmpty else {
      throw Failure(.usage, "there is no notifier; add one with `garagectl notifier add`")
    }
    var notice = Notice(
      .alert, alert: rule?.name ?? "test", name: rule?.device ?? "garagectl", state: "test",
      message: "this is a test" + (rule.map { " of the alert \($0.name)" } ?? ""), time: .now)
    notice.isTest = true
    notice.priority = rule?.priority ?? notice.priority
    HookMark.test.handDown()
    CommandTable.hasSent = true
    var codes: [ExitCode] = []
    for notifier in notifiers {
      workspace.send(notice, id: workspace.system.crypto.randomID(), by: notifier) { result in
        codes.append(result == .delivered ? .done : .unreachable)
        let line = "\(notifier.name): \(result.failure ?? "sent")"
        if result.failure == nil || context.has(.json) { context.say(line) }
        guard result.failure == nil else { return complain(line) }
        do { try workspace.alerts.noteTest(of: notifier) } catch {
          complain("warning: its earlier fault stays, as the test cannot be recorded: \(error)")
        }
      }
    }
    context.loop.run { codes.count == notifiers.count }
    return codes.max() ?? .done
  }

  static func add(_ entry: JSONValue, _ context: CommandContext) throws(Failure) {
    let config = try Add.save(entry, in: section, for: context)
    guard let added = config.notifiers.last else { return }
    if let caution = added.kind.caution { complain("warning: \(added.name): \(caution)") }
    let joined = config.alertEntries.filter { $0.notifiers.contains(added.name) }.map(\.name)
    Console.errors.line(
      joined.isEmpty
        ? "No alert uses it yet. Each alert without a notify list will use it."
        : "These alerts use it: \(joined.listedBriefly().escaped).")
    Console.errors.line("Try it with: garagectl notifier test \(added.name)")
    for command in context.session(context.workspace(for: config)).serviceUpdates {
      Console.errors.line("Run `\(command)` again, so that it can use this notifier.")
    }
  }

  private static func unknown(_ name: String) -> Failure {
    Failure(.usage, "there is no notifier \(name.quoted); see `garagectl notifier list`")
  }

  private static func list(_ context: CommandContext) throws(Failure) {
    let workspace = try context.workspace()
    let view = NotifierListView(workspace.config.notifiers, outbox: workspace.alerts.outbox)
    if context.has(.json) {
      Console.output.line(view.json.compact)
    } else if workspace.config.notifiers.isEmpty {
      Console.errors.line("There are no notifiers; add one with `garagectl notifier add NAME`.")
    } else {
      Console.output.line(Table.text(view.rows))
    }
  }
}
