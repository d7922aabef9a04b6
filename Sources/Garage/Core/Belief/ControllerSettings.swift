import TextKit

/// What a door's controller is set to just now, as far as that changes the door rules.
package struct ControllerSettings: Equatable, Sendable {
  /// What its states rest on. Nil if that is what the door's keys and words suggest.
  package var sensing: Sensing?
  /// Each command is a press of the button, even for a `directional` door.
  package var togglesOnly: Bool = false
  /// For how long it waits before a close. Nothing cancels that close.
  package var closingDelay: Seconds = 0
  /// For how long it beeps before a close, beyond that.
  package var alarmTime: Seconds = 0

  package var warns: Bool { closingDelay + alarmTime >= Door.CloseWarning.shortest }

  package init(sensing: Sensing? = nil) { self.sensing = sensing }

  /// How far a state of this controller can be trusted.
  func marks(of state: DoorState) -> DoorMarks {
    switch sensing {
    case _ where !state.isKnown: []
    case .guess: .assumed
    case .topSwitch where state != .open: [.inferred, .assumed]
    case .bothEnds where !state.isAtAnEnd: .inferred
    default: []
    }
  }
}

extension Door {
  /// The door as `command` finds it.
  func adjusted(to settings: ControllerSettings, for command: DoorCommand) -> Door {
    var door = self
    if settings.togglesOnly {
      door.isDirectional = false
      door.actuator?.positionTopic = nil
    }
    if command.verb == .close || command.position != nil {
      door.travelTime += settings.closingDelay
    }
    return door
  }
}
