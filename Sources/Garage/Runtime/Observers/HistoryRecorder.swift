import GarageCore
import GarageHistory
import SystemKit
import TextKit

/// Feeds the history: this process's commands, the changes that it sees, and for a watcher the
/// times at which it was connected.
final class HistoryRecorder: Observer {
  /// A watcher that has not run for this long was suspended, and saw nothing.
  private static let longestPause: Seconds = 10
  /// How long devices have to speak after a connection, before their silence is noted.
  private static let firstWords: Seconds = 3

  private let store: any HistoryStore
  private let monitor: Monitor
  /// Nil in a process that is no watcher.
  private let leadership: Leadership?
  private let workspace: Workspace
  private let scheduler: any Scheduler
  /// Nil while the history is off.
  private var scope: HistoryScope?
  private var journal = Journal()
  /// When this process last ran.
  private var clock: BootClock
  private var period: WatchPeriod?
  private var endedPeriods: [WatchPeriod] = []
  private var lastTidy = -Seconds.infinity
  private var ticks: [Cancellable] = []
  @AutoCancel private var survey: Cancellable?

  init(
    _ store: any HistoryStore, _ monitor: Monitor, _ leadership: Leadership?,
    in workspace: Workspace
  ) {
    self.store = store
    self.monitor = monitor
    self.leadership = leadership
    self.workspace = workspace
    scheduler = workspace.system.scheduler
    clock = BootClock(boot: scheduler.bootID, now: scheduler.now)
    scope = workspace.recordedScope
    guard leadership != nil else { return }
    ticks = [
      scheduler.every(.tick) { [self] in advance(to: scheduler.now) },
      scheduler.every(60) { [self] in saveMinute() },
    ]
  }

  func handle(_ event: Event, at now: Instant) {
    guard workspace.config.history.isOn || scope != nil else { return }
    advance(to: now)
    switch event {
    case .state(let report):
      // What is unknown because our own link is down says nothing of the device.
      let value = report.status.state.value
      guard value != nil || hears(report.status.device),
        leadership?.isLeading ?? (value != nil && value?.number == nil)
      else { return }
      journal.add(report, at: now.wall)
    case .stuck(let status) where leadership?.isLeading == true:
      journal.add(stuck: status, at: now.wall)
    // Only one process gets each of these three, and it need not be the leader.
    case .leasedPress(let door, let verb, let machine):
      journal.add(verb, by: machine, of: door, at: now.wall)
    case .foreignPress(let door, _): journal.add(foreignPressOf: door, at: now.wall)
    case .delivering(let notice): journal.add(notice, at: now.wall)
    case .noticeOutcome(let outcome): journal.add(outcome, at: now.wall)
    case .command(let request, let stage):
      journal.add(stage, of: request, caller: store.caller, at: now.wall)
    case .connection: followLinks()
    case .reloaded:
      let new = workspace.recordedScope
      guard new != scope else { return followLinks() }
      endPeriod()
      save(isWhole: true)
      scope = new
      followLinks()
    default: break
    }
  }

  func burstEnded() {
    // A command saves nothing before its press, so that the press has the process to itself.
    guard journal.isUrgent, leadership != nil || journal.hasPressed else { return }
    scheduler.soon { [self] in if journal.isUrgent { save(isWhole: false) } }
  }

  func stop(done: @escaping () -> Void) {
    for timer in ticks { timer.cancel() }
    advance(to: scheduler.now)
    endPeriod()
    save(isWhole: true, tidies: leadership == nil && scope?.keep != nil)
    scope = nil
    store.finish(done: done)
  }

  /// Saves what waits for the minute's batch. `done` gets whether all is on the disk.
  func flush(done: @escaping (Bool) -> Void) {
    advance(to: scheduler.now)
    if journal.hasUnsaved { save(isWhole: true) }
    store.flush(done: done)
  }

  private func hears(_ device: Device) -> Bool {
    device.sensingLinks.allSatisfy { monitor[$0]?.state == .up }
  }

  /// Notices that the clock was set, or that the process was suspended.
  private func advance(to now: Instant) {
    let new = BootClock(boot: clock.boot, now: now)
    let wasPaused = leadership != nil && clock.now.age(at: now) > Self.longestPause
    guard wasPaused || !clock.isSame(as: new) else {
      clock = new
      return
    }
    endPeriod()
    save(isWhole: true)
    journal.clockWasSet(correction: clock.correction(by: new))
    clock = new
    followLinks()
  }

  /// Starts a new period whenever the devices that this watcher hears are other ones.
  private func followLinks() {
    guard leadership != nil, scope != nil else { return }
    let heard = monitor.house.devices.filter(hears)
    let isConnected = heard.contains { !$0.links.isEmpty }
    let names = heard.count == workspace.config.devices.count ? nil : heard.map(\.name)
    guard isConnected != (period != nil) || (isConnected && names != period?.devices) else {
      return
    }
    endPeriod()
    if isConnected {
      period = WatchPeriod(
        id: workspace.system.crypto.randomID(), start: clock.now.wall, end: clock.now.wall,
        devices: names, process: Int(workspace.system.processes.id))
    }
    // Many links may come up together, and share a batch.
    survey = scheduler.after(0) { [self] in
      save(isWhole: false)
      survey = scheduler.after(Self.firstWords) { [self] in saveMinute(surveys: true) }
    }
  }

  private func endPeriod() {
    survey = nil
    guard var ended = period.take() else { return }
    ended.end = clock.now.wall
    ended.process = nil
    endedPeriods.append(ended)
  }

  /// A survey notes each state as it is. That catches a device which is silent after a gap, and
  /// one whose last change has been cleared or has aged out.
  private func saveMinute(surveys: Bool = false) {
    advance(to: scheduler.now)
    let isHourly = clock.now.uptime - lastTidy >= 3600
    if isHourly { lastTidy = clock.now.uptime }
    if surveys || (isHourly && survey?.isActive != true), scope != nil,
      leadership?.isLeading == true
    {
      for status in monitor.house.statuses where hears(status.device) {
        journal.find(status, at: clock.now.wall)
      }
    }
    save(isWhole: true, tidies: isHourly, mayWait: !isHourly)
  }

  private func save(isWhole: Bool, tidies: Bool = false, mayWait: Bool = false) {
    var batch = HistoryBatch(clock: clock, isFromWatcher: leadership != nil)
    journal.empty(into: &batch, isWhole: isWhole, mayWait: mayWait)
    period?.end = clock.now.wall
    batch.watches = endedPeriods + (period.map { [$0] } ?? [])
    batch.tidies = tidies
    endedPeriods = []
    if let scope, !batch.isEmpty { store.save(batch, in: scope) }
  }
}

extension Workspace {
  package var historyScope: HistoryScope {
    HistoryScope(
      file: paths.history, formerFile: formerFolder.map { "\($0)/history.sqlite" },
      config: system.files.canonical(file.path), broker: Path.digest(of: config.name(of: .broker)),
      devices: config.devices.map(HistoryDevice.init) + [.broker], keep: config.history.keep)
  }

  fileprivate var recordedScope: HistoryScope? { config.history.isOn ? historyScope : nil }
}
