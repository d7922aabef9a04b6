import CommandKit
import GarageCore
import GarageDevices
import GarageLinks
import Platform

enum Discover: Verb {
  private static let add = Option("add", help: "Save the devices that are named, or all")
  private static let disabled = Option(
    "disabled", help: "Also take what its maker has disabled by default")
  private static let listen = Option(
    "listen", value: "D", help: "Also wait this long for announcements that are not retained")
  private static let prefix = Option(
    "prefix", value: "TOPIC", help: "Home Assistant's discovery prefix (homeassistant)")
  private static let esphome = Option(
    "esphome", value: "HOST[:PORT]", help: "Ask this ESPHome device instead of the broker")
  private static let key = Option(
    "key", value: "TEXT", help: "Its encryption key; - reads it from standard input")

  static let command = Command(
    "discover", summary: "Find devices that announce themselves",
    discussion: """
      Reads Home Assistant and Homie announcements, and shows each device with its present \
      state. It publishes nothing. What might move a door past the door rules, such as a button on \
      a door's controller, is added only by name. With --esphome it needs no broker and no config.
      """,
    operands: [Operand("NAME", .many, help: "With --add, the devices to save")],
    options: [
      add, disabled, listen, prefix, esphome, key, BrickdListing.brickd,
      BrickdListing.secret, .timeout,
    ],
    examples: [
      Example("garagectl discover", "See what is there"),
      Example("garagectl discover --add", "Save all that is new"),
      Example("garagectl discover --add garage-door", "Save one device"),
      Example("garagectl discover --esphome garage.local --add", "A ratgdo, Konnected or Athom"),
      Example("garagectl discover --brickd garage.local", "List Tinkerforge Bricklets"),
    ])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    guard context.operands.isEmpty || context.has(add) else {
      throw Failure(.usage, "names go with --add, as in `garagectl discover --add NAME`")
    }
    if context.has(BrickdListing.brickd) {
      guard let stray = [add, disabled, listen, prefix, esphome, key].first(where: context.has)
      else {
        return try BrickdListing.run(context)
      }
      throw Failure(.usage, "\(stray.flag) does not go with --brickd; use `garagectl add door`")
    }
    guard !context.has(BrickdListing.secret) else {
      throw Failure(.usage, "--secret goes with --brickd")
    }
    var found = try context.has(esphome) ? askDevice(context) : askBroker(context)
    if context.has(add) { try found.add(context.operands) }
    if context.has(.json) {
      Console.output.line(found.json.compact)
    } else {
      if !context.has(add) { found.showTable() }
      found.showSummary(suggestsAdding: !context.has(add))
    }
    return .done
  }

  private static func askBroker(_ context: CommandContext) throws(Failure) -> Discovered {
    guard !context.has(key) else { throw Failure(.usage, "--key goes with --esphome") }
    let prefix = context.invocation.value(of: prefix)
    if let fault = prefix.flatMap(Topic.fault) { throw Failure(.usage, "--prefix \(fault)") }
    return try Discovered(
      context, for: Discovery(prefix: prefix, takesDisabled: context.has(disabled)),
      listening: try context.duration(listen) ?? 0)
  }

  private static func askDevice(_ context: CommandContext) throws(Failure) -> Discovered {
    if let stray = [listen, prefix].first(where: context.has) {
      throw Failure(.usage, "\(stray.flag) is for a broker, and does not go with --esphome")
    }
    let typed = context.invocation.value(of: key)
    let device = try ESPHomeDevice(
      address: context.invocation.value(of: esphome) ?? "",
      key: typed == "-" ? Secret.read("Key") : typed)
    return try Discovered(context, on: device, for: Discovery(takesDisabled: context.has(disabled)))
  }
}
