import GarageCore
import SystemKit

/// Hears what others do in the seconds for which a close warns: a press of its door, and the end of
/// its buzzer, which the will of a killed close sends. It is a connection apart, since a broker may
/// hang up on a subscription that it does not allow.
final class WarningListener {
  /// Runs when somebody has switched a buzzer off.
  var onSilenced: () -> Void = {}

  private let monitor: Monitor
  private let workspace: Workspace
  private let ends: [Publication]
  private var tracker: ExternalPressTracker
  private var client: (any BrokerClient)?

  /// Nil for a command that gives no warning. `onPress` runs once a press is in the ledger.
  init?(for command: DoorCommand, of runner: Runner, onPress: @escaping () -> Void) {
    guard let door = runner.device.door, door.warningTime != nil,
      !command.callsOffClosing || command.position != nil
    else { return nil }
    monitor = runner.monitor
    workspace = runner.dispatcher.workspace
    tracker = ExternalPressTracker(runner.device, id: workspace.system.crypto.randomID())
    // Where one payload toggles the buzzer, our own start would pass for an end.
    ends = door.closeWarnings.compactMap(\.end).filter { end in
      !door.closeWarnings.contains { $0.signal == end }
    }
    // A watcher hears presses on its own link.
    let presses = monitor.purpose == .watch ? [] : door.actuator?.filters ?? []
    let topics = (ends.map(\.topic) + presses).filter { $0.link == .broker }
    guard !topics.isEmpty else { return nil }
    client = try? monitor.factory.makeClient(for: .plain, config: workspace.config)
    client?.open(topics: topics.map(\.name), deadline: runner.deadline) { [self] event in
      if event == .up { tracker.startListening(at: workspace.system.scheduler.now) }
      guard case .message(let message) = event, !message.isRetained else { return }
      let heard = Publication(String(decoding: message.payload, as: UTF8.self), to: message.topic)
      if ends.contains(heard) { return onSilenced() }
      guard door.actuator?.concerns(message) == true, !workspace.config.requests.contains(heard)
      else { return }
      enter(message)
      onPress()
    }
  }

  func close() {
    client.take()?.close()
    onSilenced = {}
  }

  private func enter(_ message: Message) {
    let (before, now) = (tracker, workspace.system.scheduler.now)
    let seen = monitor.house.status(of: before.device.name).map(monitor.observation)
    do {
      try workspace.ledgers.update(before.device) { ledger in
        tracker = before
        if let seen { tracker.see(seen, after: nil, ledger: &ledger, at: now) }
        tracker.hear(message, ledger: &ledger, at: now)
      }
    } catch {
      workspace.diagnostics.warn(of: error, in: workspace.paths)
    }
  }
}
