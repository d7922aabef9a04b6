import CommandKit
import GarageConfig
import GarageCore
import GarageHistory
import GarageHistoryStore
import GarageSimulator
import Mosquitto
import Platform
import SystemKit
import TextKit

enum Demo: Verb {
  private static let timeout: Seconds = 30
  private static let plain = Option("plain", help: "Print lines, even on a terminal")

  static let command = Command(
    "demo", summary: "Try it all on a simulated garage",
    discussion: """
      Starts a private Mosquitto on loopback and simulated devices, and watches them. It touches \
      none of your files, and leaves nothing behind.
      """,
    options: [plain, Simulate.travelTime],
    examples: [Example("garagectl demo", "Watch it here, and command it from a second terminal")],
    refusing: [.config])

  static func run(_ context: CommandContext) throws(Failure) -> ExitCode {
    let travel = try Simulate.travelTime(context)
    let simulation = SimulationRunner(
      SimulatedHome(prefix: "garage", travelTime: travel), on: context.loop)
    let barn = simulation.home.addForgottenDoor(prefix: "garage", travelTime: travel)
    try simulation.startServers(travelTime: travel)
    let folder: ScratchFolder
    do { folder = try ScratchFolder(prefix: "garagectl-demo-") } catch {
      throw Failure(.usage, "cannot make a temporary folder: \(error); check $TMPDIR")
    }
    defer { folder.remove() }
    let broker: PrivateBroker
    do { broker = try PrivateBroker(in: folder.path, timeout: timeout, on: context.loop) } catch {
      throw Failure(.unreachable, error.message)
    }
    defer { broker.stop() }

    let path = "\(folder.path)/config.json"
    try start(simulation, port: broker.port, writing: path)
    guard !simulation.isInterrupted else { return .done }
    barn.open()
    Console.errors.line(instructions(config: path))
    let flags = [plain, .json, .verbose].filter(context.has).map(\.flag)
    guard
      case .run(let watch) = try? CommandTable.program.parse(["watch", "--config", path] + flags)
    else { return .usage }
    let greeting = "A simulated garage. For a second terminal: GARAGECTL_CONFIG=\(shellWord(path))"
    let watching = CommandContext(watch, loop: context.loop)
    try addHistory(for: watching)
    return try Watch.run(watching, greeting: greeting)
  }

  private static func addHistory(for context: CommandContext) throws(Failure) {
    let scope = try context.workspace().historyScope
    let clock = BootClock.current
    let week = SampleWeek(until: clock, Calendar(now: clock.now.wall))
    // If this fails, so does the watcher's first save, which warns.
    try? HistoryFile(scope.file, files: context.loop.system.files, busyTimeout: 1).save([
      (week.batch, scope)
    ])
  }

  private static func start(_ simulation: SimulationRunner, port: Int, writing path: String)
    throws(Failure)
  {
    var config = simulation.home.config
    config["broker"] = ["url": "mqtt://127.0.0.1:\(port)"]
    config["screens"] = simulation.home.screens
    config["state_dir"] = "state"
    let broker: Broker?
    do {
      try File.replace(path, with: Array((config.pretty + "\n").utf8), durably: false)
      broker = try Config(config).broker
    } catch {
      throw Failure(.usage, "cannot write the demo's config \(path.escaped): \(error)")
    }
    var options = MosquittoOptions()
    // The devices must outlast a Ctrl-Z.
    options.keepAlive = 65535
    if let broker { try simulation.start(on: broker, options: options, timeout: timeout) }
  }

  private static func instructions(config: String) -> String {
    let isInstalled =
      ChildProcess.locate("garagectl").map(Path.followingLinks) == ThisProcess.executable
    let program = isInstalled ? "garagectl" : shellWord(ThisProcess.executable)
    return """
      This is a simulated garage. Somebody has opened the barn, and a rule will close it.
      To command it, type this in a second terminal:

        export GARAGECTL_CONFIG=\(shellWord(config))
        \(program) open left
        \(program) status
        \(program) history --since 7d --graph

      Ctrl-C ends the demo.

      """
  }

  private static func shellWord(_ text: String) -> String {
    if text.allSatisfy({ $0.isLetter || $0.isNumber || "/._-".contains($0) }) { return text }
    return "'" + text.escaped.map { $0 == "'" ? #"'\''"# : String($0) }.joined() + "'"
  }
}
