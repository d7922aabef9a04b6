import CommandKit
import GarageConfig
import GarageCore
import GarageKeys
import GarageViews
import JSON
import Platform
import TextKit

enum List: Verb {
  static let command = Command(
    "list", summary: "Show what the config holds",
    discussion: "It never shows a secret. Only `list rules` connects, to say what each waits for.",
    operands: [
      Operand(
        "WHAT", .optional, help: "One list, such as doors, or one entry's name",
        completion: .entries)
    ],
    examples: [
      Example("garagectl list", "Show every entry"),
      Example("garagectl list left", "Show the keys of one"),
    ])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    let workspace = try context.workspace()
    let root = try context.file.document().root
    var items = ListItem.all(in: root)
    var isOne = false
    if let what = context.operands.first {
      let section = ConfigSection.all.first { $0.isList && [$0.name, $0.singular].contains(what) }
      if let section, what == section.name || !items.contains(where: { $0.name == what }) {
        items.removeAll { $0.section.name != section.name }
      } else {
        (items, isOne) = ([try ListItem(what, in: root)], true)
      }
    }
    let keys = Dictionary(ConfigSection.all.map { ($0.name, $0.keys) }) { first, _ in first }
    var shown = items.map { ($0, ConfigKey.masking($0.value, keys: keys[$0.section.name] ?? [])) }
    let isRules = !context.operands.isEmpty && items.first?.section.name == "rules"
    let (rules, waits) = (
      workspace.config.rules, isRules ? try RuleEntries.outlooks(context, in: workspace) : []
    )
    for (place, item) in items.enumerated() where waits.indices.contains(item.index) {
      shown[place].1["sentence"] = .string(rules[item.index].sentence)
      shown[place].1["waiting_for"] = .string(waits[item.index])
    }
    if context.has(.json) {
      let lists = ConfigSection.all.filter(\.isList).map { section in
        JSONMember(
          section.name, .array(shown.filter { $0.0.section.name == section.name }.map(\.1)))
      }
      Console.output.line(JSONValue.object(lists).compact)
    } else if isOne {
      show(shown[0].1)
    } else if isRules {
      for (rule, wait) in zip(rules, waits) {
        Console.output.line("\(rule.name): \(rule.sentence)".escaped)
        Console.output.line("  waiting for \(wait.escaped)")
      }
    } else if items.isEmpty {
      workspace.diagnostics.warn("there is nothing to list; see `garagectl add --help`")
    } else {
      let rows = shown.map { [$0.name.escaped, $0.section.singular, summary(of: $1)] }
      Console.output.line(Table.text([["NAME", "KIND", "KEYS"]] + rows))
    }
    return .done
  }

  /// Prints an object as a key a line.
  static func show(_ object: JSONValue) {
    let rows = (object.members ?? []).map { [$0.key, text(of: $0.value)] }
    Console.output.line(Table.text(rows))
  }

  private static func summary(of entry: JSONValue) -> String {
    let members = (entry.members ?? []).filter { $0.key != "name" }
    let first = members.prefix(3).map { "\($0.key)=\(text(of: $0.value).clipped(to: 48))" }
    return (first + (members.count > 3 ? ["…"] : [])).joined(separator: " ")
  }

  private static func text(of value: JSONValue) -> String {
    value.scalarText?.escaped ?? value.compact
  }
}
