/// How a client introduces itself to a broker.
public struct MosquittoOptions: Equatable, Sendable {
  /// The version of MQTT to speak.
  public enum Version: Sendable {
    case v311, v5
  }

  /// TLS settings. The broker's certificate and name are always verified.
  public struct TLS: Equatable, Sendable {
    /// The authorities to trust, in PEM form; nil for the system's.
    public var caFile: String?
    /// The client's certificate, for brokers that ask for one.
    public var certificateFile: String?
    /// The key of `certificateFile`, without a passphrase.
    public var keyFile: String?
    /// The protocol name to offer in the handshake (ALPN), of at most 254 bytes.
    public var applicationProtocol: String?

    /// Settings from the paths of PEM files.
    public init(caFile: String? = nil, certificateFile: String? = nil, keyFile: String? = nil) {
      self.caFile = caFile
      self.certificateFile = certificateFile
      self.keyFile = keyFile
    }
  }

  /// Nil lets the broker choose. A second client with the same id throws the first off.
  public var clientID: String?
  /// Nil for no login.
  public var username: String?
  /// Used only with a `username`.
  public var password: String?
  /// Nil for plain text.
  public var tls: TLS?
  /// MQTT 3.1.1 unless set: some brokers answer version 5 with silence.
  public var version: Version = .v311
  /// Seconds between pings, at least 5. A silent link is found after twice this.
  public var keepAlive: Int = 30
  /// Larger payloads are reported as `oversizeMessage`, and not copied.
  public var payloadLimit: Int = 256 * 1024
  /// What the broker publishes if the client vanishes.
  public var will: MosquittoMessage?
  /// The local address to connect from. "0.0.0.0" or "::" picks one family of a host's addresses.
  public var bindAddress: String?
  /// The path for MQTT over WebSockets, such as "/mqtt". See `MosquittoClient.hasWebSockets`.
  public var webSocketPath: String?
  /// Allows `subscribe` and `unsubscribe` straight after `connect`, which saves a round trip.
  /// MQTT permits that; libmosquitto's WebSockets do not. A publish always waits for the login.
  public var pipelines: Bool = false

  /// An anonymous client in plain text.
  public init() {}
}
