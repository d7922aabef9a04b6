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
    options: [.json],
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
      Command(
        "add", summary: "Add an alert",
        operands: [
          Operand(
            "DEVICE", help: "The device, a pattern with * and ?, or broker", completion: .devices)
        ],
        options: Add.flags(for: section).options),
      Command(
        "list", summary: "List the alerts, how each stands, and what is undelivered",
        options: [.json]),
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
    case "add": try add(context)
    case "remove": try remove(context)
    case "test": return try test(context)
    default: try list(context)
    }
    return .done
  }

  static func add(_ context: CommandContext) throws(Failure) {
    let entry = try Add.entry(for: section, from: context)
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
    Console.output.line("added alert \(name)")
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

  private static func remove(_ context: CommandContext) throws(Failure) {
    var name = context.operands[0]
    let old = try? context.file.load().config
    let config = try context.edit { document in
      let items = ListItem.all(in: document.root).filter { $0.section.name == section.name }
      // By its position, one can be removed that keeps the config from being read.
      var index = items.firstIndex { $0.position == name || "\($0.index + 1)" == name }
      if index == nil {
        let config = try context.file.check(document).config
        let rules = try config.alerts(named: name)
        let names = Set(rules.map(\.name)).sorted()
        // A device's name must not take an alert from all the others of its pattern.
        guard names.count == 1,
          rules[0].pattern == nil || names[0].lowercased() == name.lowercased()
        else {
          throw Failure(.usage, "say which alert to remove: \(names.listed())")
        }
        (name, index) = (names[0], config.alertEntries.firstIndex { $0.name == names[0] })
      }
      if let index { try document.remove(at: items[index].path) }
    }
    // An alert that is added again must not find its old snooze.
    let (store, left) = (context.workspace(for: config).alerts, Set(config.alerts.map(\.id)))
    let snoozes = store.snoozes
    let gone = (old?.alerts ?? []).filter {
      !left.contains($0.id) && snoozes.end(for: $0) > Clock.uptime
    }
    if !gone.isEmpty { try? store.snooze(gone, for: 0) }
    Console.output.line("removed alert \(name)")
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
      return try Notifiers.test(config.notifiers, in: workspace, on: context.loop)
    }
    if (try? config.alerts(named: name)) == nil, let notifier = config.notifier(named: name) {
      return try Notifiers.test([notifier], in: workspace, on: context.loop)
    }
    let rules = try config.alerts(named: name)
    let told = config.notifiers.filter { rules.flatMap(\.notifiers).contains($0.name) }
    return try Notifiers.test(told, of: rules[0], in: workspace, on: context.loop)
  }
}
