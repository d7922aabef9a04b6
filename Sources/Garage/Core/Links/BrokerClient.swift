/// A connection to the broker that reads no device, so that a broker which dislikes it cannot take
/// a door's link down.
package protocol BrokerClient: Link {
  /// Has the broker keep a message for `expiry` seconds. An empty one deletes it.
  func retain(_ payload: [UInt8], on topic: String, expiry: Int?)

  /// Ends the connection as a crash would, so that the broker sends its will.
  func abandon()
}

/// How a `BrokerClient` differs from the config's own connection.
package enum BrokerClientRole: Equatable, Sendable {
  /// It speaks MQTT 5, in which a retained message can expire.
  case records
  /// The broker publishes this if the client goes without a goodbye.
  case will(Publication, isRetained: Bool = false)
  /// It differs only in its id.
  case plain
}

/// How a broker turned a connection away.
package enum Rejection: Equatable, Sendable {
  case version, hangUp
}
