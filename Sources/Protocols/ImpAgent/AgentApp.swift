import JSON

/// A kind of Electric Imp device, and what its agent can be told.
package struct AgentApp: Equatable, Sendable {
  /// A POST to an agent.
  package struct Command: Equatable, Sendable {
    package let path: String
    package let body: JSONValue
  }

  package struct Action: Equatable, Sendable {
    package let name: String
    package let command: Command
    package let wipesSettings: Bool
  }

  package struct Control: Equatable, Sendable {
    package enum Values: Equatable, Sendable {
      case onOff(on: JSONValue, off: JSONValue)
      case whole(ClosedRange<Int>, asText: Bool)
    }

    package let name: String
    package let values: Values
    /// The value is added to this command's body under `key`.
    let command: Command
    let key: String
    /// Where a status shows the value.
    let statusPath: JSONPath?
  }

  package let code: String
  package var name: String
  package var icon: String?
  package var actions: [Action] = []
  package var controls: [Control] = []
  /// Where to ask for the status, if not in the usual places.
  package var statusPath: String?
  /// The field names of a status that is dot-separated text instead of JSON.
  package var statusFields: [String] = []
}

extension AgentApp.Control {
  /// The values that the control accepts, for an error message.
  package var advice: String {
    switch values {
    case .onOff: "on or off"
    case .whole(let range, _): "a whole number from \(range.lowerBound) to \(range.upperBound)"
    }
  }

  /// The command for a value that a user typed, and how a status will then show it.
  package func command(setting text: String) -> (command: AgentApp.Command, shown: String)? {
    var body = command.body
    let shown: String
    switch values {
    case .onOff(let on, let off):
      shown = text.lowercased()
      guard shown == "on" || shown == "off" else { return nil }
      body[key] = shown == "on" ? on : off
    case .whole(let range, let asText):
      guard let number = Int(text), range.contains(number) else { return nil }
      shown = String(number)
      body[key] = asText ? .string(shown) : .number(shown)
    }
    return (AgentApp.Command(path: command.path, body: body), shown)
  }

  /// Whether a status can confirm a command.
  package var isReported: Bool { statusPath != nil }

  /// `on`, `off` or a number; nil if the status does not say.
  package func value(in status: AgentStatus) -> String? {
    guard let text = statusPath?.value(in: status.details)?.scalarText else { return nil }
    guard case .onOff(let on, let off) = values else { return Int(text).map(String.init) }
    if ["true", "1", on.scalarText].contains(text) { return "on" }
    return ["false", "0", off.scalarText].contains(text) ? "off" : nil
  }
}
