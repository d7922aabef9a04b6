import CommandKit
import GarageConfig
import GarageCore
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
    var items: [ListItem] = []
    try context.edit { document in
      // All are found first, since a removal changes the positions and implied names after it.
      let all = ListItem.all(in: document.root)
      var seen: Set<String> = []
      items = try context.operands.map { try ListItem($0, among: all) }
        .filter { seen.insert($0.position).inserted }
      try document.remove(items)
    }
    for item in items { Console.output.line("removed \(item.label)") }
    return .done
  }
}
