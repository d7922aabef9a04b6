import GarageCore
import SystemKit
import TextKit

/// What must follow a door command however it ends: the release of its relay, and the end of its
/// warning.
final class Aftercare {
  private let scheduler: any Scheduler
  private let pulseTime: Seconds
  private var relay: Failsafe?
  private var buzzers: [Failsafe] = []
  private let warningTime: Seconds
  private var warningStart: Seconds?
  private var lock: Cancellable?
  /// Nil while a release is under way.
  private var isReleased: Bool? = true
  private var waiting: (() -> Void)?

  /// `changed` runs when `isReady` or `isSpent` may have.
  init(for command: DoorCommand, of runner: Runner, changed: @escaping () -> Void) {
    let door = runner.device.door ?? Door()
    scheduler = runner.scheduler
    pulseTime = door.actuator?.pulseTime ?? 0
    warningTime = door.warningTime ?? 0
    let arm = { Failsafe($0, for: runner, changed: changed) }
    if let payload = door.actuator?.release, let press = door.actuator?.commands[command.verb],
      command.position == nil
    {
      relay = arm(Publication(payload, to: press.topic))
    }
    guard !command.callsOffClosing || command.position != nil else { return }
    let isDoorless = { (end: Publication) in !runner.monitor.reachesDoor(end) }
    buzzers = door.closeWarnings.compactMap(\.end).filter(isDoorless).map(arm)
  }

  private var all: [Failsafe] { buzzers + (relay.map { [$0] } ?? []) }
  var isReady: Bool { !all.contains { $0.state == .arming } }

  /// Whether the broker has sent a will too soon, and holds none for what comes next.
  var isSpent: Bool { all.contains { $0.state == .spent } }

  func beginWarning(holding lock: Cancellable?) {
    (warningStart, self.lock) = (scheduler.uptime, lock)
  }

  /// We have sounded the buzzer again, so it is ours to end.
  func resumeWarning() { warningStart = scheduler.uptime }

  func release(after press: Publication) {
    guard let release = relay, release.message.topic == press.topic else { return }
    (relay, isReleased) = (nil, nil)
    scheduler.after(pulseTime) { [self] in
      release.send { [self] in
        isReleased = $0
        waiting.take()?()
      }
    }
  }

  /// `lastOtherWarning` is the uptime at which another close began one. A later one will end the
  /// buzzer itself. An earlier one may have been killed, so we only let it have its time. `done` gets
  /// whether the relay has been let go.
  func finish(lastOtherWarning: Seconds?, done: @escaping (Bool) -> Void) {
    lock?.cancel()
    let latest = lastOtherWarning ?? -.infinity
    let ends = warningStart.map { $0 >= latest } == true ? buzzers : []
    let due = latest + warningTime
    relay?.cancel()
    for unused in buzzers where ends.isEmpty { unused.cancel() }
    var left = ends.count + 1
    let step = { [self] in
      left -= 1
      if left == 0 { done(isReleased == true) }
    }
    for end in ends { scheduler.at(max(due, scheduler.uptime)) { end.send { _ in step() } } }
    if isReleased == nil { waiting = step } else { step() }
  }
}
