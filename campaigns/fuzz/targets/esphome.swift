import ESPHome
import SystemKit

/// Leaves bytes as they are, so that the fuzzer gets past the handshake.
private struct Transparent: Ciphers {
  private let key = [UInt8](repeating: 1, count: 32)

  func randomKey() -> [UInt8]? { key }
  func decodeBase64(_ text: String) -> [UInt8]? { key }
  func sha256(_ message: [UInt8]) -> [UInt8]? { key }
  func hmacSHA256(key: [UInt8], message: [UInt8]) -> [UInt8]? { self.key }
  func x25519PublicKey(of privateKey: [UInt8]) -> [UInt8]? { key }
  func x25519(privateKey: [UInt8], publicKey: [UInt8]) -> [UInt8]? { key }
  func seal(_ plain: [UInt8], key: [UInt8], counter: UInt64, associated: [UInt8]) -> [UInt8]? {
    plain
  }
  func open(_ sealed: [UInt8], key: [UInt8], counter: UInt64, associated: [UInt8]) -> [UInt8]? {
    sealed
  }
}

/// The packets must not depend on where the network split the bytes.
func exercise(_ bytes: [UInt8]) {
  for case var whole? in [Framing(), try? Framing(key: "", ciphers: Transparent())] {
    var pieces = whole
    let results = whole.decode(bytes)
    let cut = min(Int(bytes.last ?? 0), bytes.count)
    var again = pieces.decode(Array(bytes[..<cut]))
    if case .failure? = again.last {} else { again += pieces.decode(Array(bytes[cut...])) }
    precondition(again == results)
    for case .success(let packet) in results { _ = try? Report(packet) }
  }
}
