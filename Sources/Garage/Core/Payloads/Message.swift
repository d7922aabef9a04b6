import TextKit

/// What a device is sent.
package enum Payload: Hashable, Sendable, ExpressibleByStringLiteral {
  case text(String)
  /// Closes a relay for this long.
  case pulse(Seconds)

  package init(stringLiteral text: String) { self = .text(text) }

  package var text: String {
    switch self {
    case .text(let text): text
    case .pulse(let time): "pulse \(time.plainText)s"
    }
  }
}

/// A message to send. It is never retained.
package struct Publication: Hashable, Sendable {
  package var topic: Topic
  package var payload: Payload

  package init(_ payload: Payload, to topic: Topic) {
    self.topic = topic
    self.payload = payload
  }

  package init(_ text: String, to topic: Topic) { self.init(.text(text), to: topic) }

  package var summary: String { "\(payload.text.quoted) to \(topic.name.escaped)" }
}

/// A message that came in.
package struct Message: Equatable, Sendable {
  package var topic: Topic
  package var payload: [UInt8]
  /// It was stored somewhere, so its age is unknown.
  package var isRetained: Bool
  /// For how many more seconds the broker keeps it, where MQTT 5 tells.
  package var expiry: Int?
  /// Set by a link that reads its device's reports itself. The payload is then only for show.
  package var decoded: Decoded?

  package init(topic: Topic, payload: [UInt8], isRetained: Bool = false) {
    self.topic = topic
    self.payload = payload
    self.isRetained = isRetained
  }

  /// The payload as a warning shows it.
  package var quotedPayload: String { String(decoding: payload.prefix(400), as: UTF8.self).quoted }
}

package struct Decoded: Equatable, Sendable {
  let value: StateValue
  var controls: [String: String] = [:]
  var settings: ControllerSettings?

  init(value: StateValue, controls: [String: String]) {
    self.value = value
    self.controls = controls
  }

  package init(_ value: StateValue, settings: ControllerSettings) {
    self.value = value
    self.settings = settings
  }
}

/// What became of a message that must go out once or not at all.
package enum Delivery: Equatable, Sendable {
  /// The other end has it.
  case delivered
  /// It was written, and then the link failed.
  case uncertain
  /// Not a byte of it was written, for this reason.
  case notSent(String)
}
