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
  private var fresh: [Notice] = []
  private var isChanged = false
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
    guard !rules.isEmpty else { return }
    followLead()
    readSnoozes()
    gates.advance(&engine, to: scheduler.now)
    if engine.deadline <= scheduler.uptime { advance() }
    act()
  }

  private func followConfig() {
    if store.ledger.path != workspace.alerts.ledger.path {
      (store, saved) = (workspace.alerts, nil)
    }
    let memory = rules.isEmpty && !workspace.config.alerts.isEmpty ? store.memory : engine.memory
    rules = workspace.config.alerts
    gates = AlertGates(rules, of: monitor)
    engine.load(rules, memory: memory, statuses: monitor.house.statuses, at: scheduler.now)
    gates.judgeAll(in: &engine, at: scheduler.now)
    isChanged = true
  }

  /// What the last leader had delivered is what counts, not what we have shown meanwhile.
  private func followLead(beforeNewsOf name: String? = nil) {
    guard term != leadership.term else { return }
    (term, outbox, saved, isChanged) = (leadership.term, Outbox(), nil, true)
    guard term != nil else { return }
    let statuses = monitor.house.statuses.filter { $0.name != name }
    engine.load(rules, memory: store.memory, statuses: statuses, at: scheduler.now)
    gates.judgeAll(in: &engine, at: scheduler.now)
    (outbox, fresh) = (store.outbox, [])
  }

  private func readSnoozes() {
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
    let notices = Notice.summingStorms(in: fresh)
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
    timer = nil
    let due = min(engine.deadline, outbox.deadline, gates.deadline)
    guard due < .infinity else { return }
    timer = scheduler.at(due) { [self] in
      gates.advance(&engine, to: scheduler.now)
      advance()
      act()
    }
  }

  private func send(_ delivery: Outbox.PendingDelivery) {
    let finish = { [self] (result: DeliveryResult) in
      if let line = outbox.finish(delivery, result, at: scheduler.now) {
        monitor.events.post([.deliveryFailed(line)])
      }
      save()
      isChanged = true
      act()
      if stopped != nil, !outbox.isBusy { endStopping() }
    }
    guard let notifier = notifier(named: delivery.notifier) else {
      return scheduler.soon { finish(.rejected("it is no longer in the config")) }
    }
    workspace.send(delivery.notice, id: delivery.id, by: notifier, done: finish)
  }

  private func notifier(named name: String) -> Notifier? {
    workspace.config.notifiers.first { $0.name == name }
  }

  private func save(isQuiet: Bool = false) {
    if isQuiet, saved?.revision == engine.revision || !quietSaves.admits(at: scheduler.uptime) {
      return
    }
    guard term != nil, leadership.holdsLock, term == leadership.term else { return }
    let json: JSONValue = [
      "memory": engine.memory.json(coder: scheduler.coder),
      "outbox": outbox.json(coder: scheduler.coder) {
        notifier(named: $0)?.kind.mayRepeat ?? false
      },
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
      notice, id: id, at: system.scheduler.now, using: system.processes, in: file.folder, done: done
    )
  }
}
