import GarageCore
import SystemKit
import TextKit

/// Keeps the notes of a watcher's doors true, with an `ExternalPressTracker` for each.
final class DoorObserver: Observer {
  private let monitor: Monitor
  private var trackers: [String: ExternalPressTracker] = [:]
  private var timers: [String: Cancellable] = [:]
  private var closeTimers: [String: Cancellable] = [:]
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
    for timer in [timers, closeTimers].flatMap(\.values) { timer.cancel() }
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
      update(device) { tracker, note in
        if message.topic.link == .broker { tracker.caughtUp(to: monitor.caughtUpTo) }
        isForeign = tracker.hear(message, isLate: monitor.isBehind, note: &note, at: scheduler.now)
        // A later claim waits for an earlier one, so it is the oldest that presses.
        claimant = monitor.leases.lease(of: device)?.holds(beside: note, at: now).first?.sender
      }
      guard isForeign else { return }
      monitor.events.post([
        claimant.map { .leasedPress(device, $0.verb, machine: $0.machine) }
          ?? .foreignPress(device, message)
      ])
    case .leaseChanged(let key):
      for device in monitor.house.devices where monitor.leases.key(of: device) == key {
        update(device) { _, _ in }
      }
    case .state(let report) where report.status.device.kind == .door:
      guard !report.isRepeat || report.status.position != nil else { return }
      update(report.status.device) { $0.see(report, note: &$1, at: scheduler.now) }
      awaitRest(of: report.status.device)
    case .reloaded: requests = workspace.config.requests
    default: break
    }
  }

  private func awaitRest(of device: Device) {
    timers.removeValue(forKey: device.name)?.cancel()
    guard let due = trackers[device.name]?.settlesAt, due < .infinity else { return }
    timers[device.name] = scheduler.at(due) { [self] in
      let door = device.door ?? Door()
      // Most of the time no press is waiting for this, and the round trip can be saved.
      guard var note = try? workspace.notes.read(door), var trial = trackers[device.name] else {
        return
      }
      _ = monitor.leases.lease(of: device)?.update(&note, at: scheduler.now)
      let (seen, asked) = (note, scheduler.uptime)
      trial.settle(roundTripFrom: asked, note: &note, at: scheduler.now)
      guard note != seen else { return }
      check(device) { $0.settle(roundTripFrom: asked, note: &$1, at: $2) }
    }
  }

  /// A close that was sent with `--no-wait` has nobody else to see it fail.
  private func awaitClose(of device: Device, until deadline: Seconds?) {
    closeTimers.removeValue(forKey: device.name)?.cancel()
    closeTimers[device.name] = deadline.map { deadline in
      scheduler.at(deadline) { [self] in check(device) { $0.judgeClose(note: &$1, at: $2) } }
    }
  }

  private func check(
    _ device: Device,
    then change: @escaping (inout ExternalPressTracker, inout DoorNote, Instant) -> Void
  ) {
    monitor.check([device.name], on: device.sensingLinks, timeout: DoorMachine.roundTripLimit) {
      [self] _ in update(device) { change(&$0, &$1, scheduler.now) }
    }
  }

  private func update(
    _ device: Device, _ change: (inout ExternalPressTracker, inout DoorNote) -> Void
  ) {
    guard let door = device.door, let before = tracker(of: device) else { return }
    var after = before
    var closeDeadline: Seconds?
    let lease = monitor.leases.lease(of: device)
    var actions: [DoorLease.Action] = []
    do {
      try workspace.notes.update(door) { note in
        after = before
        actions = lease?.update(&note, at: scheduler.now) ?? []
        if let press = note.last, lease?.hasMark(of: press) == true {
          after.expectNoEcho(of: press)
        }
        change(&after, &note)
        actions += lease?.tidy(&note, at: scheduler.now) ?? []
        closeDeadline = after.closeDeadline(in: note, at: scheduler.now)
      }
    } catch {
      workspace.diagnostics.warn(of: error, in: workspace.paths)
    }
    trackers[device.name] = after
    awaitClose(of: device, until: closeDeadline)
    monitor.leases.perform(actions, for: device)
  }

  private func tracker(of device: Device) -> ExternalPressTracker? {
    if let known = trackers[device.name], known.device == device { return known }
    var tracker = ExternalPressTracker(device, id: workspace.system.crypto.randomID())
    // A door that a reload has changed has been listened to only since then.
    let since =
      trackers[device.name] == nil
      ? device.commandTopic.flatMap { upSince[$0.link] } : scheduler.now
    if let since { tracker?.startListening(at: since) }
    return tracker
  }
}
