import GarageConfig
import GarageCore
import GarageRuntime
import SimulatedWorld
import SimulationJudge
import SystemKit

/// What counts as one command.
package enum Invocation: String, CaseIterable, Sendable {
  case door = "open, close, stop and trigger"
  case key = "keys on the dashboard"
  case hook = "closes by a hook"
  case scene = "scenes"
  case control = "controls on a door's relay"
  case status = "status"
  case wait = "wait"
  case hub = "commands of a hub"
}

/// What people and their cron jobs ask of garagectl.
extension Episode {
  func invoke() {
    let dashboards = runs.filter {
      $0.watched == [] && $0.process.state == .running
    }
    let name = random.pick(random.pick(household.doors).names)
    switch Int.random(in: 0..<100, using: &random) {
    case 0..<22: status(of: random.chance(0.7) ? [name] : household.doors.flatMap(\.names))
    case 22..<26: wait(for: name, toBe: random.pick(["open", "closed"]))
    case 26..<29 where !household.scene.isEmpty: playScene()
    case 29..<32 where !household.controls.isEmpty: use(random.pick(household.controls))
    case 44..<64 where hasHub: commandAsHub()
    case 32..<44 where !dashboards.isEmpty:
      command(verb(for: name), name, random.chance(0.1) ? .again : [], on: random.pick(dashboards))
    default:
      var flags: Command.Flags = []
      let odds: [(Command.Flags, Double)] = [
        (.force, 0.1), (.noWait, 0.25), (.dryRun, 0.05), (.again, 0.4),
      ]
      for (flag, odds) in odds where random.chance(odds) { flags.insert(flag) }
      let verb = verb(for: name)
      let timeout = random.chance(0.1) ? random.pick([0.5, 2, 10]) : nil
      let proviso = verb != .stop && random.chance(0.12) ? proviso() : nil
      let takesPosition = (try? config.device(named: name))?.door?.actuator?.positionTopic != nil
      if verb == .open, takesPosition, random.chance(0.5) { flags.insert(.halfWay) }
      let isForAll = verb != .trigger && !flags.contains(.halfWay) && random.chance(0.15)
      command(verb, isForAll ? nil : name, flags, timeout: timeout, if: proviso)
    }
  }

  func startWatcher() {
    let names = random.chance(0.15) ? [random.pick(household.doors).names[0]] : []
    guard let run = start(watching: names) else { return }
    run.tell("watch \(names.joined())")
    attempt(in: run) { () throws(Failure) in try run.program.watch(names) }
  }

  /// Without a name it is `--all`.
  @discardableResult
  func command(
    _ verb: Command.Verb, _ name: String?, _ flags: Command.Flags = [], timeout: Time? = nil,
    if proviso: Proviso? = nil, on dashboard: Run? = nil, as kind: Invocation = .door
  ) -> Run? {
    guard let run = dashboard ?? start(), let doorVerb = DoorVerb(rawValue: verb.rawValue) else {
      return nil
    }
    invocations[dashboard == nil ? kind : .key, default: 0] += 1
    let flags = verb == .trigger ? flags : flags.subtracting(.again)
    let names = name.map { [$0] } ?? household.doors.flatMap(\.names)
    var options = options(flags, timeout: timeout, for: names)
    var order = DoorCommand(doorVerb)
    (order.isForced, order.pressesAgain) = (flags.contains(.force), flags.contains(.again))
    if flags.contains(.halfWay) { order.position = 50 }
    let condition = proviso.map(text)
    options.conditions = condition.flatMap { try? config.conditions(in: $0) } ?? []
    run.tell(
      "\(verb.rawValue) \(name ?? "--all")\(flags.text) --timeout \(options.timeout.clock)"
        + (condition.map { " --if '\($0)'" } ?? ""))
    for name in names { expect(verb, name, flags, options, if: proviso, in: run, isStep: false) }
    defer { run.dropWishes() }
    attempt(in: run) { () throws(Failure) in
      if dashboard != nil { return try run.program.press(.door(order), names[0], options) }
      let chosen =
        name == nil ? run.program.doors(taking: order, isDryRun: options.isDryRun) : names
      try run.program.command(.door(order), chosen, options) { _ in }
    }
    return run
  }

  func installHooks() {
    machine.programs["tell"] = { [unowned self] launch, done in
      note(launch)
      world.after(0.05) { done(ProgramResult(.exited(0))) }
      return Cancellable()
    }
    machine.gracefulPrograms["shut"] = { [unowned self] launch, done in
      var child: Run?
      let isDue = ["alert", "reminder"].contains(launch.variables["GARAGECTL_EVENT"])
      if isDue, !isRecovering, let name = launch.variables["GARAGECTL_NAME"] {
        child = command(.close, name, as: .hook)
      }
      let finish = { done(ProgramResult(.exited(0))) }
      if child?.process.state == .running {
        child?.process.cleanUps.append(finish)
      } else {
        finish()
      }
      return Machine.Child(terminate: { child?.interrupt() }, kill: { child?.kill() })
    }
  }

