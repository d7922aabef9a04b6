import GarageAlerts
import GarageCore
import GarageNotifiers
import JSON
import SystemKit
import TextKit

/// Runs a watcher's alerts. Every watcher of a config shows them; the leader also
/// delivers and remembers them.
final class AlertRunner: Observer {
  /// How long the end waits for the deliveries that are under way.
  private static let stopTimeout: Seconds = 1

  private let monitor: Monitor
  private let leadership: Leadership
  private let workspace: Workspace
  private let scheduler: any Scheduler
  private var store: AlertStore
  /// The term for which the memory and the outbox were loaded. Nil while another watcher leads.
  private var term: Int?
  private var rules: [AlertRule] = []
  private var engine = AlertEngine()
  private var gates: AlertGates
  private var outbox = Outbox()
  private var storms = Storms()
  private var recipients: [String: Notifier] = [:]
  /// The entries that can never be true, and have not yet said so.
  private var flawed: [AlertRule] = []
  private var knownFlaws: Set<[String?]> = []
  private var fresh: [Notice] = []
  private var isChanged = false
  /// Whether there are alerts, or notices that outlived them.
  private var hasWork = false
  /// What the file holds, and the revision of the memory in it.
  private var saved: (json: JSONValue, revision: Int)?
  /// The saves with nothing to tell, which are limited to spare an SD card.
  private var quietSaves = FloodLimit(10, within: 60)
  private var snoozeFile: FileInfo?
  /// The wall clock's time at boot, which changes when the clock is set.
  private var bootTime: Seconds
  @AutoCancel private var timer: Cancellable?
  private var ticks: [Cancellable] = []
  private var stopped: (() -> Void)?

  init(_ monitor: Monitor, _ leadership: Leadership, in workspace: Workspace) {
    self.monitor = monitor
    self.leadership = leadership
    self.workspace = workspace
    scheduler = workspace.system.scheduler
    store = workspace.alerts
    gates = AlertGates([], of: monitor)
    bootTime = scheduler.wall - scheduler.uptime
    ticks = [
      scheduler.every(.tick, tick),
      scheduler.every(60) { [self] in save() },
    ]
    followConfig()
    tick()
  }

  func handle(_ event: Event, at now: Instant) {
    if case .reloaded = event { followConfig() }
    // If the leader has just gone, a change cannot wait for the next tick: it may be over by then.
    if let name = event.status?.name, engine.hasRules(about: name) {
      followLead(beforeNewsOf: name)
    }
    let isGated = gates.follow(event, in: &engine, at: now)
    if engine.observe(event, at: now) || isGated, !rules.isEmpty { advance() }
  }

  func raised(about name: String) -> [String] { engine.raised(about: name) }

  /// Delivers a notice that is no alert's. Only the leader may.
  func tell(_ notice: Notice) {
    followLead()
    var notice = notice
    let names = Set(notice.notifiers)
    notice.notifiers = recipients.filter { names.contains($0.value.name) }.keys.sorted()
    (fresh, isChanged) = (fresh + [notice], true)
    act()
  }

  var snoozes: Snoozes { engine.snoozes }
  var isStuck: Bool { outbox.isStuck(at: scheduler.now) }

  func burstEnded() { act() }

  func stop(done: @escaping () -> Void) {
    for registration in ticks { registration.cancel() }
    ticks = []
    stopped = done
    timer = scheduler.after(Self.stopTimeout, endStopping)
    if !outbox.isBusy { endStopping() }
  }

  private func endStopping() {
    timer = nil
    save()
    stopped.take()?()
  }

  private func tick() {
    guard hasWork else { return }
    followLead()
    if isStuck { store.creditTests(in: &outbox) }
    fresh += flawed.compactMap { $0.noticeOfFlaw(at: scheduler.now) }
    (flawed, isChanged) = ([], isChanged || !flawed.isEmpty)
    readSnoozes()
    gates.advance(&engine, to: scheduler.now)
    if engine.deadline <= scheduler.uptime { advance() }
    act()
  }

  private func followConfig() {
    if store.ledger.path != workspace.alerts.ledger.path { saved = nil }
    store = workspace.alerts
    // They go by the devices' new names.
    if !rules.isEmpty { engine.snoozes = store.snoozes }
    snoozeFile = nil
    let (config, isFirst) = (workspace.config, rules.isEmpty && !workspace.config.alerts.isEmpty)
    hasWork = !(config.alertEntries.isEmpty && config.rules.isEmpty) || store.outbox != Outbox()
    let before = isFirst ? store.recipients : Array(recipients.keys)
    var ids: [String: [String]] = [:]
    recipients = [:]
    for (id, notifier) in config.notifiers.flatMap(\.recipients) {
      recipients[id] = notifier
      ids[notifier.name, default: []].append(id)
    }
    let addressed = { (rule: AlertRule) -> AlertRule in
      var rule = rule
      rule.notifiers = rule.notifiers.flatMap { ids[$0] ?? [] }
      return rule
    }
    rules = config.alerts.map(addressed)
    flawed += config.alertEntries.filter {
      $0.flaw != nil && knownFlaws.insert([$0.name, $0.flaw]).inserted
    }.map(addressed)
    let succession = Succession(from: before, to: recipients.keys.sorted())
    var memory = isFirst ? store.memory : engine.memory
    memory.follow(succession)
    outbox.follow(succession)
    gates = AlertGates(rules, of: monitor)
    engine.load(rules, memory: memory, statuses: monitor.house.statuses, at: scheduler.now)
    gates.judgeAll(in: &engine, at: scheduler.now)
    isChanged = true
  }

