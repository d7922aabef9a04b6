import GarageCore
import GarageRules
import JSON
import SystemKit
import TextKit

/// Runs a watcher's rules. Every watcher of a config follows them, and only the leader acts.
final class RuleRunner: Observer {
  private struct Command {
    let rule: String
    let step: Int
    let request: CommandRequest
    var running: Cancellable?
  }

  private let runtime: Runtime
  private let leadership: Leadership
  private let alerts: AlertRunner
  private let holds: HoldKeeper
  private let scheduler: any Scheduler
  private(set) var engine = RuleEngine()
  private var commands: [Command] = []
  /// The term for which the records were loaded. Nil while another watcher leads.
  private var term: Int?
  private var saved: (revision: Int, file: FileInfo?) = (0, nil)
  /// When this process last ran, and since when nothing has broken its time.
  private var clock: (last: Instant, steadySince: Seconds)
  private var resumed = -Seconds.infinity
  @AutoCancel private var timer: Cancellable?
  @AutoCancel private var ticks: Cancellable?

  private var workspace: Workspace { runtime.workspace }

  init(_ runtime: Runtime, _ leadership: Leadership, _ alerts: AlertRunner, _ holds: HoldKeeper) {
    self.runtime = runtime
    self.leadership = leadership
    self.alerts = alerts
    self.holds = holds
    scheduler = runtime.workspace.system.scheduler
    clock = (scheduler.now, scheduler.uptime)
    ticks = scheduler.every(.tick) { [self] in tick() }
    load()
  }

  func handle(_ event: Event, at now: Instant) {
    switch event {
    case .reloaded:
      guard term != nil, !engine.machines.isEmpty else { return load() }
      let kept = engine.load(workspace.config.rules, records: engine.records)
      drop { !kept.contains($0.rule) }
      saved.revision = -1
    case .command(let request, let stage):
      guard let index = commands.firstIndex(where: { $0.request == request }) else { return }
      let command = commands[index]
      var stage = stage
      if case .ended(let result) = stage {
        commands.remove(at: index)
        stage = .ended(noteEnd(of: request, result))
      }
      engine.follow(stage, ofStep: command.step, in: command.rule, with: facts)
    default: engine.observe(event, with: facts)
    }
  }

  func burstEnded() { if engine.deadline <= scheduler.uptime { advance() } }

  func stop(done: @escaping () -> Void) {
    advance()
    (ticks, timer) = (nil, nil)
    done()
  }

  private var facts: HouseFacts {
    let now = scheduler.now
    let (passed, last) = (now.uptime - clock.last.uptime, clock.last)
    if passed > 2 * .tick { resumed = now.uptime }
    let isSteady = passed <= 2 * .tick && abs(now.wall - last.wall - passed) < 1
    clock = (now, isSteady ? clock.steadySince : now.uptime)
    var facts = HouseFacts(runtime.monitor, in: workspace)
    facts.leads = term != nil
    (facts.steadySince, facts.resumed) = (clock.steadySince, resumed)
    facts.raisedAlerts = alerts.raised(about:)
    if term != nil, !leadership.holdsLock {
      facts.ban = "the watcher cannot use \(workspace.paths.shared.escaped)"
    }
    if runtime.commands.isDraining { facts.ban = "the watcher is ending" }
    return facts
  }

  private func tick() {
    guard !engine.machines.isEmpty else {
      clock.last = scheduler.now
      return
    }
    // The leader's records say what has fired.
    if term == nil, workspace.ruleFile.info != saved.file { load() }
    engine.tick(wall: scheduler.wall, zone: scheduler.zone)
    advance()
    if term != nil, !runtime.commands.isDraining { tellOfBars() }
  }

  private func load() {
    guard !(engine.machines.isEmpty && workspace.config.rules.isEmpty) else { return }
    engine.load(workspace.config.rules, records: workspace.ruleRecords)
    saved = (engine.revision, workspace.ruleFile.info)
  }

  private func drop(where isChosen: (Command) -> Bool) {
    for command in commands where isChosen(command) { command.running?.cancel() }
    commands.removeAll(where: isChosen)
  }

