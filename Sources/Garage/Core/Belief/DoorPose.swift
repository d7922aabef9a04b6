/// One way that a door could be. Openers differ in which way a press sends a door that stands
/// midway, so `midway` allows for both.
package enum DoorPose: String, CaseIterable, Sendable {
  case closed, midway, open
  case rising, falling
  /// It has been set off, and is still on the switch at that end.
  case leavingBottom, leavingTop

  package static let resting: Set<DoorPose> = [.closed, .midway, .open]

  package var isMoving: Bool { !Self.resting.contains(self) }

  /// Where it is, and all that it passes if nobody presses.
  var path: [DoorPose] {
    switch self {
    case .leavingBottom: [self, .rising, .open]
    case .leavingTop: [self, .falling, .closed]
    case .rising: [self, .open]
    case .falling: [self, .closed]
    case .closed, .midway, .open: [self]
    }
  }
}

/// What a command does to an opener. A push button takes every command as `push`.
package enum OpenerOrder: CaseIterable, Sendable {
  case push, raise, lower, halt

  package func poses(from pose: DoorPose) -> [DoorPose] {
    switch (self, pose) {
    case (.push, .closed), (.raise, .closed), (.raise, .leavingBottom): [.leavingBottom]
    case (.push, .open), (.lower, .open), (.lower, .leavingTop): [.leavingTop]
    case (.push, .midway): [.rising, .falling]
    case (.push, .falling): [.midway, .rising]
    case (.push, .leavingTop): [.open, .midway, .rising]
    case (.push, .rising), (.halt, .rising), (.halt, .falling): [.midway]
    case (.push, .leavingBottom), (.halt, .leavingBottom): [.closed, .midway]
    case (.halt, .leavingTop): [.open, .midway]
    case (.raise, .open), (.lower, .closed), (.halt, _): [pose]
    case (.raise, _): [.rising]
    case (.lower, _): [.falling]
    }
  }
}

extension Door {
  /// A position has a direction, even on a push button.
  package func order(for verb: DoorVerb, toPosition: Bool = false) -> OpenerOrder {
    guard isDirectional || toPosition else { return .push }
    return switch verb {
    case .open: .raise
    case .close: .lower
    case .stop: .halt
    case .trigger: .push
    }
  }
}
