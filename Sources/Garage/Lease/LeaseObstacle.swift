import GarageCore

/// Why a broker gives no lease. The names are stored.
package enum LeaseObstacle: String, Sendable {
  case noVersion5, noRetain, refused, notReturned, hungUp, noAnswer

  /// What a Mosquitto ACL must allow.
  package static let aclLine: String = "topic readwrite \(LeaseTopic.root)#"

  /// The cause, and the way out.
  package var text: String {
    let acl = "its ACL needs `\(Self.aclLine)`"
    return switch self {
    case .noVersion5: "the broker does not speak MQTT 5"
    case .noRetain: "the broker keeps no retained messages"
    case .refused: "the broker refused a subscription to its topics; \(acl)"
    case .notReturned:
      "the broker did not give our record back; it must keep retained messages, and \(acl)"
    case .hungUp: "the broker hung up twice on MQTT 5 or on its topics; if it speaks MQTT 5, \(acl)"
    case .noAnswer: "the broker did not answer MQTT 5 or its topics; if it speaks MQTT 5, \(acl)"
    }
  }
}
