import CommandKit
import GarageConfig
import GarageCore

enum Move: Verb {
  private static let before = Option(
    "before", value: "OTHER", help: "Put it just before this one", completion: .entries)
  private static let after = Option(
    "after", value: "OTHER", help: "Put it just after this one", completion: .entries)

  static let command = Command(
    "move", summary: "Change the order of a list",
    discussion: "Tables and the dashboard follow this order. No door moves.",
    operands: [.entry], options: [before, after],
    examples: [Example("garagectl move right --before left", "Show the right door first")])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    let place = context.has(before) ? before : after
    guard context.has(before) != context.has(after),
      let otherName = context.invocation.value(of: place)
    else { throw Failure(.usage, "move needs either --before OTHER or --after OTHER") }
    var report = ""
    try context.edit { document in
      let item = try ListItem(context.operands[0], in: document.root)
      let other = try ListItem(otherName, in: document.root)
      guard item.section.name == other.section.name, item.index != other.index else {
        throw Failure(
          .usage, "\(item.label) can move only next to another \(item.section.singular)")
      }
      let destination =
        other.index - (item.index < other.index ? 1 : 0) + (context.has(after) ? 1 : 0)
      try document.move(in: [.key(item.section.name)], from: item.index, to: destination)
      report = "put \(item.label) \(place.name) \(other.name.escaped)"
    }
    context.say(report)
    return .done
  }
}
