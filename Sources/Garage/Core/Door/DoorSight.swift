import TextKit

/// What qualifies a door's state.
package struct DoorMarks: OptionSet, Sendable {
  package let rawValue: UInt8

  package init(rawValue: UInt8) { self.rawValue = rawValue }

  package static let obstructed: DoorMarks = DoorMarks(rawValue: 1)
  /// It has reported movement for longer than it takes.
  package static let stuck: DoorMarks = DoorMarks(rawValue: 2)
  /// Whether it moves or rests was worked out, and not reported.
  package static let inferred: DoorMarks = DoorMarks(rawValue: 4)
  /// Nothing has measured it: the controller goes by its last command, or one switch only tells
  /// that the door is not at the top.
  package static let assumed: DoorMarks = DoorMarks(rawValue: 8)
  /// A switch at that end says so, so it is at rest there.
  package static let atSwitch: DoorMarks = DoorMarks(rawValue: 16)
}

/// All that the door rules see of a door.
package struct DoorSight: Equatable, Sendable {
  package var state: DoorState
  package var marks: DoorMarks
  /// From 0 to 100.
  package var position: Double?
  /// The uptime at which the door last said so; nil if that has no known age.
  package var heard: Seconds?

  package init(
    _ state: DoorState, _ marks: DoorMarks = [], position: Double? = nil, heard: Seconds? = nil
  ) {
    self.state = state
    self.marks = marks
    self.position = position
    self.heard = heard
  }

  /// Takes the next sight of the door. Returns whether the door has moved.
  mutating func update(to next: DoorSight, at now: Instant) -> Bool {
    let old = self
    self = next
    guard state == old.state else { return true }
    guard let position, let before = old.position else { return false }
    // A position may come without the state being said again.
    heard = position == before ? [heard, old.heard].compactMap { $0 }.max() : now.uptime
    return position != before
  }

  /// Whether it is closed for certain, which alone lifts door rule 5.
  package var isSurelyClosed: Bool { state == .closed && !marks.contains(.assumed) }

  /// It is between the ends, and may or may not be moving.
  var isSomewhereBetween: Bool { state == .stopped && marks.contains(.inferred) }

  func isNear(_ target: Double) -> Bool {
    !state.isMoving && position.map { abs($0 - target) <= PositionGauge.tolerance } == true
  }
}
