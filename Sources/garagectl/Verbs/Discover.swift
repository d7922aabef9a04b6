import CommandKit
import GarageCore
import GarageDevices
import Platform

enum Discover: Verb {
  private static let add = Option("add", help: "Save the devices that are named, or all")
  private static let disabled = Option(
    "disabled", help: "Also take what its maker has disabled by default")
  private static let listen = Option(
    "listen", value: "D", help: "Also wait this long for announcements that are not retained")
  private static let prefix = Option(
    "prefix", value: "TOPIC", help: "Home Assistant's discovery prefix (homeassistant)")

  static let command = Command(
    "discover", summary: "Find devices that announce themselves",
    discussion: """
      Reads Home Assistant and Homie announcements, and shows each device with its present \
      state. It publishes nothing. What might move a door past the door rules, such as a button on \
      a door's controller, is added only by name.
      """,
    operands: [Operand("NAME", .many, help: "With --add, the devices to save")],
    options: [
      add, .json, disabled, listen, prefix, BrickdListing.brickd, BrickdListing.secret, .timeout,
    ],
    examples: [
      Example("garagectl discover", "See what is there"),
      Example("garagectl discover --add", "Save all that is new"),
      Example("garagectl discover --add garage-door", "Save one device"),
      Example("garagectl discover --brickd garage.local", "List Tinkerforge Bricklets"),
    ])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    guard context.operands.isEmpty || context.has(add) else {
      throw Failure(.usage, "names go with --add, as in `garagectl discover --add NAME`")
    }
    if context.has(BrickdListing.brickd) {
      guard let stray = [add, disabled, listen, prefix].first(where: context.has) else {
        return try BrickdListing.run(context)
      }
      throw Failure(.usage, "\(stray.flag) does not go with --brickd; use `garagectl add door`")
    }
    let prefix = context.invocation.value(of: prefix)
    if let fault = prefix.flatMap(Topic.fault) { throw Failure(.usage, "--prefix \(fault)") }
    var found = try Discovered(
      context, for: Discovery(prefix: prefix, takesDisabled: context.has(disabled)),
      listening: try context.duration(listen) ?? 0)
    if context.has(add) { try found.add(context.operands) }
    if context.has(.json) {
      Console.output.line(found.json.compact)
    } else {
      if !context.has(add) { found.showTable() }
      found.showSummary(suggestsAdding: !context.has(add))
    }
    return .done
  }
}
