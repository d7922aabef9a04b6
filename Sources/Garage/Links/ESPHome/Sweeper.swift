import ESPHome
import SystemKit
import TextKit

/// The round trips of one connection, one at a time.
///
/// A pong overtakes the states, which a device sends in batches. So a round trip that must prove a
/// state is a ping, a new subscription, and the states that come after the pong.
final class Sweeper {
  private struct Sweep {
    /// It does not end without these.
    var required: Set<Entity.ID>
    /// It waits a moment for these, since an entity may have nothing to report.
    var expected: Set<Entity.ID>
    var hasPong = false
    let done: () -> Void

    var asksForStates: Bool { !required.isEmpty || !expected.isEmpty }
  }

  /// A device ignores a subscription while it is still answering the last one.
  private static let retryTime: Seconds = 0.3

  private unowned let connection: ESPHomeConnection
  private let scheduler: any Scheduler
  private var sweeps: [Sweep] = []
  @AutoCancel private var retry: Cancellable?

  init(on connection: ESPHomeConnection, _ scheduler: any Scheduler) {
    self.connection = connection
    self.scheduler = scheduler
  }

  /// Whether a state that comes now may only be a repeat that we asked for.
  var isAsking: Bool { sweeps.first?.asksForStates == true }

  /// With no entities it is a ping alone.
  func add(
    requiring: Set<Entity.ID> = [], expecting: Set<Entity.ID> = [], done: @escaping () -> Void
  ) {
    sweeps.append(Sweep(required: requiring, expected: expecting, done: done))
    if sweeps.count == 1 { begin() }
  }

  func notePong() {
    guard sweeps.first?.hasPong == false else { return }
    sweeps[0].hasPong = true
    retry = scheduler.every(Self.retryTime) { [self] in
      if sweeps[0].required.isEmpty { finish() } else { connection.send(.subscribe) }
    }
    if !isAsking { finish() }
  }

  func noteState(of id: Entity.ID) {
    guard sweeps.first?.hasPong == true else { return }
    sweeps[0].required.remove(id)
    sweeps[0].expected.remove(id)
    if !isAsking { finish() }
  }

  func cancel() {
    retry = nil
    sweeps = []
  }

  private func begin() {
    if isAsking { connection.send(.ping, .subscribe) } else { connection.send(.ping) }
  }

  private func finish() {
    retry = nil
    let done = sweeps.removeFirst().done
    if !sweeps.isEmpty { begin() }
    done()
  }
}
