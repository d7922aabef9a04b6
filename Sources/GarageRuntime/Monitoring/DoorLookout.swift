import GarageCore
import Platform
import TextKit

/// Runs a witness for each of a watcher's doors against the real notes.
final class DoorLookout {
  private let monitor: Monitor
  private var witnesses: [String: DoorWitness] = [:]
  private var timers: [String: EventLoop.Registration] = [:]
  private var upSince: [LinkID: Moment] = [:]

  private var context: Context { monitor.context }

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
      guard !context.config.devices.contains(where: { $0.request == asked }) else { return }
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
    timers[device.name] = context.loop.at(due) { [self] in
      let door = device.door ?? Door()
      // Most of the time no press is waiting for this, and the round trip can be saved.
      guard var note = try? context.notes.read(door), var trial = witnesses[device.name] else {
        return
      }
      let (seen, asked) = (note, Clock.uptime)
      trial.settle(provedFrom: asked, note: &note, at: .now)
      guard note != seen else { return }
      monitor.prove(device.sensingLinks, patience: DoorMachine.roundTripLimit) { [self] in
        update(device) { $0.settle(provedFrom: asked, note: &$1, at: .now) }
      }
    }
  }

  private func update(_ device: Device, _ change: (inout DoorWitness, inout DoorNote) -> Void) {
    guard let door = device.door, let before = witness(of: device) else { return }
    var after = before
    do {
      try context.notes.update(door) { note in
        after = before
        change(&after, &note)
      }
    } catch {
      context.warnOfStateFolder(error)
    }
    witnesses[device.name] = after
  }

  private func witness(of device: Device) -> DoorWitness? {
    if let known = witnesses[device.name], known.device == device { return known }
    var witness = DoorWitness(device, id: RandomID.next())
    // A door that a reload has changed has been listened to only since then.
    let since =
      witnesses[device.name] == nil ? device.commandTopic.flatMap { upSince[$0.link] } : .now
    if let since { witness?.startListening(at: since) }
    return witness
  }
}