  /// What the last leader had delivered is what counts, not what we have shown meanwhile.
  private func followLead(beforeNewsOf name: String? = nil) {
    guard term != leadership.term else { return }
    (term, outbox, saved, isChanged) = (leadership.term, Outbox(), nil, true)
    storms = Storms()
    guard term != nil else { return }
    let statuses = monitor.house.statuses.filter { $0.name != name }
    let succession = Succession(from: store.recipients, to: recipients.keys.sorted())
    var memory = store.memory
    memory.follow(succession)
    engine.load(rules, memory: memory, statuses: statuses, at: scheduler.now)
    gates.judgeAll(in: &engine, at: scheduler.now)
    (outbox, fresh) = (store.outbox, [])
    outbox.follow(succession)
    monitor.events.post(outbox.giveUpInterrupted(at: scheduler.now).map(Event.deliveryFailed))
  }

  func readSnoozes() {
    let info = workspace.system.files.info(store.snoozeFile.path)
    let isClockSet = abs(scheduler.wall - scheduler.uptime - bootTime) > 2
    if info != snoozeFile || isClockSet { (snoozeFile, engine.snoozes) = (info, store.snoozes) }
    guard isClockSet else { return }
    // What was saved has the old clock's times, which are all that a reboot leaves.
    (bootTime, saved, isChanged) = (scheduler.wall - scheduler.uptime, nil, true)
  }

  private func advance() {
    isChanged = true
    guard engine.deadline <= scheduler.uptime else { return }
    readSnoozes()
    fresh += engine.advance(to: scheduler.now)
  }

  /// Saves first, then starts the notifiers, and only then shows and logs.
  private func act() {
    guard !ticks.isEmpty, isChanged || outbox.deadline <= scheduler.uptime else { return }
    if term != nil, !fresh.isEmpty || !outbox.pending.isEmpty { followLead() }
    let notices = storms.pass(fresh, at: scheduler.uptime)
    (fresh, isChanged) = ([], false)
    for notice in notices where term != nil {
      outbox.add(notice, id: workspace.system.crypto.randomID())
    }
    let pending = outbox.takeDue(at: scheduler.now)
    save(isQuiet: notices.isEmpty && pending.isEmpty)
    for delivery in pending { send(delivery) }

    for notice in notices where notice.kind != .change {
      monitor.events.post([.alert(notice)] + (term != nil ? [.delivering(notice)] : []))
    }
    postOutcomes()
    timer = nil
    let due = min(engine.deadline, outbox.deadline, gates.deadline, storms.deadline)
    guard due < .infinity else { return }
    timer = scheduler.at(due) { [self] in
      gates.advance(&engine, to: scheduler.now)
      advance()
      act()
    }
  }

  private func postOutcomes() {
    let outcomes = engine.takeOutcomes() + outbox.takeOutcomes()
    if term != nil, !outcomes.isEmpty { monitor.events.post(outcomes.map(Event.noticeOutcome)) }
  }

  private func send(_ delivery: Outbox.PendingDelivery) {
    let finish = { [self, started = term] (result: DeliveryResult) in
      if term == started, let line = outbox.finish(delivery, result, at: scheduler.now) {
        if !outbox.contains(delivery) {
          engine.noteLoss(of: delivery.notice, at: delivery.notifier)
        }
        monitor.events.post([.deliveryFailed(line)])
      }
      save()
      postOutcomes()
      isChanged = true
      act()
      if stopped != nil, !outbox.isBusy { endStopping() }
    }
    guard let notifier = recipients[delivery.notifier] else {
      return scheduler.soon { [self] in
        finish(.rejected("it is no longer in the config"))
        // That is no fault to mend.
        outbox.follow(Succession(from: [], to: recipients.keys.sorted()))
        save()
      }
    }
    workspace.send(delivery.notice, id: delivery.id, by: notifier, done: finish)
  }

  private func save(isQuiet: Bool = false) {
    if isQuiet, saved?.revision == engine.revision || !quietSaves.admits(at: scheduler.uptime) {
      return
    }
    guard term != nil, leadership.holdsLock, term == leadership.term else { return }
    var stored = outbox
    for notice in storms.held { stored.add(notice, id: Path.digest(of: notice.event.compact)) }
    let json: JSONValue = [
      "memory": engine.memory.json(coder: scheduler.coder),
      "outbox": stored.json(coder: scheduler.coder) { recipients[$0]?.kind.mayRepeat ?? false },
      "lost": stored.lostJSON(coder: scheduler.coder),
      "recipients": .array(recipients.keys.sorted().map(JSONValue.string)),
    ]
    do {
      if json != saved?.json {
        // It does not wait for the disk, since a notice is waiting for it.
        try store.ledger.replace(with: json)
      }
      saved = (json, engine.revision)
    } catch {
      workspace.diagnostics.warn(of: error, in: workspace.paths)
    }
  }
}

extension Workspace {
  /// Makes one try to deliver `notice`. `done` runs once, and never before this returns.
  package func send(
    _ notice: Notice, id: String, by notifier: Notifier, done: @escaping (DeliveryResult) -> Void
  ) {
    diagnostics.trace?("telling \(notifier.name): \(notice.message)")
    notifier.send(
      notice, id: id, at: system.scheduler.now, using: system.processes, in: file.folder,
      config: file.path, done: done)
  }
}
