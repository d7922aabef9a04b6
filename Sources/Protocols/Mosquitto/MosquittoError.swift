import CMosquitto
import Glibc

/// Why a client failed.
public enum MosquittoError: Error, Equatable, Sendable {
  /// Why TLS could not be set up.
  public enum TLSFault: Equatable, Sendable {
    case unknownAuthority, wrongName, expired, notYetValid
    /// The other end does not speak TLS.
    case notTLS
    case clientCertificateRequired, clientCertificateRefused
    case badCAFile, badClientCertificate
    /// OpenSSL's own words.
    case other(String)
  }

  /// An argument that MQTT or the library does not take, by name.
  case invalid(String)
  /// A call that needs an accepted connection came without one.
  case notConnected
  /// The host's name has no address.
  case lookUpFailed
  /// A system call failed with this `errno`.
  case system(Int32)
  /// The broker refused the name and password, or wants one.
  case loginRefused
  /// The broker does not speak the chosen version of MQTT.
  case versionRefused
  /// The broker refused or ended the session, in its own words.
  case refused(String)
  /// The other end closed the connection.
  case closed
  /// The broker did not answer a ping.
  case silent
  /// The other end sent something that is not MQTT.
  case malformed
  /// A packet was too large to hold.
  case outOfMemory
  /// TLS failed.
  case tls(TLSFault)
}

extension MosquittoError {
  /// The packet is over the size that the broker announced.
  public static var packetTooLarge: Self { Self(reason: 149) }
  /// The broker does not take this client id.
  public static var clientIDRefused: Self { Self(reason: 133) }
  /// Another client has logged in with this client id.
  public static var takenOver: Self { Self(reason: 142) }

  /// From a call's return code, in any version from 2.0.11. Those by number are not in every
  /// version's header.
  package init(code: Int32, errno: Int32) {
    switch mosq_err_t(code) {
    case MOSQ_ERR_ERRNO: self.init(errno: errno)
    case MOSQ_ERR_EAI, MOSQ_ERR_LOOKUP: self = .lookUpFailed
    case MOSQ_ERR_NO_CONN, MOSQ_ERR_CONN_LOST: self = .closed
    // OpenSSL's faults come by the log. Without one, the connection under it failed.
    case MOSQ_ERR_TLS: self = .closed
    case MOSQ_ERR_TLS_HANDSHAKE: self = .tls(.other("the handshake did not finish"))
    case MOSQ_ERR_OCSP: self = .tls(.other("the certificate's OCSP status is bad"))
    case MOSQ_ERR_KEEPALIVE, mosq_err_t(27): self = .silent
    case MOSQ_ERR_NOMEM: self = .outOfMemory
    case MOSQ_ERR_PROTOCOL, MOSQ_ERR_MALFORMED_UTF8, MOSQ_ERR_MALFORMED_PACKET,
      MOSQ_ERR_DUPLICATE_PROPERTY, MOSQ_ERR_NOT_FOUND:
      self = .malformed
    // These two answer a failed upgrade to WebSockets.
    case MOSQ_ERR_UNKNOWN, MOSQ_ERR_NOT_SUPPORTED: self = .malformed
    case MOSQ_ERR_INVAL: self = .invalid("argument")
    case MOSQ_ERR_PAYLOAD_SIZE: self = .invalid("payload size")
    case MOSQ_ERR_AUTH, MOSQ_ERR_ACL_DENIED: self = .loginRefused
    case MOSQ_ERR_OVERSIZE_PACKET: self = .packetTooLarge
    case MOSQ_ERR_QOS_NOT_SUPPORTED: self.init(reason: 155)
    case mosq_err_t(28): self.init(reason: 154)
    case mosq_err_t(29): self.init(reason: 148)
    case mosq_err_t(30): self.init(reason: 152)
    case _ where code >= 128: self.init(reason: code)
    default:
      self = .refused("libmosquitto's error \(code): \(String(cString: mosquitto_strerror(code)))")
    }
  }

  /// Several `errno` values mean a closed connection. Over TLS, the library reports EPROTO.
  init(errno: Int32) {
    self = [0, EPIPE, ECONNRESET, EPROTO].contains(errno) ? .closed : .system(errno)
  }

  /// From a CONNACK or DISCONNECT. Version 5's codes start at 128.
  init(reason: Int32) {
    switch reason {
    case 4, 5, 134, 135: self = .loginRefused
    case 1, 132: self = .versionRefused
    case 2: self = .clientIDRefused
    case ..<128: self = .refused(String(cString: mosquitto_connack_string(reason)))
    default: self = .refused(String(cString: mosquitto_reason_string(reason)))
    }
  }

  /// While the library reads, a bad argument is one that the other end sent.
  var fromPeer: Self {
    if case .invalid = self { .malformed } else { self }
  }
}
