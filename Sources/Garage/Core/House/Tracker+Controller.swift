import TextKit

/// What a door's controller says of its own sensing, and what that does to the door's state.
extension Tracker {
  /// OpenGarage sends its bare state just before the JSON that tells how it was measured.
  private static let holdTime: Seconds = 0.5

  var settings: ControllerSettings {
    var settings = told ?? ControllerSettings()
    guard let door = device.door, door.sense == .words else { return settings }
    if door.openerLink != nil {
      let sensing = settings.sensing ?? record?.sensing ?? .topSwitch
      settings.sensing = sensing == .words ? nil : sensing
    }
    settings.sensing = door.ownSensing ?? settings.sensing
    return settings
  }

  /// Nil unless the door's movement is worked out from switches at its ends.
  var endSensing: Sensing? {
    let sensing = switches == nil ? settings.sensing : device.door?.sensing
    return sensing?.infersMovement == true ? sensing : nil
  }

  /// The state to show, given what the door says.
  func refine(_ said: DoorState, at now: Instant) -> DoorState {
    guard let endSensing else { return gauge.refine(said) }
    guard said == (endSensing == .topSwitch ? .closed : .stopped), belief.mayMove(at: now) else {
      return said
    }
    return belief.heading(at: now) ?? .stopped
  }

  mutating func learn(_ said: StateValue, after before: StateValue?, at now: Instant) {
    guard let state = said.door, let endSensing, let door = device.door else { return }
    let evidence = endSensing.evidence(of: state, after: before?.door)
    belief.learn(evidence, travelTime: door.travelTime, at: now)
  }

  /// Returns false if the state in the message has to wait.
  mutating func hearSettings(
    in payload: PayloadReader, from index: Int, _ arrival: Arrival, at now: Instant
  ) -> Bool {
    told = payload.message.decoded?.settings ?? told
    guard let door = device.door, let link = door.openerLink else { return true }
    if payload.message.topic == link.source.topic {
      let isLinked = (try? link.source.read(payload)).flatMap(link.words.meaning) == true
      if payload.json?.members != nil {
        (told, held) = (ControllerSettings(sensing: isLinked ? .words : .topSwitch), nil)
      }
    } else if told == nil, door.ownSensing == nil, arrival == .live {
      held = (payload.message, index, held?.until ?? now.uptime + Self.holdTime)
      return false
    }
    return true
  }

  mutating func hearHeldState(at now: Instant) -> [Event] {
    guard let (message, index, _) = held else { return [] }
    (held, told) = (nil, ControllerSettings())
    return hear(PayloadReader(message), as: [.state(index)], .live, at: now) { _ in false }
  }
}
