import GarageAlerts
import GarageCore
import JSON
import Platform
import TextKit

/// Runs a watcher's alerts. Every watcher of a config shows them; the one on duty also delivers,
/// logs and remembers them.
final class AlertRunner {
  /// How often in a minute the memory is saved with nothing to tell, to spare an SD card.
  private static let quietSavesAllowed = 10
  /// How long the end waits for the deliveries that are under way.
  private static let stopTimeout: Seconds = 1

  private let monitor: Monitor
  private var paths: Paths
  private var store: AlertStore
  private var leaderLock: LeaderLock
  private var isOnDuty = false
  /// With no lock to be had, being told twice is better than not being told.
  private var isLockless = false
  private var hasTriedInThisBurst = false
  private var loaded: (rules: [AlertRule], devices: [Device]) = ([], [])
  private var engine = AlertEngine()
  private var outbox = Outbox()
  private var fresh: [Notice] = []
  private var isChanged = false
  private var saved: JSONValue?
  private var quietSaves = 0
  private var snoozeFile: File.Info?
  private var timer: EventLoop.Registration?
  private var ticks: [EventLoop.Registration] = []

  private var workspace: Workspace { monitor.workspace }

  init(_ monitor: Monitor) {
    self.monitor = monitor
    paths = monitor.workspace.paths
    store = AlertStore(monitor.workspace)
    leaderLock = LeaderLock(store.leaderLock)
    monitor.events.listen { [self] event in
      if case .connection = event { leaderLock.isDegraded = monitor.isCutOff }
      if case .state(let report) = event { stepIn(for: report.status.name) }
      if engine.observe(event, at: .now), !loaded.rules.isEmpty { advance() }
    }
    monitor.lulls.listen { [self] in
      hasTriedInThisBurst = false
      act()
    }
  }

  func start() {
    ticks = [
      workspace.loop.every(EventLoop.tick) { [self] in tick() },
      workspace.loop.every(60) { [self] in
        quietSaves = 0
        save()
      },
    ]
    tick()
  }

  func finish() {
    for registration in ticks { registration.cancel() }
    ticks = []
    timer?.cancel()
    var isLate = false
    workspace.loop.after(Self.stopTimeout) { isLate = true }
    workspace.loop.run { isLate || !outbox.isBusy }
    save()
    leaderLock.release()
  }

  private func tick() {
    followConfig()
    guard !loaded.rules.isEmpty else { return }
    checkDuty()
    if !isOnDuty || isLockless { claimDuty() }
    readSnoozes()
    if engine.deadline <= Clock.uptime { advance() }
    act()
  }

  private func followConfig() {
    let config = workspace.config
    if paths != workspace.paths {
      leaderLock.release()
      (paths, store, saved) = (workspace.paths, AlertStore(workspace), nil)
      leaderLock = LeaderLock(store.leaderLock)
      leaderLock.isDegraded = monitor.isCutOff
      // Claiming as if there had been no lock takes the memory along to the new folder.
      isLockless = isOnDuty
    }
    guard loaded.rules != config.alerts || loaded.devices != config.devices else { return }
    let memory = loaded.rules.isEmpty && !config.alerts.isEmpty ? store.memory : engine.memory
    loaded = (config.alerts, config.devices)
    engine.load(config.alerts, memory: memory, statuses: monitor.house.statuses, at: .now)
    isChanged = true
  }

  private func checkDuty() {
    guard isOnDuty, !isLockless, !leaderLock.isHeld else { return }
    (isOnDuty, outbox) = (false, Outbox())
  }

  private func claimDuty(beforeNewsOf name: String? = nil) {
    do {
      guard try leaderLock.claim() else {
        isLockless = false
        return checkDuty()
      }
    } catch {
      if !isLockless {
        workspace.warn(
          "cannot keep alerts in \(workspace.paths.shared.escaped): \(error);"
            + " a restart or a second watcher will repeat them")
      }
      (isOnDuty, isLockless) = (true, true)
      return
    }
    defer { (isOnDuty, isLockless, isChanged, saved) = (true, false, true, nil) }
    guard !isOnDuty else { return }
    if store.isDamaged {
      try? File.move(store.ledger, to: store.ledger + ".damaged")
      workspace.warn("\(store.ledger.escaped) was damaged, and is set aside; alerts start afresh")
    }
    // What the last one on duty had told is what counts, not what we have shown meanwhile.
    let statuses = monitor.house.statuses.filter { $0.name != name }
    engine.load(loaded.rules, memory: store.memory, statuses: statuses, at: .now)
    outbox = store.outbox
  }

  /// News cannot wait for the next tick if the one on duty has just gone: it may be over by then.
  private func stepIn(for name: String) {
    guard !isOnDuty, !hasTriedInThisBurst, !ticks.isEmpty,
      loaded.rules.contains(where: { $0.device == name })
    else { return }
    hasTriedInThisBurst = true
    claimDuty(beforeNewsOf: name)
  }

  private func readSnoozes() {
    let info = File.info(store.snoozeFile)
    if info != snoozeFile { (snoozeFile, engine.snoozes) = (info, store.snoozes) }
  }

  private func advance() {
    isChanged = true
    guard engine.deadline <= Clock.uptime else { return }
    readSnoozes()
    fresh += engine.advance(to: .now)
  }

  /// Saves first, then starts the notifiers, and only then shows and logs.
  private func act() {
    guard !ticks.isEmpty else { return }
    followConfig()
    guard isChanged || outbox.deadline <= Clock.uptime else { return }
    let notices = fresh
    (fresh, isChanged) = ([], false)
    if !notices.isEmpty || !outbox.pending.isEmpty { checkDuty() }
    let complaints = isOnDuty ? notices.flatMap { outbox.add($0, id: RandomID.next()) } : []
    let pending = outbox.takeDue(at: .now)
    save(isQuiet: notices.isEmpty && pending.isEmpty)
    for delivery in pending { send(delivery) }

    for notice in notices where notice.kind != .change {
      monitor.emit([.alert(notice)])
      if isOnDuty { workspace.log.add(notice.line) }
    }
    for complaint in complaints { monitor.emit([.warning(complaint)]) }
    timer?.cancel()
    let due = min(engine.deadline, outbox.deadline)
    guard due < .infinity else { return }
    timer = workspace.loop.at(due) { [self] in
      advance()
      act()
    }
  }

  private func send(_ delivery: Outbox.PendingDelivery) {
    let finish = { [self] (result: DeliveryResult) in
      if let line = outbox.finish(delivery, result, at: .now) { monitor.emit([.warning(line)]) }
      save()
      isChanged = true
      act()
    }
    guard let notifier = notifier(named: delivery.notifier) else {
      return workspace.loop.soon { finish(.rejected("it is no longer in the config")) }
    }
    workspace.send(delivery.notice, id: delivery.id, by: notifier, done: finish)
  }

  private func notifier(named name: String) -> Notifier? {
    workspace.config.notifiers.first { $0.name == name }
  }

  private func save(isQuiet: Bool = false) {
    guard isOnDuty, !isQuiet || quietSaves < Self.quietSavesAllowed else { return }
    let json: JSONValue = [
      "version": 1, "memory": engine.memory.json(coder: .now),
      "outbox": outbox.json(coder: .now) { notifier(named: $0)?.mayRepeat ?? false },
    ]
    guard json != saved, leaderLock.isHeld else { return }
    if isQuiet { quietSaves += 1 }
    do {
      try store.save(json)
      saved = json
    } catch {
      workspace.warnOfStateFolder(error)
    }
  }
}
