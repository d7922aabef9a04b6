import TextKit

/// What qualifies a door's state.
package struct DoorMarks: OptionSet, Sendable {
  package let rawValue: UInt16

  package init(rawValue: UInt16) { self.rawValue = rawValue }

  package static let obstructed: DoorMarks = DoorMarks(rawValue: 1)
  /// It has reported movement for longer than it takes.
  package static let stuck: DoorMarks = DoorMarks(rawValue: 2)
  /// Whether it moves or rests was worked out, and not reported.
  package static let inferred: DoorMarks = DoorMarks(rawValue: 4)
  /// Nothing has measured it: the controller goes by its last command, or one switch only tells
  /// that the door is not at the top.
  package static let assumed: DoorMarks = DoorMarks(rawValue: 8)
  /// Its obstruction sensor has said something that is neither of its words.
  package static let unclear: DoorMarks = DoorMarks(rawValue: 16)
  /// It was asked for its state, and has not answered.
  package static let unanswered: DoorMarks = DoorMarks(rawValue: 32)
  /// It was last heard offline, and nothing has shown since whether it still is.
  package static let mayBeOffline: DoorMarks = DoorMarks(rawValue: 64)
}

/// What one process has heard of a door.
package struct DoorObservation: Equatable, Sendable {
  package var state: DoorState
  package var marks: DoorMarks
  /// Its newest report, even if that cannot be given as its state.
  var lastReport: DoorState?
  /// From 0 to 100.
  package var position: Double?
  /// The uptime at which the door last said so; nil if that has no known age.
  package var heard: Seconds?
  /// An uptime at which nothing newer had reached the broker.
  package var asOf: Seconds
  package var settings: ControllerSettings = ControllerSettings()

  package init(
    _ state: DoorState, _ marks: DoorMarks = [], position: Double? = nil, heard: Seconds? = nil
  ) {
    self.state = state
    self.marks = marks
    self.position = position
    self.heard = heard
    asOf = heard ?? 0
  }

  /// Takes the next one. Returns whether the door has moved.
  mutating func update(to next: DoorObservation, at now: Instant) -> Bool {
    let old = self
    self = next
    guard state == old.state else { return true }
    guard let position, let before = old.position else { return false }
    // A position may come without the state being said again.
    heard = position == before ? [heard, old.heard].compactMap { $0 }.max() : now.uptime
    return position != before
  }

  /// Whether it is only retained, and the door's answer is still to come.
  package var mayBeCorrected: Bool { heard == nil && marks.contains(.unanswered) }

  /// Stuck is not moving.
  var standing: DoorState { marks.contains(.stuck) ? .stopped : state }

  /// What to reckon with: its state, or else its last report, which may still be true.
  var presumed: DoorState { state.isKnown ? standing : lastReport ?? state }

  /// Whether the belief can learn from it. A movement of no known age would begin anew at each look.
  package var isEvidence: Bool {
    state.isKnown || (lastReport?.isMoving == false && !mayBeCorrected)
  }

  package var isSurelyClosed: Bool { state == .closed && !marks.contains(.assumed) }

  /// It is between the ends, and may or may not be moving.
  var isSomewhereBetween: Bool { state == .stopped && marks.contains(.inferred) }

  func isNear(_ target: Double) -> Bool {
    !state.isMoving && position.map { abs($0 - target) <= PositionGauge.tolerance } == true
  }
}
