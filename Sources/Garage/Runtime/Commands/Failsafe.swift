import GarageCore
import SystemKit
import TextKit

/// A message that must follow another, such as a buzzer's off or a relay's release. It is the last
/// will of a connection of its own, so the broker sends it if we are killed or cut off.
final class Failsafe {
  /// How long we try to send it ourselves, for a broker that has restarted and lost the will.
  private static let patience: Seconds = 3

  enum State {
    case arming, armed
    /// The broker took no will, or has sent it.
    case unarmed, spent
  }

  let message: Publication
  private(set) var state = State.arming
  private let monitor: Monitor
  private let scheduler: any Scheduler
  private var client: (any BrokerClient)?

  /// `changed` never runs before this returns.
  init(_ message: Publication, for runner: Runner, changed: @escaping () -> Void) {
    self.message = message
    monitor = runner.monitor
    scheduler = runner.scheduler
    client = try? monitor.factory.makeClient(
      for: .will(message), config: runner.dispatcher.workspace.config)
    if client == nil { state = .unarmed }
    client?.open(topics: [], deadline: min(runner.deadline - 1, scheduler.uptime + Self.patience)) {
      [self] event in
      if case .up = event { state = .armed }
      if case .down = event { state = state == .armed ? .spent : .unarmed }
      changed()
    }
  }

  /// Nothing was sent that the message would have to undo.
  func cancel() { client.take()?.close() }

  /// Sends the message now. `done` gets whether the broker has it, or will send it.
  func send(done: @escaping (Bool) -> Void) {
    let limit = scheduler.uptime + Self.patience
    func attempt() {
      monitor.sendUnchecked(message) { [self] delivery in
        guard delivery != .delivered else {
          cancel()
          return done(true)
        }
        client.take()?.abandon()
        guard scheduler.uptime < limit else { return done(state != .unarmed) }
        scheduler.after(0.2, attempt)
      }
    }
    attempt()
  }
}