  /// Saves before it submits, so that no restart does a step again.
  private func advance() {
    guard ticks != nil, !engine.machines.isEmpty else { return }
    if term != leadership.term {
      (term, clock.steadySince) = (leadership.term, scheduler.uptime)
      drop { _ in true }
      engine.changeLead()
      load()
    }
    let actions = engine.advance(with: facts)
    for action in actions {
      if case .tell(let notice) = action { alerts.tell(notice) }
      if case .log(let line) = action { workspace.log.add(line.escaped, isRoutine: true) }
    }
    save()
    for case .submit(let request, let step) in actions { submit(request, step: step) }
    let due = engine.deadline
    timer = due < .infinity ? scheduler.at(max(due, scheduler.uptime)) { [self] in advance() } : nil
  }

  private func submit(_ request: CommandRequest, step: Int) {
    guard case .rule(let rule) = request.initiator else { return }
    commands.append(Command(rule: rule, step: step, request: request))
    do {
      let running = try runtime.commands.submit([request])
      commands[commands.count - 1].running = running
    } catch {
      runtime.events.post([.command(request, .ended(CommandResult(error.code, error.message)))])
    }
  }

  /// A key that cancels a rule's close calls it off, as a `stop` from anywhere does.
  private func noteEnd(of request: CommandRequest, _ result: CommandResult) -> CommandResult {
    var result = result
    if result.outcome == .refused(.cancelled), !runtime.commands.isDraining, leadership.holdsLock {
      result.outcome = .refused(.calledOff)
    }
    guard case .door(let command) = request.command, command.verb == .close else { return result }
    let (now, id) = (scheduler.now, workspace.system.crypto.randomID())
    _ = try? workspace.ledgers.update(request.device) { ledger in
      switch result.outcome {
      case .refused(.calledOff)? where ledger.holds.bar(at: now) == nil:
        ledger.holds.merge(Hold(id: id, .calledOff, from: now), at: now)
      case .unconfirmed(let failure, _)? where failure != .interrupted: ledger.holds.markTold()
      default: break
      }
    }
    holds.look()
    return result
  }

  /// Tells of each door that rules may no longer close, unless its close's failure was told.
  private func tellOfBars() {
    let now = scheduler.now
    for (name, hold) in holds.standing.sorted(by: { $0.key < $1.key })
    where hold.bar?.isTold == false && !commands.contains(where: { $0.request.device.name == name })
    {
      guard let rule = engine.closers(of: name).first?.rule,
        let step = rule.steps.first(where: { $0.device.name == name && $0.doorVerb == .close }),
        let obstacle = facts.obstacle(to: step), obstacle.kind == .barred,
        (try? workspace.ledgers.read(step.device))?.holds.bar(at: now)?.isTold == false
      else { continue }
      let state = hold.bar?.cause == .calledOff ? "not-sent" : "failed"
      var notice = rule.notice(state, obstacle.text, about: step.device, at: now)
      notice.notifiers = engine.closers(of: name).flatMap(\.rule.notifiers)
      alerts.tell(notice)
      try? workspace.ledgers.update(step.device) { $0.holds.markTold() }
    }
  }

  private func save() {
    guard term != nil, saved.revision != engine.revision, leadership.holdsLock else { return }
    let (coder, records) = (scheduler.coder, engine.records)
    let list = JSONValue.array(records.compactMap { $0.json(coder: coder) })
    do {
      try workspace.ruleFile.replace(with: ["rules": ["records": list]])
      saved.revision = engine.revision
    } catch {
      workspace.diagnostics.warn(of: error, in: workspace.paths)
    }
  }
}

extension Workspace {
  fileprivate var ruleFile: StoredFile { alerts.ruleFile }

  var ruleRecords: [RuleRecord] {
    let coder = system.scheduler.coder
    return ((try? ruleFile.read())?["rules"]?["records"]?.array ?? []).compactMap {
      RuleRecord(json: $0, coder: coder)
    }
  }
}

extension StoredFile {
  fileprivate var info: FileInfo? { files.info(path) }
}
