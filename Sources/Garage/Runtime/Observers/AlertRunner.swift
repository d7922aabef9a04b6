import GarageAlerts
import GarageCore
import GarageNotifiers
import JSON
import SystemKit
import TextKit

/// Runs a watcher's alerts. Every watcher of a config shows them; the one that holds their lock
/// also delivers and remembers them.
final class AlertRunner: Observer {
  private enum Standing {
    /// Another watcher delivers.
    case standby
    /// The same, and we have already tried to take over in this burst.
    case refused
    case leader
    /// There is no lock to be had, and being told twice is better than not being told.
    case lockless

    var delivers: Bool { self == .leader || self == .lockless }
  }

  /// How often in a minute the memory is saved with nothing to tell, to spare an SD card.
  private static let quietSavesAllowed = 10
  /// How long the end waits for the deliveries that are under way.
  private static let stopTimeout: Seconds = 1

  private let monitor: Monitor
  private let leadership: Leadership
  private let workspace: Workspace
  private let scheduler: any Scheduler
  private var store: AlertStore
  private var lock: LeaderLock
  private var standing = Standing.standby
  private var rules: [AlertRule] = []
  private var engine = AlertEngine()
  private var gates: AlertGates
  private var outbox = Outbox()
  private var fresh: [Notice] = []
  private var isChanged = false
  /// What the file holds, and the revision of the memory in it.
  private var saved: (json: JSONValue, revision: Int)?
  private var quietSaves = 0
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
    lock = leadership.makeLock(store.leaderLock)
    ticks = [
      scheduler.every(.tick, tick),
      scheduler.every(60) { [self] in
        quietSaves = 0
        save()
      },
    ]
    followConfig()
    tick()
  }

  func handle(_ event: Event, at now: Instant) {
    if case .reloaded = event { followConfig() }
    if case .state(let report) = event { stepIn(for: report.status.name) }
    let isGated = gates.follow(event, in: &engine, at: now)
    if engine.observe(event, at: now) || isGated, !rules.isEmpty { advance() }
  }

  func raised(about name: String) -> [String] { engine.raised(about: name) }

  func burstEnded() {
    if standing == .refused { standing = .standby }
    act()
  }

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
    lock.release()
    stopped.take()?()
  }

  private func tick() {
    guard !rules.isEmpty else { return }
    checkLock()
    if standing != .leader { claimLock() }
    readSnoozes()
    gates.advance(&engine, to: scheduler.now)
    if engine.deadline <= scheduler.uptime { advance() }
    act()
  }

  private func followConfig() {
    if store.ledger != workspace.alerts.ledger {
      lock.release()
      (store, saved) = (workspace.alerts, nil)
      lock = leadership.makeLock(store.leaderLock)
      // Claiming as if there had been no lock takes the memory along to the new folder.
      if standing == .leader { standing = .lockless }
    }
    let memory = rules.isEmpty && !workspace.config.alerts.isEmpty ? store.memory : engine.memory
    rules = workspace.config.alerts
    gates = AlertGates(rules, of: monitor)
    engine.load(rules, memory: memory, statuses: monitor.house.statuses, at: scheduler.now)
    gates.judgeAll(in: &engine, at: scheduler.now)
    isChanged = true
  }

  private func checkLock() {
    if standing == .leader, !lock.isHeld { (standing, outbox) = (.standby, Outbox()) }
  }

  private func claimLock(beforeNewsOf name: String? = nil) {
    do {
      guard try lock.claim() else {
        if standing.delivers { (standing, outbox) = (.standby, Outbox()) }
        return
      }
    } catch {
      if standing != .lockless {
        workspace.diagnostics.warn(
          "cannot keep alerts in \(workspace.paths.shared.escaped): \(Paths.explain(error));"
            + " a restart or a second watcher will repeat them")
      }
      standing = .lockless
      return
    }
    if !standing.delivers { takeOver(beforeNewsOf: name) }
    standing = .leader
    isChanged = true
    saved = nil
  }

  /// What the last leader had delivered is what counts, not what we have shown meanwhile.
  private func takeOver(beforeNewsOf name: String?) {
    if store.isDamaged {
      try? workspace.system.files.move(store.ledger, to: store.ledger + ".damaged")
      workspace.diagnostics.warn(
        "\(store.ledger.escaped) was damaged, and is set aside; alerts start afresh")
    }
    let statuses = monitor.house.statuses.filter { $0.name != name }
    engine.load(rules, memory: store.memory, statuses: statuses, at: scheduler.now)
    gates.judgeAll(in: &engine, at: scheduler.now)
    (outbox, fresh) = (store.outbox, [])
  }

  /// If the leader has just gone, a change cannot wait for the next tick: it may be over by then.
  private func stepIn(for name: String) {
    guard standing == .standby, engine.hasRules(about: name) else { return }
    standing = .refused
    claimLock(beforeNewsOf: name)
  }

  private func readSnoozes() {
    let info = workspace.system.files.info(store.snoozeFile)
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
    let notices = Notice.summingStorms(in: fresh)
    (fresh, isChanged) = ([], false)
    if !notices.isEmpty || !outbox.pending.isEmpty { checkLock() }
    for notice in notices where standing.delivers {
      outbox.add(notice, id: workspace.system.crypto.randomID())
    }
    let pending = outbox.takeDue(at: scheduler.now)
    save(isQuiet: notices.isEmpty && pending.isEmpty)
    for delivery in pending { send(delivery) }

    for notice in notices where notice.kind != .change {
      monitor.events.post([.alert(notice)] + (standing.delivers ? [.delivering(notice)] : []))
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
    if isQuiet, quietSaves >= Self.quietSavesAllowed || saved?.revision == engine.revision {
      return
    }
    guard standing.delivers, lock.isHeld else { return }
    let json: JSONValue = [
      "version": 1, "memory": engine.memory.json(coder: scheduler.coder),
      "outbox": outbox.json(coder: scheduler.coder) {
        notifier(named: $0)?.kind.mayRepeat ?? false
      },
    ]
    do {
      if json != saved?.json {
        if isQuiet { quietSaves += 1 }
        try store.save(json)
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
