import SystemKit

/// A machine on which every primitive fails.
struct NoCiphers: Ciphers {
  func randomKey() -> [UInt8]? { nil }
  func decodeBase64(_ text: String) -> [UInt8]? { nil }
  func sha256(_ message: [UInt8]) -> [UInt8]? { nil }
  func hmacSHA256(key: [UInt8], message: [UInt8]) -> [UInt8]? { nil }
  func x25519PublicKey(of privateKey: [UInt8]) -> [UInt8]? { nil }
  func x25519(privateKey: [UInt8], publicKey: [UInt8]) -> [UInt8]? { nil }
  func seal(_ plain: [UInt8], key: [UInt8], counter: UInt64, associated: [UInt8]) -> [UInt8]? {
    nil
  }
  func open(_ sealed: [UInt8], key: [UInt8], counter: UInt64, associated: [UInt8]) -> [UInt8]? {
    nil
  }
}
