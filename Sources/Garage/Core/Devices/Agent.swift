import JSON
import TextKit

/// An Electric Imp device, reached through its agent on the web.
package struct Agent: Hashable, Sendable, CustomStringConvertible {
  package var name: String
  /// Whoever knows it commands the device, so it is never shown.
  package var id: String
  /// The code or name of its app.
  package var app: String?
  package var base: WebAddress
  package var pollInterval: Seconds

  package init(name: String, id: String, app: String?, base: WebAddress, pollInterval: Seconds) {
    self.name = name
    self.id = id
    self.app = app
    self.base = base
    self.pollInterval = pollInterval
  }

  package var description: String { "the agent of \(name) at \(base.host.escaped)" }

  /// An order goes to the topic that is named after its path.
  package func topic(_ name: String) -> Topic { Topic(name, on: .agent(self)) }

  /// What to tell the house of a status. An offline device's settings are not current.
  package func messages(isOnline: Bool, controls: [JSONMember]) -> [Message] {
    let report: JSONValue = ["state": "online", "controls": .object(controls)]
    let state = Message(topic: topic("status"), payload: Array(report.compact.utf8))
    let connection = Message(topic: topic("connected"), payload: Array(String(isOnline).utf8))
    return isOnline ? [state, connection] : [connection]
  }

  /// The values of the controls in the payload of a status, by name.
  static func controls(in payload: [UInt8]) -> [String: String] {
    let members = (try? JSONValue(parsing: payload))?["controls"]?.members ?? []
    return members.reduce(into: [:]) { $0[$1.key] = $1.value.string }
  }
}

extension Device {
  package init(_ agent: Agent) {
    let state = Source(agent.topic("status"), .paths([JSONPath("state")].compactMap { $0 }))
    self.init(agent.name, .agent(agent), sources: [state])
    let words = PayloadMap([("true", true), ("false", false)])
    availability = [Indicator(Source(agent.topic("connected")), words: words)]
  }

  package var agent: Agent? {
    if case .agent(let agent) = role { agent } else { nil }
  }
}
