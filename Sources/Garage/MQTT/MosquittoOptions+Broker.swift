import GarageConfig
import GarageCore
import GarageKeys
import Mosquitto
import TextKit

extension MosquittoOptions {
  /// The settings for one connection, without the login.
  package init(for broker: Broker, in folder: ConfigFolder) {
    self.init()
    clientID = broker.clientID.forNewConnection()
    keepAlive = broker.keepAlive
    version = broker.speaksVersion5 ? .v5 : .v311
    webSocketPath = broker.url.webSocketPath
    guard broker.url.scheme.usesTLS else { return }
    tls = TLS(
      caFile: broker.caFile.map(folder.resolve),
      certificateFile: broker.certificateFile.map(folder.resolve),
      keyFile: broker.keyFile.map(folder.resolve))
    tls?.applicationProtocol = broker.applicationProtocol
  }
}

extension Broker.ClientID {
  /// All that MQTT promises a broker will take, in bytes.
  private static let longest = 23

  /// Two clients with one id throw each other off, so a prefix gets a random end.
  func forNewConnection() -> String {
    switch self {
    case .exact(let id): return id
    case .prefix(let text):
      let suffix = "-" + UInt32.random(in: 0 ... .max).padded(to: 7, radix: 36)
      var prefix = text.escaped.prefix(Self.longest)
      while prefix.utf8.count + suffix.utf8.count > Self.longest { prefix.removeLast() }
      return prefix + suffix
    }
  }
}

extension Broker {
  /// Fails if the libmosquitto in use cannot reach this kind of URL.
  package func checkTransport() throws(Failure) {
    guard url.webSocketPath != nil, !MosquittoClient.hasWebSockets else { return }
    throw Failure(
      .usage,
      "\(url) needs libmosquitto 2.1 or later with WebSockets, and this is"
        + " \(MosquittoClient.libraryVersion); upgrade it, or use the broker's mqtt:// or mqtts:// port"
    )
  }
}
