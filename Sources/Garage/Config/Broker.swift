import GarageKeys

/// Where the broker is, and how to talk to it.
package struct Broker: Equatable, Sendable {
  package enum Service: String, Sendable {
    case adafruit
  }

  package var url: BrokerURL
  package var caFile: String?
  package var certificateFile: String?
  package var keyFile: String?
  package var keepAlive: Int = 30
  package var clientPrefix: String = "garagectl"
  package var speaksVersion5: Bool = false
  package var service: Service?

  package init(url: BrokerURL) {
    self.url = url
    service = url.host == "io.adafruit.com" ? .adafruit : nil
  }

  init(_ entry: Entry) throws(ConfigProblem) {
    guard let text = entry.text("url") else {
      throw entry.problem(nil, "needs a url, such as mqtt://HOST")
    }
    do { self.init(url: try BrokerURL(text)) } catch { throw entry.problem("url", error.message) }
    caFile = entry.text("ca_file")
    certificateFile = entry.text("cert_file")
    keyFile = entry.text("key_file")
    clientPrefix = entry.text("client_id") ?? clientPrefix
    speaksVersion5 = entry.choice("protocol") == "5"
    service = entry.choice("service").flatMap(Service.init) ?? service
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
    if url.scheme != .mqtts, caFile != nil || certificateFile != nil {
      throw entry.problem(
        "url", "is not mqtts://, yet has certificates; use mqtts://, or remove them")
    }
  }
}
