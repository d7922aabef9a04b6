import CommandKit
import GarageConfig
import GarageCore
import Platform

enum Remove: Verb {
  static let command = Command(
    "remove", summary: "Remove an entry",
    discussion: "It is refused while an alert or a scene still names it.",
    operands: [.entry], examples: [Example("garagectl remove porch", "Forget the porch sensor")])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    var label = ""
    try context.file.edit { document in
      let item = try ListItem(context.operands[0], in: document.root)
      label = item.label
      try document.remove(item)
    }
    Console.output.line("removed \(label)")
    return .done
  }
}
