import CommandKit
import GarageConfig
import GarageCore
import GarageHub
import GarageKeys
import GarageRuntime
import JSON
import Platform
import TextKit

enum Publish: Verb {
  private static let off = Option("off", help: "Withdraw these doors, or all").risky()
  private static let takeOver = Option(
    "take-over", help: "Take the prefix from a machine that is gone for good"
  ).risky()
  private static var flags: KeyFlags { KeyFlags(ConfigKey.publish, withoutFlag: ["doors"]) }

  static let command = Command(
    "publish", summary: "Show doors to Home Assistant or another hub, behind the door rules",
    discussion: """
      A watcher does the publishing. The doors that you name replace those before, and the hub may \
      then do only what --allow gives. With no arguments it shows the settings.
      """,
    operands: [Operand("DOOR", .many, help: "The doors that the hub sees", completion: .doors)],
    options: flags.options + [flags.unset, off, takeOver],
    examples: [
      Example("garagectl publish left --allow close --allow hold", "Let the hub close, not open"),
      Example("garagectl publish --off", "Withdraw every door"),
    ])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    let (settings, isOff) = (try flags.changes(in: context), context.has(off))
    guard !isOff || settings.isEmpty else {
      throw Failure(.usage, "give --off or settings, not both")
    }
    let isEdit = isOff || !settings.isEmpty || !context.operands.isEmpty
    if isEdit { try edit(settings, isOff: isOff, in: context) }
    if context.has(takeOver) { try wishToTakeOver(in: context) }
    if !isEdit || context.has(.json) {
      try context.showSection("publish", keys: ConfigKey.publish, whenEmpty: "no door is published")
    }
    return .done
  }

  private static func wishToTakeOver(in context: CommandContext) throws(Failure) {
    let workspace = context.workspace(for: try context.file.load().config)
    guard let prefix = workspace.config.hub?.prefix else {
      throw Failure(.usage, "no door is published, so there is no prefix to take over")
    }
    do { try workspace.published.wish(toTakeOver: prefix) } catch {
      throw Failure(.usage, "cannot write in \(workspace.paths.shared.escaped): \(error)")
    }
    workspace.diagnostics.warn(
      "a watcher here will take \(prefix.escaped) over, unless the one that has it still answers")
  }

  private static func edit(_ settings: [KeyChange], isOff: Bool, in context: CommandContext)
    throws(Failure)
  {
    var before: [String] = []
    let config = try context.edit { document in
      let old = try Config(document.root)
      let named = try old.devices(named: context.operands).map(\.name)
      let listed = Entry(document.root["publish"] ?? .null).texts("doors")
      before = listed.compactMap { try? old.device(named: $0).name }
      guard !isOff || !named.isEmpty else { return try document.remove(at: ["publish"]) }
      let doors = isOff ? before.filter { !named.contains($0) } : named
      var changes: [KeyChange] = []
      if !named.isEmpty {
        changes.append(KeyChange(["doors"], .array(doors.map(JSONValue.string))))
      }
      // A door must never get a right that was given for another.
      if !named.isEmpty, !isOff { changes.append(KeyChange(["allow"], nil)) }
      try document.apply(changes + settings, at: ["publish"])
    }
    let gone = before.filter { config.hub?.doors.contains($0) != true }
    var lines = gone.isEmpty ? [] : ["withdrew \(gone.listedBriefly())"]
    if let hub = config.hub {
      let verbs = Hub.Verb.allCases.filter(hub.allowed.contains).map(\.rawValue)
      lines.append(
        "published \(hub.doors.listedBriefly()) under \(hub.prefix.escaped); the hub may "
          + (verbs.isEmpty ? "only look" : verbs.listed(conjunction: "and")))
    }
    if !context.has(.json) {
      for line in lines.isEmpty ? ["no door is published"] : lines { Console.output.line(line) }
    }
    let workspace = context.workspace(for: config)
    if !lines.isEmpty, !workspace.hasWatcher {
      workspace.diagnostics.warn(
        "the hub sees this only once a watcher runs; see `garagectl service install`")
    }
  }
}