  private func note(_ launch: Launch) {
    let variable = { launch.variables["GARAGECTL_" + $0] ?? "" }
    recorder.tell("the user is told: \(variable("EVENT")), \(variable("MESSAGE"))")
    guard let door = household.door(named: variable("NAME")),
      ["alert", "clear"].contains(variable("EVENT"))
    else {
      return
    }
    let isFlapping = variable("STATE") == "flapping" || variable("PREVIOUS") == "flapping"
    let kind: SimulationJudge.Notice.Kind =
      variable("EVENT") == "alert"
      ? (isFlapping ? .flapping : .alert) : (isFlapping ? .calm : .clear)
    recorder.record.notices.append(SimulationJudge.Notice(kind, door: door, at: world.now))
  }

  func takes(_ verb: DoorVerb, _ name: String) -> Bool {
    (try? config.device(named: name))?.door?.actuator?.payloads[verb] != nil
  }

  private func verb(for name: String) -> Command.Verb {
    if random.chance(takes(.stop, name) ? 0.2 : 0.04) { return .stop }
    if takes(.trigger, name), random.chance(0.15) { return .trigger }
    return random.pick([.open, .close])
  }

  private func proviso() -> Proviso {
    let state: States = random.pick([.open, .closed])
    return Proviso(
      door: random.pick(Array(household.doors.indices)),
      states: random.chance(0.3) ? .known.subtracting(state) : state,
      duration: random.pick([0, 0, 2, 8]))
  }

  private func text(of proviso: Proviso) -> String {
    let states = proviso.states
    let claim = states.contains(.moving) ? "not \(States.known.subtracting(states))" : "\(states)"
    return "\(household.doors[proviso.door].names[0]) \(claim)"
      + (proviso.duration > 0 ? " for \(Int(proviso.duration))s" : "")
  }

  @discardableResult
  func status(of names: [String]) -> Run? {
    guard let run = start() else { return nil }
    invocations[.status, default: 0] += 1
    run.tell("status \(names.joined(separator: " "))")
    let asked = world.now
    attempt(in: run) { () throws(Failure) in
      try run.program.read(names, timeout: options([], for: names).timeout) { [unowned run] in
        for status in $0.statuses { run.shows(status, asked: asked) }
      }
    }
    return run
  }

  private func wait(for name: String, toBe state: String) {
    guard let run = start() else { return }
    invocations[.wait, default: 0] += 1
    run.tell("wait \(name) \(state)")
    let asked = world.now
    attempt(in: run) { () throws(Failure) in
      try run.program.wait(for: name, toBe: state, timeout: 20) { [unowned run] in
        if $0 == .success(true) { run.says(state, of: name, asked: asked) }
      }
    }
  }

  private func playScene() {
    guard let run = start() else { return }
    invocations[.scene, default: 0] += 1
    let flags: Command.Flags = random.pick([[], [], .noWait, .dryRun])
    let options = options(flags, for: household.scene.map(\.name))
    run.tell("trigger night\(flags.text)")
    for step in household.scene {
      expect(step.verb, step.name, flags, options, in: run, isStep: true)
    }
    attempt(in: run) { () throws(Failure) in
      try run.program.command(.scene, ["night"], options) { _ in }
    }
  }

  private func use(_ control: (list: String, name: String)) {
    guard let run = start() else { return }
    invocations[.control, default: 0] += 1
    run.tell("set \(control.name)")
    let order: ControlCommand =
      control.list == "buttons"
      ? .press : control.list == "sliders" ? .slide(to: 1) : .turn(on: true)
    attempt(in: run) { () throws(Failure) in
      try run.program.command(.control(order), [control.name]) { _ in }
    }
  }

  private func expect(
    _ verb: Command.Verb, _ name: String, _ flags: Command.Flags, _ options: CommandOptions,
    if proviso: Proviso? = nil, in run: Run, isStep: Bool
  ) {
    guard let door = household.door(named: name) else { return }
    var command = Command(
      verb, door: door, flags: flags, by: run.number, at: world.now, timeout: options.timeout)
    (command.mustSucceed, command.proviso) = (isRecovering, proviso)
    run.expect(command, to: name, options, isStep: isStep)
  }

  private func options(_ flags: Command.Flags, timeout: Time? = nil, for names: [String])
    -> CommandOptions
  {
    let usual = Reader.defaultTimeout(for: (try? config.devices(named: names)) ?? [])
    // No two timeouts are quite alike, which tells a dashboard's commands apart.
    var options = CommandOptions(timeout: (timeout ?? usual) + random.time(0, 1e-4))
    (options.waits, options.isDryRun) = (!flags.contains(.noWait), flags.contains(.dryRun))
    return options
  }

  private func start(watching names: [String]? = nil) -> Run? {
    let run = try? Run(watching: names, in: self)
    if let run { runs.append(run) }
    return run
  }

  private func attempt(in run: Run, _ body: () throws(Failure) -> Void) {
    do { try body() } catch {
      run.tell("exits \(error.code.rawValue): \(error.message)")
      if !run.isWatcher { run.process.kill() }
    }
  }
}

extension Command.Flags {
  fileprivate var text: String {
    let names: [(Command.Flags, String)] = [
      (.force, " --force"), (.noWait, " --no-wait"), (.dryRun, " --dry-run"), (.again, " --again"),
      (.halfWay, " --position 50"),
    ]
    return names.filter { contains($0.0) }.map(\.1).joined()
  }
}
