import TextKit

package enum DoorVerb: String, CaseIterable, Sendable {
  case open, close, stop, trigger

  /// Where the door is to end up.
  package var target: DoorState? {
    switch self {
    case .open: .open
    case .close: .closed
    case .stop, .trigger: nil
    }
  }

  var opposite: DoorVerb? {
    switch self {
    case .open: .close
    case .close: .open
    case .stop, .trigger: nil
    }
  }

  /// What a door says on its way to the target.
  var movement: DoorState? {
    switch self {
    case .open: .opening
    case .close: .closing
    case .stop, .trigger: nil
    }
  }
}

/// What somebody asks of a door.
package struct DoorCommand: Equatable, Sendable {
  /// Whether somebody has asked for it just now.
  package enum Attendance: Equatable, Sendable {
    case attended
    /// A rule's command, which holds apply to.
    case unattended(needsWarning: Bool)
  }

  package var verb: DoorVerb
  package var attendance: Attendance = .attended
  /// Sends `open` or `close` without a known state, past an obstruction and after failed closes.
  package var isForced: Bool = false
  package var waits: Bool = true
  package var isDryRun: Bool = false
  /// Lets `trigger` press a moving door.
  package var pressesAgain: Bool = false
  /// Where `open` is to leave the door, from 0 to 100.
  package var position: Double?

  package init(_ verb: DoorVerb) { self.verb = verb }

  /// As it would be typed, without the door's name.
  package var flags: String {
    (position.map { " --position \($0.plainText)" } ?? "") + (isForced ? " --force" : "")
      + (pressesAgain ? " --again" : "")
  }

  package var callsOffClosing: Bool { (verb == .stop || verb == .open) && !isDryRun }

  /// Whether a door that cannot take this command has no need of it.
  package func isNeedless(for status: DeviceStatus) -> Bool {
    if let position { return status.caveat == nil && status.observation.isNear(position) }
    guard verb == .stop else { return status.caveat == nil && status.doorState == verb.target }
    return status.device.door?.needsNoStop(status.observation) == true
  }

  /// The message that carries this command out, or why `device` cannot take it as it is configured.
  package func publication(for device: Device) throws(Failure) -> Publication {
    // A stop only ends a movement, so to refuse it would be the greater risk.
    guard let misspelling = device.misspelling, verb != .stop else {
      return try message(for: device)
    }
    throw Failure(
      .usage,
      "\(device.name) is not moved while \(misspelling); correct that in the config, or start the"
        + " key with _ to make it a comment")
  }

  /// The same, whatever is misspelt: a scene of such a door still loads.
  func message(for device: Device) throws(Failure) -> Publication {
    func refusal(_ reason: String) -> Failure { Failure(.usage, "\(device.name) \(reason)") }
    guard let door = device.door else { throw refusal("is \(device.kind.withArticle), not a door") }
    guard let actuator = door.actuator else {
      throw refusal("can only be watched; give it a command_topic")
    }
    if device.echoesCommands {
      throw refusal(
        "has one topic for state and commands, so our own echo would confirm a command;"
          + " give it a separate state_topic")
    }
    if device.sources.isEmpty, verb != .trigger {
      throw refusal(
        "has no state source, so nothing tells which way a press would move it;"
          + " use `garagectl trigger \(device.name)`, or give it a state_topic or a contact")
    }
    if verb == .stop, actuator.topic.link.has(.pushButton) {
      throw refusal(
        "has a relay, which has no stop; use its own button or remote")
    }
    let isBrokered = actuator.topic.link.has(.brokered)
    if let position {
      guard let publication = door.publication(toPosition: position) else {
        let cause =
          isBrokered
          ? "; it needs position_topic and set_position_topic" : ", as it counts as a push button"
        throw refusal("cannot be sent to a position\(cause)")
      }
      return publication
    }
    guard let publication = actuator.commands[verb] ?? door.publication(toEndOf: verb) else {
      switch verb {
      case .stop where !isBrokered:
        throw refusal(
          "has no stop; set esphome.stop only if its firmware's stop can never start the door")
      case .trigger where !isBrokered:
        throw refusal(
          "takes no trigger, since its controller has no such command; use open or close")
      case .stop:
        throw refusal("has no payload_stop; set one only if the controller has a real stop command")
      case .trigger: throw refusal("has no payload_toggle to press; use open or close, or set one")
      case .open, .close:
        throw refusal("has no topic for that; give it a \(verb.rawValue)_command_topic")
      }
    }
    return publication
  }
}

extension Door {
  fileprivate func publication(toPosition percent: Double) -> Publication? {
    guard let position, let topic = actuator?.positionTopic else { return nil }
    return Publication(position.payload(for: percent), to: topic)
  }

  /// The position that stands for `open` or `close`. Unlike a press, it has a direction.
  func publication(toEndOf verb: DoorVerb) -> Publication? {
    verb.target.flatMap { publication(toPosition: $0 == .open ? 100 : 0) }
  }
}
