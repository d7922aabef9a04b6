import SystemKit

/// The initiator's side of `Noise_NNpsk0_25519_ChaChaPoly_SHA256`, as revision 34 of the Noise
/// specification defines it. A step returns nil if a primitive fails, or a message is forged.
package struct NoiseHandshake {
  private static let name = "Noise_NNpsk0_25519_ChaChaPoly_SHA256"
  private static let keySize = 32

  private let ciphers: any Ciphers
  private let privateKey: [UInt8]
  private var chainingKey: [UInt8]
  private var hash: [UInt8]
  private var key: [UInt8] = []
  /// What to send first: `psk, e`.
  package private(set) var firstMessage: [UInt8] = []

  package init?(
    presharedKey: [UInt8], prologue: [UInt8], privateKey: [UInt8], payload: [UInt8] = [],
    ciphers: any Ciphers
  ) {
    guard presharedKey.count == Self.keySize, let start = ciphers.sha256(Array(Self.name.utf8)),
      let publicKey = ciphers.x25519PublicKey(of: privateKey)
    else { return nil }
    self.ciphers = ciphers
    self.privateKey = privateKey
    chainingKey = start
    hash = start
    guard mixHash(prologue), let keys = derive(from: presharedKey) else { return nil }
    chainingKey = keys[0]
    guard mixHash(keys[1]), mixHash(publicKey), mixKey(publicKey),
      let sealed = ciphers.seal(payload, key: key, counter: 0, associated: hash), mixHash(sealed)
    else { return nil }
    firstMessage = publicKey + sealed
  }

  /// Reads the answer, `e, ee`, and returns the keys for what follows.
  package mutating func finish(with message: [UInt8]) -> NoiseSession? {
    let theirs = Array(message.prefix(Self.keySize))
    let sealed = Array(message.dropFirst(Self.keySize))
    guard mixHash(theirs), mixKey(theirs),
      let shared = ciphers.x25519(privateKey: privateKey, publicKey: theirs), mixKey(shared),
      ciphers.open(sealed, key: key, counter: 0, associated: hash) != nil,
      let keys = derive(from: [])
    else { return nil }
    return NoiseSession(ciphers: ciphers, sendingKey: keys[0], receivingKey: keys[1])
  }

  private mutating func mixHash(_ data: [UInt8]) -> Bool {
    guard let next = ciphers.sha256(hash + data) else { return false }
    hash = next
    return true
  }

  private mutating func mixKey(_ material: [UInt8]) -> Bool {
    guard let keys = derive(from: material) else { return false }
    chainingKey = keys[0]
    key = keys[1]
    return true
  }

  /// The first two outputs of the specification's HKDF. No step here uses a third.
  private func derive(from material: [UInt8]) -> [[UInt8]]? {
    guard let secret = ciphers.hmacSHA256(key: chainingKey, message: material),
      let first = ciphers.hmacSHA256(key: secret, message: [1]),
      let second = ciphers.hmacSHA256(key: secret, message: first + [2])
    else { return nil }
    return [first, second]
  }
}

/// The two directions of a connection after its handshake.
package struct NoiseSession {
  fileprivate let ciphers: any Ciphers
  fileprivate let sendingKey: [UInt8]
  fileprivate let receivingKey: [UInt8]
  fileprivate var sent: UInt64 = 0
  fileprivate var received: UInt64 = 0

  package mutating func seal(_ plain: [UInt8]) -> [UInt8]? {
    defer { sent += 1 }
    return ciphers.seal(plain, key: sendingKey, counter: sent, associated: [])
  }

  package mutating func open(_ sealed: [UInt8]) -> [UInt8]? {
    defer { received += 1 }
    return ciphers.open(sealed, key: receivingKey, counter: received, associated: [])
  }
}
