import CommandKit
import GarageConfig
import GarageCore
import GarageSimulator
import JSON
import Mosquitto
import Platform
import TextKit

enum Simulate: Verb {
  static let travelTime = Option(
    "travel-time", value: "D", help: "How long a door takes, end to end (6 s)")
  private static let prefix = Option(
    "prefix", value: "TOPIC", help: "Put the topics below this (simulated)")
  private static let preset = Option(
    "preset", value: "NAME", help: "Simulate one door of this make instead",
    completion: .words(presetNames))
  private static let adaBox = "adabox"
  private static let presetNames = SimulatedController.all.map(\.name) + [adaBox]
  private static let id = Option("id", value: "ID", help: "The id of the preset's door")
  private static let mode = Option(
    "mode", value: "WORD", help: "Another of the payload modes of the preset's firmware",
    completion: .words(SimulatedController.Mode.allCases.map(\.rawValue)))
  private static let brickdPort = Option(
    "brickd-port", value: "N", help: "Where the brickd listens (any free port)")

  static let command = Command(
    "simulate", summary: "Run simulated devices, to try scripts on",
    discussion: """
      Runs doors, sensors and controls on the broker until it is stopped, and prints a config that \
      fits them. It refuses topics that already hold a value, and clears its own when it ends. \
      If your config names the same broker, its login and certificates are used.

      It also runs a Tinkerforge brickd, an ESPHome door and an Electric Imp agent, all on loopback. \
      The preset adabox takes no URL: it brings a simulated Adafruit IO of its own.
      """,
    operands: [
      Operand(
        "URL", .optional, help: "The broker; without one, only the devices that need none run")
    ],
    options: [prefix, preset, id, mode, brickdPort, travelTime, .timeout],
    examples: [
      Example("garagectl simulate mqtt://localhost > sim.json", "Then use --config sim.json"),
      Example("garagectl simulate mqtt://localhost --preset ratgdo", "Act as a ratgdo"),
    ])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    let isAdaBox = context.invocation.value(of: preset)?.lowercased() == adaBox
    guard
      !isAdaBox || (context.operands.isEmpty && ![prefix, id, mode].contains(where: context.has))
    else {
      throw Failure(
        .usage, "adabox brings its own server and feeds; give no URL, --prefix, --id or --mode")
    }
    guard !context.has(preset) || !context.has(brickdPort) else {
      throw Failure(.usage, "a preset has no brickd; leave --brickd-port out")
    }
    let simulation = SimulationRunner(
      isAdaBox ? SimulatedHome() : try home(context), on: context.loop)
    simulation.narrate = { Console.errors.line($0) }
    if isAdaBox {
      try simulation.startAdafruit(travelTime: try travelTime(context))
    } else if !context.has(preset) {
      try simulation.startServers(
        brickdPort: try port(context), travelTime: try travelTime(context))
    }
    var head: [JSONMember] = []
    if let url = context.operands.first {
      let (broker, options) = try login(at: url, context)
      try simulation.start(on: broker, options: options, timeout: try context.timeout(for: []))
      head = settings(for: broker, options: options)
    }
    if !simulation.isInterrupted {
      Console.output.line(JSONValue.object(head + (simulation.home.config.members ?? [])).pretty)
      Console.errors.line("Simulating until Ctrl-C.")
    }
    context.loop.run { simulation.isInterrupted || simulation.hasEnded }
    try simulation.stop()
    return .done
  }

  static func travelTime(_ context: CommandContext) throws(Failure) -> Seconds {
    let time = try context.duration(travelTime) ?? 6
    guard time > 0, time <= 3600 else {
      throw Failure(.usage, "\(travelTime.flag) must be above 0, and at most an hour")
    }
    return time
  }

  private static func port(_ context: CommandContext) throws(Failure) -> Int {
    guard let text = context.invocation.value(of: brickdPort) else { return 0 }
    guard let port = UInt16(text), port > 0 else {
      throw Failure(.usage, "\(brickdPort.flag) cannot be \(text.quoted); use 1 to 65535")
    }
    return Int(port)
  }

  private static func home(_ context: CommandContext) throws(Failure) -> SimulatedHome {
    guard !context.operands.isEmpty else {
      guard let stray = [prefix, preset, id, mode].first(where: context.has) else {
        return SimulatedHome()
      }
      throw Failure(.usage, "\(stray.flag) needs a broker's URL, such as mqtt://localhost")
    }
    let travel = try travelTime(context)
    guard let name = context.invocation.value(of: preset) else {
      guard !context.has(id) else {
        throw Failure(.usage, "--id needs --preset; else use --prefix")
      }
      guard !context.has(mode) else { throw Failure(.usage, "--mode needs --preset") }
      return SimulatedHome(prefix: try topic(prefix, context) ?? "simulated", travelTime: travel)
    }
    guard !context.has(prefix) else { throw Failure(.usage, "a preset takes --id, not --prefix") }
    guard let make = SimulatedController.all.first(where: { $0.name == name.lowercased() }) else {
      throw Failure(.usage, "cannot simulate \(name.quoted); use \(presetNames.listed())")
    }
    let word = context.invocation.value(of: mode)
    let chosen = make.modes.first { $0.rawValue == word }
    if let word, chosen == nil {
      let advice =
        make.modes.isEmpty ? "leave it out" : "use " + make.modes.map(\.rawValue).listed()
      throw Failure(.usage, "\(make.name) has no mode \(word.quoted); \(advice)")
    }
    return SimulatedHome(
      make, id: try topic(id, context) ?? make.defaultID, travelTime: travel, mode: chosen)
  }

  private static func topic(_ option: Option, _ context: CommandContext) throws(Failure) -> String?
  {
    let text = context.invocation.value(of: option)
    if let fault = text.flatMap(Topic.fault) { throw Failure(.usage, "\(option.flag) \(fault)") }
    return text
  }

  /// The user's login goes only to the broker that it is for.
  private static func login(at text: String, _ context: CommandContext) throws(Failure) -> (
    Broker, MosquittoOptions
  ) {
    let url: BrokerURL
    do { url = try BrokerURL(text) } catch { throw Failure(.usage, "the URL \(error.message)") }
    try Broker(url: url).checkTransport()
    let workspace = context.has(.config) || context.file.exists ? try context.workspace() : nil
    let known = workspace?.config.broker.flatMap { $0.url == url ? $0 : nil }
    guard (known ?? Broker(url: url)).service != .adafruit else {
      throw Failure(
        .usage, "Adafruit IO would ban the account for these topics; use another broker")
    }
    guard let workspace, let broker = known else {
      return (Broker(url: url), MosquittoOptions(for: Broker(url: url), in: context.file.folder))
    }
    let account = workspace.config.account
    var options = MosquittoOptions(for: broker, in: context.file.folder)
    options.username = account.username
    options.password = try context.loop.wait {
      account.fetchPassword(context.session(workspace).connector.context, done: $0)
    }
    .get()
    return (broker, options)
  }

  /// The password is left out: $GARAGECTL_PASSWORD can give it.
  private static func settings(for broker: Broker, options: MosquittoOptions) -> [JSONMember] {
    var entry: JSONValue = ["url": .string(broker.url.description)]
    entry["ca_file"] = options.tls?.caFile.map(JSONValue.string)
    entry["cert_file"] = options.tls?.certificateFile.map(JSONValue.string)
    entry["key_file"] = options.tls?.keyFile.map(JSONValue.string)
    entry["alpn"] = broker.applicationProtocol.map(JSONValue.string)
    let account = options.username.map { JSONMember("account", ["username": .string($0)]) }
    return [account, JSONMember("broker", entry)].compactMap { $0 }
  }
}
