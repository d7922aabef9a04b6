import JSON

/// A kind of Electric Imp device, and what its agent can be told.
package struct AgentApp: Equatable, Sendable {
  /// A POST to an agent.
  package struct Order: Equatable, Sendable {
    package let path: String
    package let body: JSONValue
  }

  package struct Action: Equatable, Sendable {
    package let name: String
    package let order: Order
    package let wipesSettings: Bool
  }

  package struct Control: Equatable, Sendable {
    package enum Values: Equatable, Sendable {
      case onOff(on: JSONValue, off: JSONValue)
      case whole(ClosedRange<Int>, asText: Bool)
    }

    package let name: String
    package let values: Values
    /// The value joins this order's body under `key`.
    let order: Order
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
  /// The names of the parts of a status that is text with dots between.
  package var statusFields: [String] = []
}

extension AgentApp.Control {
  /// What it takes, for a message.
  package var advice: String {
    switch values {
    case .onOff: "on or off"
    case .whole(let range, _): "a whole number from \(range.lowerBound) to \(range.upperBound)"
    }
  }

  /// The order for a value that a user typed, and how a status will then show it.
  package func order(setting text: String) -> (order: AgentApp.Order, shown: String)? {
    var body = order.body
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
    return (AgentApp.Order(path: order.path, body: body), shown)
  }

  /// Whether a status can confirm an order.
  package var isReported: Bool { statusPath != nil }

  /// `on`, `off` or a number; nil if the status does not say.
  package func value(in status: AgentStatus) -> String? {
    guard let text = statusPath?.value(in: status.details)?.scalarText else { return nil }
    guard case .onOff(let on, let off) = values else { return Int(text).map(String.init) }
    if ["true", "1", on.scalarText].contains(text) { return "on" }
    return ["false", "0", off.scalarText].contains(text) ? "off" : nil
  }
}
