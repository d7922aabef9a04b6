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
  /// It has a retained will, and speaks MQTT 5, in which a live message under these filters keeps its
  /// sender's retain flag.
  case inbox([String], will: Publication)
  /// It differs only in its id.
  case plain

  package var lastWill: (message: Publication, isRetained: Bool)? {
    switch self {
    case .will(let message, let isRetained): (message, isRetained)
    case .inbox(_, let message): (message, true)
    case .records, .plain: nil
    }
  }

  package var inboxFilters: [String] {
    if case .inbox(let filters, _) = self { filters } else { [] }
  }
}

/// How a broker turned a connection away.
package enum Rejection: Equatable, Sendable {
  case version, hangUp
}
