import CommandKit
import GarageConfig
import GarageCore
import JSON
import Platform
import TextKit

enum Edit: Verb {
  private static let without = Option(
    "without", value: "KEY", help: "Switch off a key that the preset fills in", isRepeatable: true)

  static let command = Command(
    "edit", summary: "Change an entry's keys",
    discussion: """
      Takes the flags of `garagectl add` for the entry's kind, and leaves its other keys alone. \
      A running watch follows the change.
      """,
    operands: [.entry], options: [everyFlag.unset, without] + everyFlag.options,
    examples: [
      Example("garagectl edit left --travel-time 18", "Set one key"),
      Example("garagectl edit left --name north --unset icon", "Rename it, and remove a key"),
    ])

  private static var everyFlag: KeyFlags {
    KeyFlags(ConfigSection.all.filter(\.isList).flatMap(\.keys))
  }

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    let found = try ListItem(context.operands[0], in: try context.file.document().root)
    let flags = KeyFlags(found.section.keys)
    let own = flags.options.map(\.name)
    if let foreign = everyFlag.options.first(where: { context.has($0) && !own.contains($0.name) }) {
      let add = Add.spelling(for: found.section)
      throw Failure(
        .usage, "\(found.label) has no \(foreign.flag); see `\(add) --help`")
    }
    let changes = try flags.changes(in: context, without: context.invocation.values(of: without))
    guard !changes.isEmpty else {
      throw Failure(.usage, "say what to change, as in --title TEXT; see `garagectl edit --help`")
    }
    // Another edit may have moved it since we looked.
    let change = { (document: inout JSONDocument) in
      try document.change(ListItem(context.operands[0], in: document.root), by: changes)
    }
    if changes.contains(where: { $0.path == ["name"] }) { context.noteRename(by: change) }
    try context.edit(change)
    context.say("changed \(found.label)")
    return .done
  }
}

extension Operand {
  static let devices = Operand(
    "NAME", .many, help: "The devices; all if left out", completion: .devices)
  static let entry = Operand(
    "NAME", help: "The entry, as `garagectl list` shows it", completion: .entries)
}
