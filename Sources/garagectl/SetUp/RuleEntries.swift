import GarageConfig
import GarageCore
import GarageRules
import GarageRuntime
import JSON
import Platform
import TextKit

/// What `add rule` and `list rules` do beyond any other list.
enum RuleEntries {
  private static let section = ConfigSection.rules

  static func add(_ entry: JSONValue, _ context: CommandContext) throws(Failure) {
    let draft = try context.file.preview { try $0.append(entry, to: [.key(section.name)]) }.config
    guard let rule = draft.rules.last else { return }
    let workspace = context.workspace(for: draft)
    try checkWarnings(of: rule, context, in: workspace)
    try Add.save(entry, in: section, for: context)
    context.say(rule.sentence.escaped)
    workspace.warnOfUnlistedWords(in: rule.when + rule.conditions)
    if rule.notifiers.isEmpty {
      Console.errors.line(
        "If it cannot act, only the log says so until you add a notifier: garagectl notifier add")
    }
    if !workspace.hasWatcher {
      Console.errors.line("Rules need a running watcher: garagectl service install")
    }
  }

  /// Only a controller itself can say whether it warns.
  private static func checkWarnings(
    of rule: Rule, _ context: CommandContext, in workspace: Workspace
  ) throws(Failure) {
    let doors = rule.steps.filter { step in
      guard case .door(let command) = step.command, let door = step.device.door else {
        return false
      }
      return command.attendance == .unattended(needsWarning: true) && door.actuator != nil
        && [.close, .trigger].contains(command.verb) && door.warningTime == nil && !door.warnsItself
    }.map(\.device)
    guard !doors.isEmpty else { return }
    let snapshot = try context.snapshot(of: doors, in: workspace)
    for status in snapshot.statuses where !status.settings.warns {
      let doubt = snapshot.failure(of: status).map { "as far as can be told (\($0.message)), " }
      throw Failure(.usage, "not saved: \(doubt ?? "")\(status.device.lackOfWarning)")
    }
  }

  /// What each rule of the config is waiting for.
  static func outlooks(_ context: CommandContext, in workspace: Workspace) throws(Failure)
    -> [String]
  {
    let rules = workspace.config.rules
    guard workspace.hasWatcher else {
      return rules.map { _ in "a watcher; run `garagectl service install`" }
    }
    let names = Set(rules.flatMap(\.devices).map(\.name))
    let devices = workspace.config.devices.filter { names.contains($0.name) }
    let runtime = context.session(workspace).runtime(devices, for: .read)
    let deadline = context.start + (try context.timeout(for: []))
    let _: Snapshot = context.loop.wait {
      runtime.snapshot(.init(.briefWait), withPast: true, deadline: deadline, done: $0)
    }
    return runtime.outlooks.map { $0.text(at: .now) }
  }
}
