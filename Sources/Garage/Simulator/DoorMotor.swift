import TextKit

/// A door and its opener: the part that every simulated controller is wired to.
package final class DoorMotor {
  package enum Motion: String, Sendable {
    case closed, opening, open, closing, stopped
  }

  package private(set) var motion: Motion = .closed
  let travelTime: Seconds
  private var timeline: (any Timeline)?
  private var changed: () -> Void = {}
  /// Where and when the present motion began.
  private var origin: (height: Double, time: Seconds) = (0, 0)
  private var lastWentUp: Bool = false
  private var changeCount: Int = 0

  package init(travelTime: Seconds) { self.travelTime = travelTime }

  /// Connects the power. `changed` runs after each change of `motion`.
  package func start(on timeline: any Timeline, changed: @escaping () -> Void) {
    self.timeline = timeline
    self.changed = changed
  }

  package var isMoving: Bool { motion == .opening || motion == .closing }

  /// What a reed switch at the bottom says.
  package var isShut: Bool { motion == .closed }

  /// From 0 at the bottom to 1 at the top.
  package var height: Double {
    guard isMoving, travelTime > 0, let timeline else { return origin.height }
    let distance = (timeline.now - origin.time) / travelTime
    return min(1, max(0, origin.height + (motion == .opening ? distance : -distance)))
  }

  package func open() {
    if motion != .open, motion != .opening { travel(up: true) }
  }

  package func close() {
    if motion != .closed, motion != .closing { travel(up: false) }
  }

  /// From 0 to 1.
  package func move(to target: Double) {
    let distance = target - height
    travel(up: distance > 0)
    timeline?.after(travelTime * abs(distance)) { [weak self, changeCount] in
      if self?.changeCount == changeCount { self?.stop() }
    }
  }

  package func stop() {
    if isMoving { change(to: .stopped, height: height) }
  }

  /// The wall button: it stops a moving door, and sends a resting one back the way it came.
  package func press() {
    if isMoving { stop() } else { travel(up: !lastWentUp) }
  }

  private func travel(up: Bool) {
    let start = height
    let expectedCount = changeCount + 1
    lastWentUp = up
    timeline?.after(travelTime * (up ? 1 - start : start)) { [weak self] in
      guard let self, changeCount == expectedCount else { return }
      change(to: up ? .open : .closed, height: up ? 1 : 0)
    }
    change(to: up ? .opening : .closing, height: start)
  }

  private func change(to motion: Motion, height: Double) {
    self.motion = motion
    origin = (height, timeline?.now ?? 0)
    changeCount += 1
    changed()
  }
}
