import GarageCore
import JSON
import SimulatedWorld
import SimulationJudge
import SystemKit

/// Several machines command one push-button door at about the same time. The seed decides everything.
package final class Race {
  package enum Fault: String, CaseIterable, Sendable {
    case secondPress = "second presses"
    case latePress = "presses after the deadline"
    case wrongExit = "exit codes that misstate the press or the door"
    case falseFailure = "false failures"
    case heldTooLong = "doors held past the stated time"
    case hang = "commands that did not end"
    case hammering = "closes after too many had failed on other machines"
  }

  private struct Press {
    let racer: Racer
    let sent: Time
    let arrived: Time
    /// What it made the door do.
    let result: States
  }

  /// What a record may outlast the travel time by, whatever the broker's clock does.
  private static let longestExcess: Time = 8

  let world: World
  package private(set) var faults: [(kind: Fault, text: String)] = []
  package private(set) var presses = 0
  /// Those that `--force` put on a door that had bounced, once the first press's travel time was over.
  package private(set) var forcedAfterBounce = 0
  package private(set) var story: [String] = []
  private let travelTime: Time
  private let opener: Opener
  private let hasOneSwitch: Bool
  private let isRequired: Bool
  private var machines: [Machine] = []
  private var racers: [Racer] = []
  private var lastPress: Press?

  package init(seed: UInt64, flaw: LeaseFlaw? = nil) throws(Failure) {
    world = World(seed: seed)
    travelTime = world.random.pick([12, 15, 17.5])
    hasOneSwitch = world.random.chance(0.7)
    isRequired = world.random.chance(0.6)
    opener = Opener(
      travelTime: travelTime - world.random.time(0.02, 0.3), isOpen: world.random.chance(0.6),
      reversesOnPress: world.random.chance(0.3), in: world)
    defer {
      for racer in racers { racer.program.process.kill() }
      world.end()
    }
    try build(flaw: flaw)
    if world.random.chance(0.05) {
      try takeTurnsAtClosing()
    } else {
      try race()
      try probe()
    }
  }

  func tell(_ text: @autoclosure () -> String) { story.append("\(world.now.clock) \(text())") }

  /// The broker has a racer's command, and the controller presses the button.
  func press(by racer: Racer, sent: Time) {
    tell("\(racer.name) presses a door that is \(opener.isMoving ? "moving" : "at rest")")
    presses += 1
    if opener.isMoving, let last = lastPress { judgeRepeat(by: racer, sent: sent, after: last) }
    if sent > racer.deadline { add(.latePress, "\(racer.name) pressed late") }
    opener.press()
    lastPress = Press(racer: racer, sent: sent, arrived: world.now, result: opener.state)
  }

  private func judgeRepeat(by racer: Racer, sent: Time, after last: Press) {
    // One machine's note counts from the send, and not from the arrival.
    if last.racer.machine === racer.machine, sent - last.sent >= travelTime { return }
    // The way down and back up outlasts the travel time. Only door rule 6 guards the rest of it.
    let hasBounced = last.result == .closing && opener.state == .opening
    if racer.isForced, hasBounced, world.now - last.arrived >= travelTime {
      forcedAfterBounce += 1
    } else {
      add(.secondPress, "\(racer.name) pressed after \(last.racer.name)")
    }
  }

  func judgeExit(_ code: ExitCode, of racer: Racer, _ command: DoorCommand) {
    let text = "\(racer.name) exited \(code.rawValue) from \(command.verb)"
    if racer.hasSent, code != .done, code != .unconfirmed { add(.wrongExit, text) }
    if code == .done, command.verb == .trigger, !command.isDryRun, !racer.hasSent {
      add(.wrongExit, text)
    }
    // What follows holds only for a process that has heard the door in time.
    guard command.verb != .trigger, racer.waits, !racer.hasSuffered else { return }
    let isClose = command.verb == .close
    let sinceLast = world.now - (lastPress?.arrived ?? -.infinity)
    if code == .done, (opener.state == .closed) != isClose, sinceLast > 1 { add(.wrongExit, text) }
    // A door takes nearly all of its travel time, so its report may really come too late.
    if code == .unconfirmed, let last = lastPress, last.racer === racer, !opener.isBlocked,
      last.result == (isClose ? .closing : .opening), abs(sinceLast - travelTime) > 1
    {
      add(.falseFailure, text)
    }
  }

  private func add(_ kind: Fault, _ text: String) {
    faults.append((kind, "at \(world.now.clock): \(text)"))
  }

  private func build(flaw: LeaseFlaw?) throws(Failure) {
    world.broker.clockOffset = world.random.time(0, 1)
    if world.random.chance(0.1) { world.broker.retainedDelay = 0.02 }
    opener.isBlocked = !hasOneSwitch && world.random.chance(0.1)
    opener.changed = { [unowned self] _ in report() }
    report()
    var door: JSONValue = [
      "state_topic": "door/state", "command_topic": "door/set", "payload_toggle": "PRESS",
      "travel_time": JSONValue(travelTime), "settle_time": world.random.pick([0.5, 2]),
    ]
    if !hasOneSwitch { door["state_opening"] = "opening" }
    for name in ["server", "laptop", "phone", "pi"].prefix(world.random.pick([2, 2, 3, 4])) {
      let machine = Machine(name, in: world)
      machine.flaw = flaw
      machine.wallOffset += world.random.time(-1e6, 1e6)
      door["name"] = .string("door of \(name)")
      let broker: JSONValue = ["url": "mqtt://broker", "lease": isRequired ? "required" : "on"]
      machine[Garagectl.configPath] = (["broker": broker, "doors": [door]] as JSONValue).compact
      machines.append(machine)
      if world.random.chance(0.15) { try start(on: machine).program.watch() }
    }
    world.run(for: 1)
  }

  private func report() {
    let word =
      switch opener.state {
      case .closed: "closed"
      case .opening where !hasOneSwitch: "opening"
      case .closing where !hasOneSwitch: "closing"
      case .stopped where !hasOneSwitch: "stopped"
      default: "open"
      }
    guard world.broker.retained["door/state"] != word else { return }
    world.broker.publish("door/state", word, retain: true)
  }

  private func start(on machine: Machine) throws(Failure) -> Racer {
    racers.append(try Racer(on: machine, in: self))
    return racers[racers.count - 1]
  }

  private func race() throws(Failure) {
    let usual: DoorVerb = opener.state == .open ? .close : .open
    let spread = world.random.pick([0, 0.01, 0.3, 1.5])
    let isCalm = world.random.chance(0.15)
    let hasLatestPress = world.random.chance(0.1)
    let entrants = machines + (world.random.chance(0.3) ? [world.random.pick(machines)] : [])
    // Some come just as the first record runs out.
    let starts = entrants.indices.map { place in
      if hasLatestPress { return place == 0 ? 0 : travelTime + world.random.time(4, 7) }
      if place > 0, world.random.chance(0.1) { return world.random.time(0, travelTime) }
      return place > 0 && world.random.chance(0.35)
        ? travelTime + world.random.time(-1, Self.longestExcess) : world.random.time(0, 1) * spread
    }
    let begin = world.now
    for (machine, time) in zip(entrants, starts).sorted(by: { $0.1 < $1.1 }) {
      world.run(for: max(0, begin + time - world.now))
      let racer = try start(on: machine)
      if hasLatestPress {
        if time == 0 { racer.planLatestPress() }
      } else if !isCalm {
        racer.planMishaps(travelTime: travelTime)
      }
      var command = DoorCommand(world.random.pick([usual, usual, .trigger, .trigger, .close]))
      command.isForced = command.verb != .trigger && world.random.chance(0.1)
      try racer.run(command, timeout: world.random.pick([5, 20]), waits: world.random.chance(0.5))
      if world.random.chance(0.1) { machine.wallOffset += world.random.time(-3600, 3600) }
    }
    // As after a restart with its clock in the past. A jump forward loses records, as documented.
    if world.random.chance(0.1) { world.broker.clockOffset -= 600 }
    if !world.run(for: 120, until: { !racers.contains(where: \.isRunning) }) {
      add(.hang, "a command still runs")
    }
    for racer in racers { racer.recover() }
  }

  /// One machine after another closes the door onto an obstacle that no sensor reports. A door that
  /// cannot tell the top from half way gets one try, and any other door two.
  private func takeTurnsAtClosing() throws(Failure) {
    opener.isBlocked = true
    opener.move(.opening)
    for turn in 0..<3 {
      world.run(for: 2 * travelTime + Self.longestExcess)
      let racer = try start(on: machines[turn % machines.count])
      try racer.run(DoorCommand(.close), timeout: 5, waits: world.random.chance(0.7))
      world.run(for: 60) { !racer.isRunning }
    }
    if presses > (hasOneSwitch ? 1 : 2) { add(.hammering, "\(presses) closes went out") }
  }

  /// Once all that was on its way has arrived, the door must be free within the stated time. A
  /// record that the broker has stretched counts from when a machine first sees it.
  private func probe() throws(Failure) {
    world.run(for: max(0, (racers.map(\.quietAt).max() ?? 0) - world.now) + 0.5)
    let machine = world.random.pick(machines)
    var look = DoorCommand(.trigger)
    look.isDryRun = true
    if world.broker.clockOffset < 0 {
      try start(on: machine).run(look, timeout: 5, waits: false)
      world.run(for: 1)
    }
    world.run(for: travelTime + Self.longestExcess)
    let (before, racer) = (presses, try start(on: machine))
    try racer.run(DoorCommand(.trigger), timeout: 5, waits: false)
    world.run(for: 1) { !racer.isRunning }
    if presses != before + 1 { add(.heldTooLong, "\(racer.name) could not press") }
  }
}
