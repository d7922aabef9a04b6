import GarageConfig
import GarageCore
import Mosquitto
import Platform
import SystemKit
import TextKit

extension MosquittoError {
  /// The cause and the way out, for the user.
  package func failure(at broker: Broker, options: MosquittoOptions, wasConnected: Bool) -> Failure
  {
    let url = broker.url
    func unreachable(_ message: String) -> Failure { Failure(.unreachable, message) }
    switch self {
    case .tls(let fault): return fault.failure(at: url, settings: options.tls)
    case .invalid(let what):
      return Failure(.usage, "cannot talk to \(url): bad \(what); check the config")
    case .lookUpFailed: return unreachable("cannot find \(url.host); check the broker's url")
    case .system(let code) where wasConnected:
      return unreachable("lost \(url): \(SystemError(code))")
    case .closed where wasConnected, .notConnected:
      let doubt = broker.clientIDWarning == nil ? "" : " (perhaps for another client with our id)"
      return unreachable("lost \(url): it closed the connection\(doubt)")
    case .loginRefused where wasConnected:
      return unreachable("lost \(url): it ended the session as not authorized; check its ACLs")
    case .takenOver: return unreachable("lost \(url): another client logged in with our client_id")
    case .clientIDRefused: return unreachable("\(url) refused our client id; change client_id")
    case .packetTooLarge:
      return unreachable("\(url) takes no packet that large; raise its max_packet_size")
    case .refused(let reason) where wasConnected:
      return unreachable("lost \(url): \(reason.escaped)")
    case .system(let code):
      return unreachable(
        "cannot reach \(url): \(SystemError(code)); check the url, and that the broker is running")
    case .closed:
      return unreachable("\(url) hung up before the login; \(broker.adviceForNoLogin)")
    case .loginRefused:
      return unreachable(
        options.username.map {
          "\(url) refused the login of \($0.quoted); check the account's password"
        }
          ?? "\(url) refused to let us in without a login; set one with `garagectl account`")
    case .versionRefused:
      let other = broker.speaksVersion5 ? "3.1.1" : "5"
      return unreachable(
        "\(url) refused this version of MQTT; set the broker's protocol to \(other)")
    case .refused(let reason): return unreachable("\(url) refused us: \(reason.escaped)")
    case .silent: return unreachable("lost \(url): it stopped answering")
    case .malformed where !wasConnected && url.webSocketPath != nil:
      return unreachable(
        "\(url) did not answer with MQTT over WebSockets; \(broker.versionAdvice)check the port and"
          + " the path")
    case .malformed where wasConnected:
      return unreachable("lost \(url): it sent something that is not valid MQTT")
    case .malformed:
      // Newer libraries take an older broker's refusal of version 5 for nonsense.
      return unreachable(
        "\(url) sent something that is not valid MQTT; \(broker.versionAdvice)check the port")
    case .outOfMemory: return unreachable("\(url) sent a message that is too large to hold")
    }
  }
}

extension Broker {
  fileprivate var adviceForNoLogin: String {
    let doubt =
      switch url.scheme {
      case .mqtt, .ws: ", and whether it needs \(url.scheme.rawValue)s://"
      case .mqtts, .wss: ", and whether it wants a client certificate"
      case .unix: ""
      }
    return "\(versionAdvice)check the port\(doubt)"
  }

  fileprivate var versionAdvice: String {
    speaksVersion5 ? "if it has no MQTT 5, set protocol to 3.1.1; otherwise " : ""
  }
}

extension MosquittoError.TLSFault {
  fileprivate func failure(at url: BrokerURL, settings: MosquittoOptions.TLS?) -> Failure {
    func unreachable(_ message: String) -> Failure { Failure(.unreachable, message) }
    let certificate = "the certificate of \(url)"
    switch self {
    case .unknownAuthority:
      return unreachable(
        "\(certificate) is from an unknown authority; set ca_file to the one that signed it")
    case .wrongName:
      return unreachable(
        "\(certificate) is for another name; use the name that it was made for in the url")
    case .expired:
      return unreachable("\(certificate) has expired; renew it, or check this machine's clock")
    case .notYetValid:
      return unreachable("\(certificate) is not yet valid; check this machine's clock")
    case .notTLS:
      let advice = url.scheme == .wss ? "(often 443), or ws://" : "(often 8883), or mqtt://"
      return unreachable("\(url) does not speak TLS; use its TLS port \(advice)")
    case .clientCertificateRequired:
      return unreachable("\(url) wants a client certificate; set cert_file and key_file")
    case .clientCertificateRefused:
      return unreachable(
        "\(url) refused our client certificate; use one from an authority that it trusts")
    case .badCAFile:
      let file = (settings?.caFile ?? "$SSL_CERT_FILE").escaped
      return Failure(
        .usage, "cannot use the ca_file \(file); it must be a readable PEM certificate")
    case .badClientCertificate:
      return Failure(
        .usage,
        "cannot use cert_file and key_file; they must be readable PEM files that belong together,"
          + " with no passphrase")
    case .other(let reason): return unreachable("TLS with \(url) failed: \(reason.escaped)")
    }
  }
}
