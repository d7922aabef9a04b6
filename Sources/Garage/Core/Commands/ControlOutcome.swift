/// How a command to a switch, slider or button ended.
package enum ControlOutcome: Equatable, Sendable {
  case confirmed(String)
  /// It was sent, to a device that already had this state.
  case unchanged(String)
  case pressed
  /// It was sent, and we were not to wait.
  case sent
  case wouldSend(Publication)
  case noState(DeviceState)
  case notSent(String)
  case cancelled
  case undelivered
  /// What was asked for, and what the device last said.
  case unconfirmed(String, DeviceState)

  package var code: ExitCode {
    switch self {
    case .confirmed, .unchanged, .pressed, .sent, .wouldSend: .done
    case .noState: .noState
    case .notSent: .unreachable
    case .cancelled: .refused
    case .undelivered, .unconfirmed: .unconfirmed
    }
  }

  /// One line for the user and the log.
  package func message(for device: Device) -> String {
    let name = device.name
    switch self {
    case .confirmed(let value): return "\(name) is \(value)"
    case .unchanged(let value): return "\(name) was already \(value), and was told so again"
    case .pressed: return "\(name) was pressed"
    case .sent: return "\(name) was told; not waiting for it to confirm"
    case .wouldSend(let publication): return "\(name): would send \(publication.summary)"
    case .noState(let state):
      return "\(DeviceStatus(device, state).absence ?? name); nothing was sent"
    case .notSent(let reason): return "\(name): \(reason); nothing was sent"
    case .cancelled: return "\(name) was left alone, as the command was cancelled; nothing was sent"
    case .undelivered:
      return "\(name) may or may not have got the command: it was not acknowledged"
    case .unconfirmed(let target, .offline):
      return "\(name) went offline before it confirmed \(target)"
    case .unconfirmed(let target, let state):
      let advice =
        "; check its command_topic and payloads, and that the broker's ACLs let this account publish there"
      return "\(name) did not confirm \(target), and is \(state.text)"
        + (device.commandTopic?.link.has(.brokered) == false ? "" : advice)
    }
  }
}
