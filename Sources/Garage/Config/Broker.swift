import GarageCore
import GarageKeys
import TextKit

/// Where the broker is, and how to talk to it.
package struct Broker: Equatable, Sendable {
  package enum Service: String, Sendable {
    case adafruit
  }

  package enum ClientID: Equatable, Sendable {
    /// Each connection adds an end of its own.
    case prefix(String)
    case exact(String)
  }

  package var url: BrokerURL
  package var caFile: String?
  package var certificateFile: String?
  package var keyFile: String?
  package var applicationProtocol: String?
  package var keepAlive: Int = 30
  package var clientID: ClientID = .prefix("garagectl")
  /// Whether to subscribe without waiting for the answer to the login.
  package var pipelines: Bool = true
  package var speaksVersion5: Bool = false
  package var service: Service?
  package var lease: LeaseMode

  package init(url: BrokerURL) {
    self.url = url
    service = url.host == "io.adafruit.com" ? .adafruit : nil
    lease = service == nil ? .on : .off
  }

  init(_ entry: Entry, account: Account) throws(ConfigProblem) {
    guard let text = entry.text("url") else {
      throw entry.problem(nil, "needs a url, such as mqtt://HOST")
    }
    do throws(BrokerURL.Fault) {
      let login = account.login(at: try BrokerURL(text, hasLogin: false))
      self.init(url: try BrokerURL(text, hasLogin: login.username != nil))
    } catch {
      throw entry.problem("url", error.message)
    }
    caFile = entry.text("ca_file")
    certificateFile = entry.text("cert_file")
    keyFile = entry.text("key_file")
    applicationProtocol = entry.text("alpn")
    clientID = try entry.clientID() ?? clientID
    pipelines = entry.flag("pipelining") ?? pipelines
    speaksVersion5 = entry.choice("protocol") == "5"
    service = entry.choice("service").flatMap(Service.init) ?? service
    // Adafruit IO keeps no retained messages, and bans those who use foreign topics.
    lease = service == .adafruit ? .off : entry.choice("lease").flatMap(LeaseMode.init) ?? .on
    if let interval = entry.duration("keep_alive") {
      guard (5...65535).contains(interval) else {
        throw entry.problem("keep_alive", "must be from 5 to 65535 seconds")
      }
      keepAlive = Int(interval)
    }
    guard (certificateFile == nil) == (keyFile == nil) else {
      throw entry.problem(nil, "needs both cert_file and key_file, or neither")
    }
    // Whoever names a certificate expects TLS, and must not get plain text instead.
    let secure = url.webSocketPath == nil ? "mqtts://" : "wss://"
    if !url.scheme.usesTLS, caFile != nil || certificateFile != nil {
      throw entry.problem(
        "url", "is not \(secure), yet has certificates; use \(secure), or remove them")
    }
    guard let name = applicationProtocol?.utf8 else { return }
    guard url.scheme.usesTLS else {
      throw entry.problem("alpn", "is part of TLS; use \(secure), or remove it")
    }
    guard (1...254).contains(name.count), name.allSatisfy({ (0x20...0x7E).contains($0) }) else {
      throw entry.problem("alpn", "must be 1 to 254 ASCII characters, such as x-amzn-mqtt-ca")
    }
  }

  /// What an exact client id costs, if there is one.
  package var clientIDWarning: String? {
    guard case .exact = clientID else { return nil }
    return "with exact_client_id, only one garagectl can be connected: each throws the last off,"
      + " so a command beside a running watch can fail or go unconfirmed"
  }
}

extension Entry {
  fileprivate func clientID() throws(ConfigProblem) -> Broker.ClientID? {
    guard flag("exact_client_id") == true else { return text("client_id").map { .prefix($0) } }
    guard let id = text("client_id"), !id.isEmpty else {
      throw problem("exact_client_id", "needs a client_id")
    }
    guard id.utf8.count <= 65535, !id.unicodeScalars.contains(where: \.isControl) else {
      throw problem("client_id", "must have at most 65,535 bytes, and no control character")
    }
    return .exact(id)
  }
}
