import TextKit

/// A connection over which devices are reached.
package enum LinkID: Hashable, Sendable {
  case broker
  indirect case bricklet(BrickletLink)
  indirect case agent(Agent)
}

/// Where messages come from or go to. Links that do not speak MQTT name their own.
package struct Topic: Hashable, Sendable {
  package var name: String
  package var link: LinkID

  package init(_ name: String, on link: LinkID = .broker) {
    self.name = name
    self.link = link
  }

  package var refusal: String {
    "the broker refused a subscription to \(name.escaped); check its ACLs"
  }

  /// Why MQTT would not take `name` as one device's topic, with the way out.
  package static func fault(in name: String) -> String? {
    if name.isEmpty { return "is empty; give the device's topic" }
    if name.utf8.count > 65535 { return "is longer than MQTT's 65,535 bytes" }
    for scalar in name.unicodeScalars {
      switch scalar.value {
      case 0x23, 0x2B: return "has the wildcard \(scalar); give one device's whole topic"
      case 0..<0x20, 0x7F...0x9F, 0xFDD0...0xFDEF: return "has a control character; remove it"
      case let value where value & 0xFFFE == 0xFFFE: return "has an invalid character; remove it"
      default: continue
      }
    }
    return nil
  }
}

/// A message to send. It is never retained.
package struct Publication: Hashable, Sendable {
  package var topic: Topic
  package var payload: String

  package init(_ payload: String, to topic: Topic) {
    self.topic = topic
    self.payload = payload
  }

  package var summary: String { "\(payload.quoted) to \(topic.name.escaped)" }
}

/// A message that came in.
package struct Message: Equatable, Sendable {
  package var topic: Topic
  package var payload: [UInt8]
  /// It was stored somewhere, so its age is unknown.
  package var isRetained: Bool

  package init(topic: Topic, payload: [UInt8], isRetained: Bool = false) {
    self.topic = topic
    self.payload = payload
    self.isRetained = isRetained
  }

  /// The payload as a warning shows it.
  package var quotedPayload: String { String(decoding: payload.prefix(400), as: UTF8.self).quoted }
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
