import TextKit

/// A state that a device reports.
package enum StateValue: Equatable, Sendable {
  case door(DoorState)
  case power(isOn: Bool)
  case number(Double)
  /// A sensor's value, spelled as the sensor spells it.
  case text(String)
  /// All that an agent says of itself.
  case online

  /// The form that is shown and saved.
  package var text: String {
    switch self {
    case .door(let state): state.rawValue
    case .power(let isOn): isOn ? "on" : "off"
    case .number(let number): number.plainText
    case .text(let text): text
    case .online: "online"
    }
  }

  package var door: DoorState? {
    if case .door(let state) = self { state } else { nil }
  }

  package var number: Double? {
    switch self {
    case .number(let number): number
    case .text(let text): Double(reading: text)
    default: nil
    }
  }

  /// Whether it is the word or number that somebody typed.
  package func matches(_ typed: String) -> Bool {
    text.lowercased() == typed.lowercased() || number.map { $0 == Double(reading: typed) } == true
  }
}

/// A device's state now.
package enum DeviceState: Equatable, Sendable {
  case known(StateValue)
  /// Never heard. A door is `unknown` instead.
  case waiting
  case unknown
  case offline

  package var value: StateValue? {
    if case .known(let value) = self { value } else { nil }
  }

  package var text: String {
    switch self {
    case .known(let value): value.text
    case .waiting: "waiting"
    case .unknown: "unknown"
    case .offline: "offline"
    }
  }
}
