import CommandKit
import GarageCore
import GarageDevices
import GarageViews
import JSON
import Platform

enum Presets: Verb {
  static let command = Command(
    "presets", summary: "List the controllers that need no topics",
    discussion: """
      A preset fills in a device's keys from one id, and any key that you give wins. With a name, \
      it shows what to set on that device, and every key that the preset fills in.
      """,
    operands: [Operand("PRESET", .optional, help: "One preset", completion: .list("presets"))],
    examples: [
      Example("garagectl presets", "See what id means for each"),
      Example("garagectl presets tasmota", "See what tasmota listens to and sends"),
    ], ignoring: [.config, .verbose])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    var presets = Preset.all
    if let name = context.operands.first {
      do { presets = [try Preset(named: name)] } catch { throw Failure(.usage, error.description) }
    }
    let uses = presets.flatMap(\.uses)
    if context.has(.json) {
      Console.output.line((["presets": .array(uses.map(json))] as JSONValue).compact)
    } else if context.operands.isEmpty {
      let rows = uses.map { [$0.preset.name, $0.list.singular, $0.recipe.id, $0.recipe.example] }
      Console.output.line(Table.text([["PRESET", "KIND", "ID", "EXAMPLE"]] + rows))
    } else {
      Console.output.line(uses.map(details).joined(separator: "\n\n"))
    }
    return .done
  }

  private static func json(_ use: Preset.Use) -> JSONValue {
    [
      "name": .string(use.preset.name), "title": .string(use.preset.title),
      "kind": .string(use.list.singular), "id": .string(use.recipe.id),
      "example": .string(use.recipe.example), "set_up": JSONValue(use.recipe.setUp),
      "keys": use.recipe.exampleKeys,
    ]
  }

  private static func details(_ use: Preset.Use) -> String {
    let (kind, recipe) = (use.list.singular, use.recipe)
    let keys = (recipe.exampleKeys.members ?? []).map {
      ["    " + $0.key, $0.value.scalarText ?? $0.value.compact]
    }
    let lines =
      [
        "\(use.preset.title), as a \(kind). The id is its \(recipe.id).", recipe.setUp,
        "  garagectl add \(kind) NAME --preset \(use.preset.name) --id \(recipe.example)",
      ].compactMap { $0 } + Table.lines(keys)
    return lines.joined(separator: "\n")
  }
}
