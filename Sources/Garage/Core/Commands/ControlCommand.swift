import TextKit

/// What somebody asks of a switch, slider or button.
package enum ControlCommand: Equatable, Sendable {
  case press
  case turn(on: Bool)
  case toggle
  case slide(to: Double)

  /// Reads the VALUE of `set`, or says why `device` cannot take it.
  package init(setting text: String, of device: Device) throws(Failure) {
    let name = device.name
    switch device.role {
    case .switch:
      switch text.trimmed().lowercased() {
      case "on", "true", "1": self = .turn(on: true)
      case "off", "false", "0": self = .turn(on: false)
      case "toggle": self = .toggle
      default: throw Failure(.usage, "\(name) cannot be \(text.quoted); use on, off or toggle")
      }
    case .slider(let slider):
      guard let value = Double(decimal: text.trimmed()), slider.range.contains(value) else {
        let (low, high) = (slider.range.lowerBound.plainText, slider.range.upperBound.plainText)
        throw Failure(
          .usage, "\(name) cannot be \(text.quoted); use a number from \(low) to \(high)")
      }
      self = .slide(to: slider.snapped(value))
    default: throw device.refusal(of: "set")
    }
  }

  /// The command as the command line gives it, for the log.
  package func label(for name: String) -> String {
    switch self {
    case .press: "trigger \(name)"
    case .turn(let isOn): "set \(name) \(isOn ? "on" : "off")"
    case .toggle: "set \(name) toggle"
    case .slide(let value): "set \(name) \(value.plainText)"
    }
  }
}

extension Device {
  /// Why `verb` is not for this kind of device, and what is.
  package func refusal(of verb: String) -> Failure {
    let advice =
      switch kind {
      case .door: "use open, close, stop or trigger"
      case .sensor: "it only reports"
      case .switch, .slider: "use `set \(name) VALUE`"
      case .agent: "use `set \(name) CONTROL VALUE` or `trigger \(name) ACTION`"
      default: "use `trigger \(name)`"
      }
    return Failure(
      .usage,
      "cannot \(verb) \(name), which is \(kind.withArticle); \(advice)")
  }
}
