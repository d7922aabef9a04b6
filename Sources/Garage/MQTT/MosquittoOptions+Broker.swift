import GarageConfig
import GarageKeys
import Mosquitto
import TextKit

extension MosquittoOptions {
  /// All that MQTT promises a broker will take, in bytes.
  private static let longestClientID = 23

  /// The settings for one connection, without the login.
  package init(for broker: Broker, in folder: ConfigFolder) {
    self.init()
    // Two clients with one id throw each other off, so each connection has its own.
    let suffix = "-" + UInt32.random(in: 0 ... .max).padded(to: 7, radix: 36)
    var prefix = broker.clientPrefix.escaped.prefix(Self.longestClientID)
    while prefix.utf8.count + suffix.utf8.count > Self.longestClientID { prefix.removeLast() }
    clientID = prefix + suffix
    keepAlive = broker.keepAlive
    version = broker.speaksVersion5 ? .v5 : .v311
    guard broker.url.scheme == .mqtts else { return }
    tls = TLS(
      caFile: broker.caFile.map(folder.resolve),
      certificateFile: broker.certificateFile.map(folder.resolve),
      keyFile: broker.keyFile.map(folder.resolve))
  }
}
