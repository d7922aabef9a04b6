import GarageCore
import Platform
import TextKit

/// Runs a witness for each of a watcher's doors against the real notes.
final class DoorObserver {
  private let monitor: Monitor
  private var witnesses: [String: ExternalPressTracker] = [:]
  private var timers: [String: EventLoop.Registration] = [:]
  private var upSince: [LinkID: Instant] = [:]

  private var workspace: Workspace { monitor.workspace }

  init(_ monitor: Monitor) {
    self.monitor = monitor
    monitor.events.listen { [self] in observe($0) }
  }

  private func observe(_ event: Event) {
    switch event {
    case .connection(let link, .up):
      upSince[link] = .now
      for (name, witness) in witnesses where witness.device.commandTopic?.link == link {
        witnesses[name]?.startListening(at: .now)
      }
    case .command(let device, let message):
      let asked = Publication(String(decoding: message.payload, as: UTF8.self), to: message.topic)
      guard !workspace.config.devices.contains(where: { $0.request == asked }) else { return }
      var isForeign = false
      update(device) { isForeign = $0.hear(message, note: &$1, at: .now) }
      if isForeign { monitor.emit([.foreignPress(device, message)]) }
    case .state(let report) where report.status.device.kind == .door && !report.isRepeat:
      update(report.status.device) { $0.see(report, note: &$1, at: .now) }
      awaitRest(of: report.status.device)
    default: break
    }
  }

  private func awaitRest(of device: Device) {
    timers.removeValue(forKey: device.name)?.cancel()
    guard let due = witnesses[device.name]?.settlesAt, due < .infinity else { return }
    timers[device.name] = workspace.loop.at(due) { [self] in
      let door = device.door ?? Door()
      // Most of the time no press is waiting for this, and the round trip can be saved.
      guard var note = try? workspace.notes.read(door), var trial = witnesses[device.name] else {
        return
      }
      let (seen, asked) = (note, Clock.uptime)
      trial.settle(roundTripFrom: asked, note: &note, at: .now)
      guard note != seen else { return }
      monitor.roundTrip(device.sensingLinks, timeout: DoorMachine.roundTripLimit) { [self] in
        update(device) { $0.settle(roundTripFrom: asked, note: &$1, at: .now) }
      }
    }
  }

  private func update(
    _ device: Device, _ change: (inout ExternalPressTracker, inout DoorNote) -> Void
  ) {
    guard let door = device.door, let before = witness(of: device) else { return }
    var after = before
    do {
      try workspace.notes.update(door) { note in
        after = before
        change(&after, &note)
      }
    } catch {
      workspace.warnOfStateFolder(error)
    }
    witnesses[device.name] = after
  }

  private func witness(of device: Device) -> ExternalPressTracker? {
    if let known = witnesses[device.name], known.device == device { return known }
    var witness = ExternalPressTracker(device, id: RandomID.next())
    // A door that a reload has changed has been listened to only since then.
    let since =
      witnesses[device.name] == nil ? device.commandTopic.flatMap { upSince[$0.link] } : .now
    if let since { witness?.startListening(at: since) }
    return witness
  }
}
