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
  init(code: Int32, errno: Int32) {
    switch mosq_err_t(code) {
    case MOSQ_ERR_ERRNO: self.init(errno: errno)
    case MOSQ_ERR_EAI: self = .lookUpFailed
    case MOSQ_ERR_NO_CONN, MOSQ_ERR_CONN_LOST: self = .closed
    case MOSQ_ERR_KEEPALIVE: self = .silent
    case MOSQ_ERR_NOMEM: self = .outOfMemory
    case MOSQ_ERR_PROTOCOL, MOSQ_ERR_MALFORMED_UTF8, MOSQ_ERR_MALFORMED_PACKET: self = .malformed
    default: self = .invalid(String(cString: mosquitto_strerror(code)))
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
    case ..<128: self = .refused(String(cString: mosquitto_connack_string(reason)))
    default: self = .refused(String(cString: mosquitto_reason_string(reason)))
    }
  }
}

extension MosquittoError.TLSFault {
  /// libmosquitto has one code for all of these, and tells them apart only in its log.
  init?(logLine: String, session: UnsafeMutableRawPointer?) {
    let says = { (words: String) in strstr(logLine, words) != nil }
    if says("host name verification failed") {
      self = .wrongName
    } else if says("certificate verify failed") {
      self = Self.verification(of: session)
    } else if says("Unable to load CA") {
      self = .badCAFile
    } else if says("Unable to load client") || says("certificate/key are inconsistent") {
      self = .badClientCertificate
    } else if says("alert certificate required") {
      self = .clientCertificateRequired
    } else if ["unknown ca", "bad certificate", "certificate expired", "certificate revoked"]
      .contains(where: { says("alert " + $0) })
    {
      self = .clientCertificateRefused
    } else if says("unexpected eof") || says("wrong version number") {
      self = .notTLS
    } else if says("OpenSSL Error") {
      self = .other(String(logLine.split(separator: ":").last ?? ""))
    } else {
      return nil
    }
  }

  /// libmosquitto has loaded OpenSSL already, so this needs none of its headers.
  private static func verification(of session: UnsafeMutableRawPointer?) -> Self {
    typealias VerifyResult = @convention(c) (UnsafeMutableRawPointer) -> Int
    guard let session, let symbol = dlsym(nil, "SSL_get_verify_result") else {
      return .unknownAuthority
    }
    switch unsafeBitCast(symbol, to: VerifyResult.self)(session) {
    case 9: return .notYetValid
    case 10: return .expired
    case 2, 18...21: return .unknownAuthority
    case 62, 64: return .wrongName
    case let code: return .other("certificate check \(code) failed")
    }
  }
}
