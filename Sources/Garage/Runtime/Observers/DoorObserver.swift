import GarageCore
import GarageLease
import SystemKit
import TextKit

/// Keeps the ledgers of a watcher's doors true, with an `ExternalPressTracker` for each.
final class DoorObserver: Observer {
  private let monitor: Monitor
  private var trackers: [String: ExternalPressTracker] = [:]
  private var timers: [String: Cancellable] = [:]
  private var travelTimers: [String: Cancellable] = [:]
  private var changes: [String: (limit: FloodLimit, entered: Seconds)] = [:]
  private var upSince: [LinkID: Instant] = [:]
  private var requests: Set<Publication>

  private let workspace: Workspace
  private let scheduler: any Scheduler

  init(_ monitor: Monitor, in workspace: Workspace) {
    self.monitor = monitor
    self.workspace = workspace
    scheduler = workspace.system.scheduler
    requests = workspace.config.requests
  }

  func stop(done: @escaping () -> Void) {
    for timer in [timers, travelTimers].flatMap(\.values) { timer.cancel() }
    done()
  }

  func handle(_ event: Event, at now: Instant) {
    switch event {
    case .connection(let link, .up):
      upSince[link] = scheduler.now
      for (name, tracker) in trackers where tracker.device.commandTopic?.link == link {
        trackers[name]?.startListening(at: scheduler.now)
      }
    case .commandHeard(let device, let message):
      let asked = Publication(String(decoding: message.payload, as: UTF8.self), to: message.topic)
      guard !requests.contains(asked) else { return }
      var isForeign = false
      var claimant: (machine: String, verb: DoorVerb)?
      update(device) { tracker, ledger in
        if message.topic.link == .broker { tracker.caughtUp(to: monitor.caughtUpTo) }
        isForeign = tracker.hear(
          message, isLate: monitor.isBehind, ledger: &ledger, at: scheduler.now)
        // A later claim waits for an earlier one, so it is the oldest that presses.
        claimant = monitor.leases.lease(of: device)?.holds(beside: ledger, at: now).first?.sender
      }
      guard isForeign else { return }
      monitor.events.post([
        claimant.map { .leasedPress(device, $0.verb, machine: $0.machine) }
          ?? .foreignPress(device, message)
      ])
    case .leaseChanged(let key?):
      for device in monitor.house.devices where monitor.leases.key(of: device) == key {
        update(device) { _, _ in }
      }
    case .state(let report) where report.status.device.kind == .door:
      see(report.status, after: report.changedFrom?.door)
    case .stuck(let status): see(status, after: nil)
    case .reloaded:
      requests = workspace.config.requests
      // An edited door gets a new tracker, and may not report its state again.
      for status in monitor.house.statuses
      where trackers[status.name]?.device ?? status.device != status.device {
        see(status, after: nil)
      }
    default: break
    }
  }

  private func see(_ status: DeviceStatus, after previous: DoorState?) {
    var seen = monitor.observation(of: status)
    if seen.mayBeCorrected { seen.state = .unknown }
    let device = status.device
    if let known = trackers[device.name], known.device == device, !known.isNews(seen) { return }
    let isSpared = previous?.isAtAnEnd == true && isFlapping(device)
    update(device) { tracker, ledger in
      var informed = ledger
      tracker.see(seen, after: previous, ledger: &informed, at: scheduler.now)
      if !isSpared { ledger = informed }
    }
    timers.removeValue(forKey: device.name)?.cancel()
    timers[device.name] = trackers[device.name]?.settlesAt.map { due in
      scheduler.at(due) { [self] in settle(device) }
    }
  }

  /// Whether to spare the disk one change of a door that flaps. One in five seconds is enough for
  /// every process to take it for moving.
  private func isFlapping(_ device: Device) -> Bool {
    var (limit, entered) = changes[device.name] ?? (FloodLimit(12, within: 10), 0)
    let isSpared = !limit.admits(at: scheduler.uptime) && scheduler.uptime - entered < 5
    changes[device.name] = (limit, isSpared ? entered : scheduler.uptime)
    return isSpared
  }

  /// Looks at a door that has held its state, or whose travel time is over.
  private func settle(_ device: Device) {
    guard var ledger = try? workspace.ledgers.read(device), var trial = trackers[device.name] else {
      return
    }
    _ = monitor.leases.lease(of: device)?.update(&ledger, at: scheduler.now)
    let (seen, asked) = (ledger, scheduler.uptime)
    trial.settle(roundTripFrom: asked, ledger: &ledger, at: scheduler.now)
    // Most of the time nothing is waiting for this, and the round trip can be saved.
    guard ledger != seen else { return update(device) { _, _ in } }
    monitor.check([device.name], on: device.sensingLinks, timeout: DoorMachine.roundTripLimit) {
      [self] _ in
      update(device) { $0.settle(roundTripFrom: asked, ledger: &$1, at: scheduler.now) }
    }
  }

  private func update(
    _ device: Device, _ change: (inout ExternalPressTracker, inout DoorLedger) -> Void
  ) {
    let (before, lease) = (tracker(of: device), monitor.leases.lease(of: device))
    var after = before
    var actions: [DoorLease.Action] = []
    var belief: DoorBelief?
    do {
      try workspace.ledgers.update(device) { ledger in
        after = before
        actions = lease?.update(&ledger, at: scheduler.now) ?? []
        if let press = ledger.last, lease?.isFromStore(press) == true {
          after.expectNoEcho(of: press)
        }
        change(&after, &ledger)
        actions += lease?.tidy(&ledger, at: scheduler.now) ?? []
        belief = ledger.belief
      }
    } catch {
      workspace.diagnostics.warn(of: error, in: workspace.paths)
    }
    trackers[device.name] = after
    monitor.leases.perform(actions, for: device)
    guard let belief else { return }
    travelTimers.removeValue(forKey: device.name)?.cancel()
    if belief.mayMove(at: scheduler.now) {
      travelTimers[device.name] = scheduler.at(belief.restsBy) { [self] in settle(device) }
    }
    if after.isCurrent(in: belief) { monitor.believe(belief, of: device.name) }
  }

  private func tracker(of device: Device) -> ExternalPressTracker {
    if let known = trackers[device.name], known.device == device { return known }
    var tracker = ExternalPressTracker(device, id: workspace.system.crypto.randomID())
    // A door that a reload has changed has been listened to only since then.
    let since =
      trackers[device.name] == nil
      ? device.commandTopic.flatMap { upSince[$0.link] } : scheduler.now
    if let since { tracker.startListening(at: since) }
    return tracker
  }
}
