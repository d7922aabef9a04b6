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
  public var wouldBlock: Bool { code == 11 }
  /// Whether processes, memory or descriptors have run out for now.
  public var isShortage: Bool { [11, 12, 23, 24].contains(code) }
}
