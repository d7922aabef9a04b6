/// A message on a topic.
public struct MosquittoMessage: Equatable, Sendable {
  /// The topic, without wildcards.
  public var topic: String
  /// Any bytes: not always text.
  public var payload: [UInt8]
  /// Coming in: the broker had it stored, so its age is unknown. Going out: the broker stores it.
  public var isRetained: Bool
  /// For how many more seconds the broker keeps it; nil for ever. Only MQTT 5 has this.
  public var expiry: Int?

  /// A message from its parts.
  public init(topic: String, payload: [UInt8], isRetained: Bool = false) {
    self.topic = topic
    self.payload = payload
    self.isRetained = isRetained
  }
}

/// What a broker has said.
public enum MosquittoEvent: Equatable, Sendable {
  /// The broker accepted the login.
  case connected
  /// A message on a subscribed topic.
  case message(MosquittoMessage)
  /// A message over the `payloadLimit`, which was dropped.
  case oversizeMessage(topic: String, size: Int)
  /// The answer to a `subscribe`, with the positions of the filters that were refused.
  case subscribed(id: Int32, refused: [Int])
  /// The answer to an `unsubscribe`. The broker has handled all that was sent before it.
  case unsubscribed(id: Int32)
  /// The connection is over, and the client cannot be used again.
  case ended(MosquittoError)
}
