/// Everything outside the program that the runtime touches. `Platform` has the real one, and tests
/// hand in a simulated one.
public struct System {
  public let scheduler: any Scheduler
  public let files: any FileSystem
  public let processes: any Processes
  public let network: any Network
  public let crypto: any Crypto

  public init(
    scheduler: any Scheduler, files: any FileSystem, processes: any Processes, network: any Network,
    crypto: any Crypto
  ) {
    self.scheduler = scheduler
    self.files = files
    self.processes = processes
    self.network = network
    self.crypto = crypto
  }
}

/// Random numbers and digests.
public protocol Crypto {
  func randomNumber() -> UInt64
  /// Nil if the machine forbids SHA-1.
  func hmacSHA1(key: [UInt8], message: [UInt8]) -> [UInt8]?
  var ciphers: any Ciphers { get }
}

/// The primitives of an encrypted link. Each returns nil if it fails, or the machine forbids it.
public protocol Ciphers {
  /// 32 random bytes.
  func randomKey() -> [UInt8]?
  func decodeBase64(_ text: String) -> [UInt8]?
  func sha256(_ message: [UInt8]) -> [UInt8]?
  func hmacSHA256(key: [UInt8], message: [UInt8]) -> [UInt8]?
  func x25519PublicKey(of privateKey: [UInt8]) -> [UInt8]?
  func x25519(privateKey: [UInt8], publicKey: [UInt8]) -> [UInt8]?
  /// ChaCha20-Poly1305. The nonce is four zeros and `counter`, little-endian. The tag comes last.
  func seal(_ plain: [UInt8], key: [UInt8], counter: UInt64, associated: [UInt8]) -> [UInt8]?
  func open(_ sealed: [UInt8], key: [UInt8], counter: UInt64, associated: [UInt8]) -> [UInt8]?
}

/// A failed system call.
public struct SystemError: Error, Equatable, CustomStringConvertible {
  /// Linux's `errno`.
  public let code: Int32
  public let description: String

  public init(code: Int32, _ description: String) {
    self.code = code
    self.description = description
  }

  public var isMissingFile: Bool { code == 2 }
  /// Whether a folder is missing, forbidden, read-only or no folder, as a system account's home is.
  public var isUnusableFolder: Bool { [1, 2, 13, 20, 30].contains(code) }
  public var wouldBlock: Bool { code == 11 }
  /// Whether processes, memory or descriptors have run out for now.
  public var isShortage: Bool { [11, 12, 23, 24].contains(code) }
}
