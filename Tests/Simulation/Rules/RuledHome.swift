import GarageCore
import JSON
import SimulatedWorld
import SimulationJudge
import SystemKit

/// About an hour in a home whose watchers run rules. The seed decides everything.
package final class RuledHome {
  private enum Habit: CaseIterable {
    case wallButton, motion, car, obstacle, hold, stop
  }

  private enum Mishap: CaseIterable {
    case sensorDies, controllerDies, brokerRestarts, restart, kill, suspend, reboot, clockSteps
    case configEdited
  }

  /// The episode begins at half past one, local time, and summer time begins or ends at two.
  private static let start: Time = 20833 * 86400 + 5400
  private static let steps = 70

  package private(set) var judge: RuleJudge = RuleJudge()
  package private(set) var story: [String] = []
  private let world: World
  private let server: Machine
  private let laptop: Machine
  private let opener: Opener
  private let isDirectional: Bool
  private let hasOneSwitch: Bool
  private var config: JSONValue = [:]
  private var watchers: [Garagectl] = []
  private var others: [Garagectl] = []
  private let watcherCount: Int
  /// How many things are wrong just now.
  private var troubles = 0
  private var retained: [String: String] = [:]

  package init(seed: UInt64) throws(Failure) {
    world = World(seed: seed)
    (server, laptop) = (Machine("server", in: world), Machine("laptop", in: world))
    isDirectional = world.random.chance(0.5)
    hasOneSwitch = world.random.chance(0.4)
    watcherCount = world.random.pick([1, 2])
    opener = Opener(
      travelTime: world.random.time(11, 17), isOpen: false,
      reversesOnPress: world.random.chance(0.6), in: world)
    defer {
      for program in watchers + others { program.process.kill() }
      world.end()
    }
    build()
    try startWatchers()
    pass(30)
    let mishaps = Mishap.allCases.filter { _ in world.random.chance(0.5) }
    let habits =
      Habit.allCases.filter { _ in world.random.chance(0.7) } + [.wallButton, .wallButton]
    for _ in 0..<Self.steps {
      if !mishaps.isEmpty, world.random.chance(0.25) {
        try strike(world.random.pick(mishaps))
      } else {
        try act(world.random.pick(habits))
      }
      // Much happens while the buzzer sounds, or just after.
      let pause = world.random.time(0, world.random.pick([3, 20, 60, 120]))
      if world.random.chance(0.3) {
        if world.run(for: pause, until: { judge.buzzer.last }) { pass(world.random.time(0, 7)) }
      } else {
        pass(pause)
      }
      server["/home/.local/state/garagectl/garagectl.log"] = nil
    }
    pass(150)
    judge.end = world.now
  }

  private func pass(_ time: Time) { world.run(for: time) }

  private func tell(_ text: String) { story.append("\(world.now.clock) \(text)") }

  private func build() {
    server.wallOffset = Self.start
    laptop.wallOffset += world.random.time(-1e6, 1e6)
    let shift = world.random.pick([0, 3600, -3600])
    server.zone = { $0 < Self.start + 1800 ? 0 : shift }
    followClock()
    var door: JSONValue = [
      "name": "left", "state_topic": "left", "command_topic": "left/set",
      "availability_topic": "left/link", "directional": .bool(isDirectional),
      "close_warning": ["topic": "buzzer", "payload_off": "OFF"],
    ]
    if isDirectional { door["payload_stop"] = "STOP" }
    if !hasOneSwitch { door["state_opening"] = "opening" }
    judge.openTime = world.random.pick([5, 20, 40])
    var night: JSONValue = [
      "name": "night", "when": "left open for \(Int(judge.openTime))s", "do": "close left",
    ]
    if world.random.chance(0.6) { (judge.clearTime, night["if"]) = (10, "motion clear for 10s") }
    if world.random.chance(0.3) { (judge.hours, night["between"]) = (6000..<11400, "01:40-03:10") }
    var rules: [JSONValue] = [
      night, ["name": "lamp", "when": "left not closed", "do": "set lamp on"],
      ["name": "porch", "when": "motion detected", "do": "set porch on"],
      ["name": "arrive", "when": "car home", "do": "open left"],
    ]
    var switches: [JSONValue] = [["name": "lamp"], ["name": "porch"]]
    // Some come after summer time has begun.
    let minutes = (Array(92...125) + Array(180...190)).filter { _ in world.random.chance(0.4) }
    for minute in minutes {
      let (name, time) = ("at\(minute)", "0\(minute / 60):\(minute % 60 / 10)\(minute % 10)")
      judge.times[name] = Time(minute * 60)
      switches.append(["name": .string(name)])
      rules.append(["name": .string(name), "at": .string(time), "do": "set \(name) off"])
    }
    config = ["broker": ["url": "mqtt://broker"], "doors": [door]]
    laptop[Garagectl.configPath] = config.compact
    config["sensors"] = [["name": "motion", "availability_topic": "motion/link"], ["name": "car"]]
    config["switches"] = .array(switches)
    config["notifiers"] = [["name": "tell", "type": "command", "command": "tell"]]
    config["rules"] = .array(rules)
    server[Garagectl.configPath] = config.compact
    server.programs["tell"] = { [unowned self] launch, done in
      let notice = try? JSONValue(parsing: Array(launch.input.utf8))
      tell("  told: \(notice?["message"]?.string ?? "")")
      if notice?["event"] == "rule" {
        judge.notices.append((world.now, notice?["alert"]?.string ?? ""))
      }
      world.after(0.05) { done(ProgramResult(.exited(0))) }
      return Cancellable()
    }
    opener.changed = { [unowned self] _ in reportDoor() }
    for (topic, payload) in [
      ("left/link", "online"), ("motion/link", "online"), ("motion", "clear"), ("car", "away"),
    ] {
      say(topic, payload)
    }
    reportDoor()
    listen()
  }

  /// Summer time comes by the wall clock, wherever that has been set.
  private func followClock() {
    let wall = world.now + server.wallOffset
    judge.clock.set(server.wallOffset + Time(server.zone(wall)), at: world.now)
    let wait = Self.start + 1800 - wall
    if wait > 0, wait < 86400 { world.after(wait + 1e-3, followClock) }
  }

  private func listen() {
    let session = world.broker.connect { [unowned self] topic, payload, _ in
      tell("  \(topic) \(payload)")
      let name = String(topic.prefix { $0 != "/" })
      if name == "buzzer" { return judge.buzzer.set(payload == "ON", at: world.now) }
      if let rule = name == "left" ? ["CLOSE": "night", "OPEN": "arrive"][payload] : name {
        judge.acts.append((world.now, rule))
      }
      world.after(0.02) { [self] in name == "left" ? obey(payload) : say(name, payload) }
    }
    if let session { world.broker.subscribe(session, to: ["+/set", "buzzer"]) }
  }

  private func obey(_ payload: String) {
    guard retained["left/link"] == "online" else { return }
    guard isDirectional else { return opener.press() }
    payload == "STOP" ? opener.halt() : opener.move(payload == "OPEN" ? .opening : .closing)
  }

  private func reportDoor() {
    guard retained["left/link"] == "online" else { return }
    let word = hasOneSwitch && opener.state != .closed ? "open" : "\(opener.state)"
    if word != retained["left"] { say("left", word) }
  }

  /// A device that finds the broker away says it all when that is back.
  private func say(_ topic: String, _ payload: String) {
    retained[topic] = payload
    guard world.broker.isRunning else { return }
    tell("  \(topic) \(payload)")
    world.broker.publish(topic, payload, retain: true)
    func heard(_ name: String) -> String {
      let store = world.broker.retained
      return store[name + "/link"] == "offline" ? "offline" : store[name] ?? "closed"
    }
    judge.door.set(heard("left"), at: world.now)
    if world.broker.retained["motion"] != nil { judge.motion.set(heard("motion"), at: world.now) }
    if topic == "car" { judge.car.set(payload, at: world.now) }
  }

  private func startWatchers() throws(Failure) {
    watchers.removeAll { $0.process.state == .dead }
    while watchers.count < watcherCount {
      let watcher = try Garagectl(on: server)
      watcher.listener = { [unowned self, id = watcher.process.id] event in
        if case .state(let report) = event, !report.isRepeat {
          let state = report.status.state.text
          tell("  watcher \(id): \(report.status.name) is \(state), was \(report.previous.text)")
        }
        if case .command(let request, .ended(let result)) = event {
          tell("  watcher \(id): \(request.label): \(result.message)")
        }
      }
      tell("watcher \(watcher.process.id) starts")
      try watcher.watch()
      watchers.append(watcher)
    }
    judge.isCalm.set(troubles == 0, at: world.now)
  }

  private func act(_ habit: Habit) throws(Failure) {
    let machine = world.random.pick([server, laptop])
    tell("\(habit)")
    switch habit {
    case .wallButton: opener.press()
    case .car: say("car", retained["car"] == "home" ? "away" : "home")
    case .motion:
      say("motion", "detected")
      world.after(world.random.time(0.1, 20)) { [self] in say("motion", "clear") }
    case .obstacle:
      opener.isBlocked = true
      world.after(world.random.time(10, 90)) { [self] in opener.isBlocked = false }
    case .hold:
      guard world.broker.isRunning, !others.contains(where: { $0.process.state != .dead }) else {
        return
      }
      let (length, place) = (
        world.random.pick([nil, nil, 0, 30, 200] as [Time?]), judge.holds.count
      )
      let term: HoldTerm = length.map { $0 > 0 ? .lasting($0) : .off } ?? .untilClosed
      tell("  \(term), on the \(machine.name)")
      judge.holds.append((world.now, nil, length))
      try start(on: machine).hold("left", term) { [self] isShared in
        if isShared { judge.holds[place].done = world.now }
      }
    case .stop:
      let program = try start(on: machine)
      func note(_ message: String) {
        tell("  stop, on the \(machine.name): \(message)")
        if message.hasSuffix("is called off") { judge.callOffs.append(world.now) }
      }
      // A push button has no stop, and that still calls its close off.
      do { try program.command(.door(DoorCommand(.stop)), ["left"]) { note($0.message) } } catch {
        note(error.message)
        program.terminate()
      }
    }
  }

  private func start(on machine: Machine) throws(Failure) -> Garagectl {
    others.removeAll { $0.process.state == .dead }
    others.append(try Garagectl(on: machine))
    return others[others.count - 1]
  }

  private func strike(_ mishap: Mishap) throws(Failure) {
    let length = world.random.time(0.1, world.random.pick([3, 20, 100]))
    let watcher = world.random.pick(watchers)
    tell("\(mishap), watcher \(watcher.process.id), for \(length.clock)")
    var cure = {}
    switch mishap {
    case .sensorDies, .controllerDies:
      let name = mishap == .sensorDies ? "motion" : "left"
      guard retained[name + "/link"] == "online" else { return }
      say(name + "/link", "offline")
      return world.after(length) { [self] in
        retained[name + "/link"] = "online"
        let word = hasOneSwitch && opener.state != .closed ? "open" : "\(opener.state)"
        say(name, name == "left" ? word : retained[name] ?? "")
        say(name + "/link", "online")
      }
    case .brokerRestarts:
      guard world.broker.isRunning else { return }
      world.broker.stop()
      cure = { [self] in
        world.broker.start()
        listen()
        for (topic, payload) in retained.sorted(by: { $0.key < $1.key })
        where world.broker.retained[topic] != payload {
          say(topic, payload)
        }
        // The watchers may be waiting between their attempts.
        troubles += 1
        world.after(40, mend)
      }
    case .restart, .kill:
      mishap == .kill ? watcher.process.kill() : watcher.terminate()
      watcher.process.resume()
      judge.kills.append(world.now)
    case .reboot:
      server.reboot()
      judge.kills.append(world.now)
    case .suspend:
      guard watcher.process.state == .running else { return }
      watcher.process.suspend()
      cure = watcher.process.resume
    case .clockSteps:
      server.wallOffset +=
        world.random.pick([-1.0, 1]) * world.random.pick([5, 300, 3600, 400.0 * 86400])
      tell("  to \(server.wallOffset + world.now - Self.start + 5400) s after midnight")
      return followClock()
    case .configEdited:
      config["doors"] = .array(
        (config["doors"]?.array ?? []).map {
          var door = $0
          door["title"] = "Door \(world.random.next() % 100)"
          return door
        })
      server[Garagectl.configPath] = config.compact
    }
    troubles += 1
    judge.isCalm.set(false, at: world.now)
    world.after(length + 2) { [self] in
      cure()
      mend()
    }
  }

  private func mend() {
    troubles -= 1
    try? startWatchers()
  }
}
