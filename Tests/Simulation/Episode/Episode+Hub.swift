import GarageCore
import JSON
import SimulatedWorld
import SimulationJudge

/// A hub that sees the doors as the watchers publish them, and commands them that way.
extension Episode {
  private static let prefix = "garagectl/home"

  var hasHub: Bool { household.config["publish"] != nil }

  /// The config's `publish`, for all doors.
  static func publishing(_ doors: [Household.Door], _ random: inout SeededRandom) -> JSONValue {
    let allowed = ["open", "close", "stop"].filter { _ in random.chance(0.8) }
    return [
      "doors": .array(doors.map { .string($0.names[0]) }),
      "allow": .array(allowed.map(JSONValue.string)),
    ]
  }

  /// Some hubs retain their commands, and some repeat them.
  func commandAsHub() {
    let door = random.pick(Array(household.doors.indices))
    let verb = random.pick([Command.Verb.open, .open, .close, .close, .stop])
    let (name, isRetained) = (household.doors[door].names[0], random.chance(0.15))
    let allowed = household.config["publish"]?["allow"]?.array ?? []
    recorder.record.hub.allowed = Set(allowed.compactMap { $0.string.flatMap(Command.Verb.init) })
    // Chance alone would seldom make a command wait.
    if random.chance(0.1), let watcher = runs.first(where: \.isWatcher) {
      random.pick([watcher.suspend, watcher.hang, watcher.freeze])(random.time(0.5, 6))
    }
    invocations[.hub, default: 0] += 1
    recorder.tell("the hub asks to \(verb.rawValue) \(name)\(isRetained ? ", retained" : "")")
    for _ in 0..<random.pick([1, 1, 1, 1, 2, 8]) where world.broker.isRunning {
      recorder.record.hub.orders.append((door, verb, world.now))
      world.broker.publish(
        "\(Self.prefix)/\(name)/set", verb.rawValue.uppercased(), retain: isRetained)
    }
  }

  /// Notes what a hub would show now.
  func lookAtHub() {
    let shown = { [world] (topic: String) in world.broker.retained["\(Self.prefix)/\(topic)"] }
    guard hasHub, world.broker.isRunning, shown("status") == "online" else { return }
    for (index, door) in household.doors.enumerated()
    where shown("\(door.names[0])/state") == "closed" {
      recorder.record.hub.closed.append((index, world.now))
    }
  }

  /// Returns what to run when the broker has the message.
  func noteForHub(_ topic: String, _ payload: String) -> () -> Void {
    guard topic == "\(Self.prefix)/status", payload == "online" else { return {} }
    return { [recorder] in recorder.record.hub.onlines.append(recorder.world.now) }
  }

  func noteForHub(_ event: Event, in run: Run) {
    switch event {
    case .state(let report) where hasHub && run.isWatcher:
      guard let door = household.doors.firstIndex(where: { $0.names[0] == report.status.name })
      else { return }
      recorder.record.hub.words.append(
        (run.number, door, report.status.word == "closed", world.now))
    case .command(let request, .started) where request.initiator == .hub:
      guard case .door(let order) = request.command,
        let verb = Command.Verb(rawValue: order.verb.rawValue),
        let door = household.door(named: request.device.name)
      else { return }
      run.tell("takes \(request.label) from the hub")
      recorder.record.hub.commands.append(recorder.record.commands.count)
      let command = Command(
        verb, door: door, by: run.number, at: world.now, timeout: request.options.timeout)
      run.expect(command, to: request.device.name, request.options, isStep: false)
    default: break
    }
  }
}
