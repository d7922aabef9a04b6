import Glibc

extension MosquittoError {
  /// From a line of the library's log, if that tells why TLS failed.
  init?(logLine: String, session: UnsafeMutableRawPointer?) {
    guard let fault = TLSFault(logLine: logLine, session: session) else { return nil }
    // Whoever agreed on a cipher speaks TLS, and has only hung up without a goodbye.
    let hasCipher = ask("SSL_get_current_cipher", of: session) ?? 0 != 0
    self = fault == .notTLS && hasCipher ? .closed : .tls(fault)
  }
}

extension MosquittoError.TLSFault {
  /// libmosquitto has one code for all of these, and tells them apart only in its log.
  fileprivate init?(logLine: String, session: UnsafeMutableRawPointer?) {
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

  private static func verification(of session: UnsafeMutableRawPointer?) -> Self {
    guard let result = ask("SSL_get_verify_result", of: session) else { return .unknownAuthority }
    switch result {
    case 9: return .notYetValid
    case 10: return .expired
    case 2, 18...21: return .unknownAuthority
    case 62, 64: return .wrongName
    case let code: return .other("certificate check \(code) failed")
    }
  }
}

/// Calls one of OpenSSL's getters. libmosquitto has loaded it already, so this needs no header.
private func ask(_ name: String, of session: UnsafeMutableRawPointer?) -> Int? {
  typealias Getter = @convention(c) (UnsafeMutableRawPointer) -> Int
  guard let session, let symbol = dlsym(nil, name) else { return nil }
  return unsafeBitCast(symbol, to: Getter.self)(session)
}
