import TextKit

/// An Electric Imp device, reached through its agent on the web.
package struct Agent: Endpoint {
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

  /// A command goes to the topic that is named after its path.
  package func topic(_ name: String) -> Topic { Topic(name, on: LinkID(self)) }

  /// The messages that stand for a status. An offline device's settings are not current.
  package func messages(isOnline: Bool, controls: [String: String]) -> [Message] {
    var state = Message(topic: topic("status"), payload: Array("online".utf8))
    state.decoded = Decoded(value: .online, controls: controls)
    let connection = Message(topic: topic("connected"), payload: Array(String(isOnline).utf8))
    return isOnline ? [state, connection] : [connection]
  }
}

extension Device {
  package init(_ agent: Agent) {
    self.init(agent.name, .agent(agent), sources: [Source(agent.topic("status"))])
    let words = PayloadMap([("true", true), ("false", false)])
    availability = [Indicator(Source(agent.topic("connected")), words: words)]
  }

  package var agent: Agent? {
    if case .agent(let agent) = role { agent } else { nil }
  }
}
