import CommandKit
import GarageConfig
import GarageCore
import GarageRuntime
import JSON
import Platform

enum Remove: Verb {
  static let command = Command(
    "remove", summary: "Remove entries",
    discussion:
      "It removes all of them or none. It is refused while an entry that stays needs one.",
    operands: [
      Operand(
        "NAME", .oneOrMore, help: "The entries, as `garagectl list` shows them",
        completion: .entries)
    ],
    examples: [Example("garagectl remove porch loft", "Forget two sensors")],
    isRisky: true)

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    try run(context) { name, all, _ in try ListItem(name, among: all) }
  }

  /// Removes the entry that `find` gives for each operand.
  static func run(
    _ context: CommandContext, find: (String, [ListItem], JSONDocument) throws -> ListItem
  ) throws(Failure) -> ExitCode {
    var items: [ListItem] = []
    var old: Config?
    let config = try context.edit { document in
      // All are found first, since a removal changes the positions and implied names after it.
      let all = ListItem.all(in: document.root)
      var seen: Set<String> = []
      items = try context.operands.map { try find($0, all, document) }
        .filter { seen.insert($0.position).inserted }
      old = try? Config(document.root)
      try document.remove(items)
    }
    // An alert that is added again must not find its old snooze.
    let (store, left) = (context.workspace(for: config).alerts, Set(config.alerts.map(\.id)))
    let snoozes = store.snoozes
    let gone = (old?.alerts ?? []).filter {
      !left.contains($0.id) && snoozes.end(for: $0) > Clock.uptime
    }
    if !gone.isEmpty { try? store.snooze(gone, for: 0) }
    for item in items { context.say("removed \(item.label)") }
    return .done
  }
}
