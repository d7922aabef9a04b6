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
      return unreachable("lost \(url): it closed the connection")
    case .system(let code):
      return unreachable(
        "cannot reach \(url): \(SystemError(code)); check the url, and that the broker is running")
    case .closed:
      let doubt = url.scheme == .mqtt ? "needs mqtts://" : "wants a client certificate"
      return unreachable("\(url) hung up before the login; check the port, and whether it \(doubt)")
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
    case .malformed:
      return unreachable("\(url) sent something that is not valid MQTT; check the port")
    case .outOfMemory: return unreachable("\(url) sent a message that is too large to hold")
    }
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
      return unreachable("\(url) does not speak TLS; use its TLS port (often 8883), or mqtt://")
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
