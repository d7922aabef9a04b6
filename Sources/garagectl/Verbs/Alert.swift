import CommandKit
import GarageConfig
import GarageCore
import GarageRuntime
import GarageViews
import JSON
import Platform
import TextKit

enum Alert: Verb {
  private static let section = ConfigSection.alerts

  static let command = Command(
    "alert", summary: "Add, list, remove and test alerts",
    discussion: """
      Alerts run inside `garagectl watch`; `garagectl service install` keeps one running. An alert \
      goes out once for each time that its condition holds, with reminders if you ask for them, and \
      an all-clear. With no state and no limit, it tells of every change.
      """,
    examples: [
      Example("garagectl alert add left --state open --for 10m --repeat 30m", "A door left open"),
      Example("garagectl alert add freezer --above -12 --for 5m", "A number past a limit"),
      Example(
        "garagectl alert add left --state open --between 22:00-06:00 --priority urgent",
        "Only at night"),
      Example("garagectl alert add '*-battery' --below 20", "Any battery, also those added later"),
      Example("garagectl alert add broker --for 5m", "The broker is away"),
      Example("garagectl alert list", "See their names, and which are raised"),
      Example("garagectl alert test left-open", "See that one reaches you"),
      Example("garagectl alert remove left-open", "Do without it"),
    ],
    subcommands: [
      Add.command("add", for: section, summary: "Add an alert"),
      Command("list", summary: "List the alerts, how each stands, and what is undelivered"),
      Command(
        "remove", summary: "Remove an alert",
        operands: [Operand("NAME", help: "The alert, as list shows it", completion: .alerts)]),
      Command(
        "test", summary: "Send a test notice now; exit 4 if a notifier fails",
        operands: [
          Operand(
            "NAME", .optional, help: "An alert, device or notifier; every notifier if left out",
            completion: .alerts)
        ]),
    ])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    switch context.invocation.path.last {
    case "add": return try Add.run(for: section, context)
    case "remove": return try Remove.run(context, find: find)
    case "test": return try test(context)
    default: try list(context)
    }
    return .done
  }

  static func add(_ entry: JSONValue, _ context: CommandContext) throws(Failure) {
    let config = try context.edit { document in
      try document.append(entry, to: [.key(section.name)])
      guard let rules = try? Config(document.root).alertEntries, let new = rules.last,
        let twin = rules.dropLast().first(where: {
          $0.key == new.key && $0.notifiers == new.notifiers
        })
      else { return }
      throw Failure(.usage, "not saved: the alert \(twin.name) already says that")
    }
    let name = config.alertEntries.last?.name ?? ""
    context.say("added alert \(name)")
    let place: [JSONStep] = [.key(section.name), .index(config.alertEntries.count - 1)]
    for warning in config.warnings where warning.path.starts(with: place) {
      complain("warning: " + warning.text)
    }
    if config.alertEntries.last?.pattern != nil {
      let count = config.alerts.count { $0.name == name }
      Console.errors.line(
        "It is about \(count.counting("device")) now, and any that match later.")
    }
    if config.notifiers.isEmpty {
      Console.errors.line(
        "It goes only to the log until you add a notifier: garagectl notifier add")
    }
    if !context.workspace(for: config).hasWatcher {
      Console.errors.line("Alerts need a running watcher: garagectl service install")
    }
  }

  /// An alert also goes by its number, and by its device.
  private static func find(_ name: String, among all: [ListItem], in document: JSONDocument)
    throws -> ListItem
  {
    let items = all.filter { $0.section.name == section.name }
    // By its position, one can be removed that keeps the config from being read.
    if let item = items.first(where: { $0.position == name || "\($0.index + 1)" == name }) {
      return item
    }
    let rules = try Config(document.root).alerts(named: name)
    let names = Set(rules.map(\.name)).sorted()
    // A device's name must not take an alert from all the others of its pattern.
    guard names.count == 1, rules[0].pattern == nil || names[0].lowercased() == name.lowercased()
    else { throw Failure(.usage, "say which alert to remove: \(names.listed())") }
    return try ListItem(names[0], among: items)
  }

  private static func list(_ context: CommandContext) throws(Failure) {
    let workspace = try context.workspace()
    let store = workspace.alerts
    let view = AlertListView(
      workspace.config.alertEntries, rules: workspace.config.alerts, memory: store.memory,
      snoozes: store.snoozes, outbox: store.outbox, from: .current)
    if context.has(.json) {
      Console.output.line(view.json.compact)
    } else if workspace.config.alertEntries.isEmpty {
      Console.errors.line("There are no alerts; add one with `garagectl alert add DEVICE`.")
      for note in view.notes { Console.output.line(note) }
    } else {
      Console.output.line((Table.lines(view.rows) + view.notes).joined(separator: "\n"))
      if !workspace.hasWatcher {
        workspace.diagnostics.warn(
          "no watcher is running, so no alert goes out; run `garagectl service install`")
      }
    }
  }

  private static func test(_ context: CommandContext) throws(Failure) -> ExitCode {
    let workspace = try context.workspace()
    let config = workspace.config
    guard let name = context.operands.first else {
      return try Notifiers.test(config.notifiers, in: workspace, context)
    }
    if (try? config.alerts(named: name)) == nil, let notifier = config.notifier(named: name) {
      return try Notifiers.test([notifier], in: workspace, context)
    }
    let rules = try config.alerts(named: name)
    let told = config.notifiers.filter { rules.flatMap(\.notifiers).contains($0.name) }
    return try Notifiers.test(told, of: rules[0], in: workspace, context)
  }
}
