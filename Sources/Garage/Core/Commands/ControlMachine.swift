import TextKit

/// Carries one command to a switch, slider or button: one message, then the wait for its effect.
///
/// Each method takes one event, and returns the outcome once there is one.
package struct ControlMachine: Sendable {
  package enum Decision: Equatable, Sendable {
    case send(Publication)
    case finish(ControlOutcome)
  }

  private let device: Device
  private let command: ControlCommand
  /// The state that confirms the command, once it is sent. A button has none.
  package private(set) var target: StateValue?
  private var state: DeviceState = .unknown
  private var wasThere = false
  private var hasSent = false

  package init(_ command: ControlCommand, for device: Device) {
    self.command = command
    self.device = device
  }

  /// Many devices say nothing until they are told something, so only a toggle needs a state.
  package mutating func decide(from state: DeviceState) -> Decision {
    guard state != .offline, command != .toggle || state.value != nil else {
      return .finish(.noState(state))
    }
    let publication: Publication
    switch (command, device.role) {
    case (.press, .button(let button)): publication = button.press
    case (.turn, .switch(let control)), (.toggle, .switch(let control)):
      let isOn =
        command == .toggle ? state.value == .power(isOn: false) : command == .turn(on: true)
      target = .power(isOn: isOn)
      publication = Publication(
        isOn ? control.payloadOn : control.payloadOff, to: control.commandTopic)
    case (.slide(let value), .slider(let slider)):
      target = .number(value)
      publication = Publication(value.plainText, to: slider.commandTopic)
    default: return .finish(.notSent("\(device.kind.withArticle) cannot do that"))
    }
    (self.state, hasSent) = (state, true)
    wasThere = isAtTarget
    return .send(publication)
  }

  package func commandEnded(_ delivery: Delivery) -> ControlOutcome? {
    switch delivery {
    case .notSent(let reason): return .notSent(reason)
    case .uncertain: return .undelivered
    case .delivered:
      guard let target else { return .pressed }
      // A device need not report a state that did not change.
      return wasThere && isAtTarget ? .unchanged(target.text) : nil
    }
  }

  package mutating func observe(_ state: DeviceState) -> ControlOutcome? {
    guard hasSent, target != nil else { return nil }
    self.state = state
    if state == .offline { return giveUp() }
    return isAtTarget ? .confirmed(state.text) : nil
  }

  /// The time is up, or the user will not wait.
  package func giveUp() -> ControlOutcome {
    guard hasSent else { return .cancelled }
    return target.map { .unconfirmed($0.text, state) } ?? .undelivered
  }

  private var isAtTarget: Bool {
    guard let value = state.value, let target else { return false }
    guard case .slider(let slider) = device.role, let have = value.number,
      let want = target.number
    else { return value == target }
    // A device that keeps 0 to 255 inside gives 50 back as 49.8.
    return abs(have - want) < slider.step / 2
  }
}
