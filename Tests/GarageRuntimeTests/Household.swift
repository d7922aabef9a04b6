import GarageCore
import JSON
import SimulatedWorld
import SystemKit
import TextKit

/// One machine in a simulated world, with short words for what the tests say and ask.
final class Household {
  /// A run of garagectl, and what it has shown.
  final class Run {
    let program: Garagectl
    private(set) var events: [(time: Seconds, event: Event)] = []
    var results: [CommandResult] = []

    init(on machine: Machine) throws {
      program = try Garagectl(on: machine)
      program.listener = { [unowned self] in events.append((machine.world.now, $0)) }
    }

    var hasEnded: Bool { program.process.state == .dead }
    var codes: [ExitCode] { results.map(\.code) }

    func states(of name: String) -> [String] {
      events.compactMap {
        guard case .state(let report) = $0.event, report.status.name == name, !report.isRepeat
        else { return nil }
        return report.status.state.text
      }
    }

    /// When a link's state took this name.
    func times(_ state: String) -> [Seconds] {
      events.compactMap {
        if case .connection(_, let new) = $0.event, new.name == state { $0.time } else { nil }
      }
    }

    var warnings: [String] {
      events.compactMap { if case .warning(let text, _) = $0.event { text } else { nil } }
    }
  }

  let world: World
  let machine: Machine
  /// What the hook `tell` was told, as `EVENT NAME`.
  private(set) var told: [String] = []
  private var runs: [Run] = []

  static let hook: JSONValue = ["name": "hook", "type": "command", "command": "tell"]

  /// With a `neighbour`, it is another machine at the same broker.
  init(_ name: String = "home", beside neighbour: Household? = nil) {
    world = neighbour?.world ?? World()
    machine = Machine(name, in: world)
    machine.programs["tell"] = { [unowned self] launch, done in
      told.append(
        ["EVENT", "NAME"].compactMap { launch.variables["GARAGECTL_" + $0] }.joined(separator: " "))
      world.after(0.1) { done(ProgramResult(.exited(0))) }
      return Cancellable()
    }
  }

  var broker: SimulatedBroker { world.broker }

  /// The broker's connections, without those of the lease.
  var doorSessions: [SimulatedBroker.Session] {
    broker.sessions.filter { $0.topics.isDisjoint(with: LeaseTopic.filters) }
  }

  var now: Instant {
    Instant(uptime: world.now - machine.bootTime, wall: world.now + machine.wallOffset)
  }

  /// The log's entries, without their times.
  var log: [String] {
    (machine["/home/.local/state/garagectl/garagectl.log"] ?? "").split(separator: "\n").map {
      String($0.dropFirst(26))
    }
  }

  /// A door on `NAME/state` and `NAME/set`, retained as `state`, that travels for 10 s at most.
  func door(_ name: String = "left", _ state: String? = "closed", _ extra: JSONValue = [:])
    -> JSONValue
  {
    broker.retained["\(name)/state"] = state
    var entry: JSONValue = [
      "name": .string(name), "state_topic": .string("\(name)/state"),
      "command_topic": .string("\(name)/set"),
      "travel_time": 10,
    ]
    for member in extra.members ?? [] { entry[member.key] = member.value }
    return entry
  }

  func configure(_ sections: JSONValue) {
    var config = sections
    config["broker"] = config["broker"] ?? ["url": "mqtt://broker"]
    machine[Garagectl.configPath] = config.compact
  }

  /// Returns what is published to `topic` from now on. `react` plays the device.
  func listen(to topic: String, react: @escaping (String) -> Void = { _ in }) -> () -> [String] {
    var heard: [String] = []
    let session = broker.connect { [world] _, payload, _ in
      heard.append(payload)
      world.after(0.01) { react(payload) }
    }
    if let session { broker.subscribe(session, to: [topic]) }
    return { heard }
  }

  func pass(_ time: Seconds) { world.run(for: time) }

  /// Publishes, and gives everybody a moment to hear it.
  func say(_ topic: String, _ payload: String, retain: Bool = true) {
    broker.publish(topic, payload, retain: retain)
    pass(0.5)
  }

  /// Starts a watcher, and lets it connect.
  @discardableResult
  func watch(_ names: String...) throws -> Run {
    let run = try start()
    try run.program.watch(names)
    pass(0.5)
    return run
  }

  /// Starts a command, and returns at once.
  func begin(
    _ command: DeviceCommand, _ names: [String], waits: Bool = true, if conditions: [String] = []
  ) throws -> Run {
    let run = try start()
    var options = CommandOptions(timeout: 5)
    options.waits = waits
    options.conditions = try conditions.flatMap(run.program.workspace.config.conditions(in:))
    try run.program.command(command, names, options) { run.results.append($0) }
    return run
  }

  /// Runs a door command to its end, and returns the highest exit code.
  @discardableResult
  func run(_ verb: DoorVerb, _ names: String..., force: Bool = false, waits: Bool = true) throws
    -> ExitCode?
  {
    var command = DoorCommand(verb)
    command.isForced = force
    let run = try begin(.door(command), names, waits: waits)
    world.run(for: 600) { run.hasEnded }
    return run.codes.max()
  }

  /// Runs a door command to its end, and returns how it ended.
  func outcome(_ verb: DoorVerb, _ name: String = "left", waits: Bool = true) throws -> DoorOutcome?
  {
    let run = try begin(.door(DoorCommand(verb)), [name], waits: waits)
    world.run(for: 600) { run.hasEnded }
    return run.results.first?.outcome
  }

  /// Starts `wait NAME STATE`, and lets it connect. Its answer comes as an exit code.
  func wait(_ name: String, _ state: String) throws -> Run {
    let run = try start()
    try run.program.wait(for: name, toBe: state, timeout: 60) {
      run.results.append(CommandResult((try? $0.get()) == true ? .done : .no, ""))
    }
    pass(0.5)
    return run
  }

  /// Runs `hold` to its end. Returns whether the broker has it.
  @discardableResult
  func hold(_ term: HoldTerm, _ name: String = "left") throws -> Bool {
    let run = try start()
    var isShared = false
    try run.program.hold(name, term) { isShared = $0 }
    world.run(for: 600) { run.hasEnded }
    return isShared
  }

  /// How long `work` takes in the world.
  func time(_ work: () throws -> Void) rethrows -> Seconds {
    let start = world.now
    try work()
    return world.now - start
  }

  func status(_ name: String = "left") throws -> DeviceStatus? {
    var status: DeviceStatus?
    try start().program.read([name]) { status = $0.statuses.first }
    world.run(for: 600) { status != nil }
    return status
  }

  private func start() throws -> Run {
    runs.append(try Run(on: machine))
    return runs[runs.count - 1]
  }
}
