/// Why a broker gives no lease, with the way out.
package enum LeaseObstacle {
  /// What a Mosquitto ACL must allow.
  package static let aclLine: String = "topic readwrite \(LeaseTopic.root)#"
  private static let acl = "its ACL needs `\(aclLine)`"

  package static let noRetain: String = "the broker keeps no retained messages"
  package static let noVersion5: String = "the broker does not speak MQTT 5"
  package static let noAnswer: String =
    "the broker hung up on MQTT 5 or on the lease's topics, or did not answer; if it speaks"
    + " MQTT 5, \(acl)"
  package static let hungUp: String = "the broker hung up on our record; if it always does, \(acl)"
  package static let notReturned: String =
    "the broker did not give our record back; it must keep retained messages, and \(acl)"

  package static func refused(cause: String?) -> String {
    "the broker refused a subscription to its topics\(cause.map { " (\($0))" } ?? ""); \(acl)"
  }
}
