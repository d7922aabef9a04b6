import Glibc

#if !os(Linux)
  #error("garagectl runs on Linux only. A port needs to replace the Platform target.")
#endif

/// A failed system call.
public struct SystemError: Error, Equatable, CustomStringConvertible {
  public let code: Int32

  /// The most bytes that a file that was too large may have.
  private var limit: Int?

  public init(_ code: Int32) { self.code = code }

  init(exceeding limit: Int) { (code, self.limit) = (EFBIG, limit) }

  public var description: String {
    if let limit {
      let size = limit.isMultiple(of: 1 << 20) ? "\(limit >> 20) MiB" : "\(limit) bytes"
      return "it is larger than \(size); is this the right file?"
    }
    let text = String(cString: strerror(code))
    return text.prefix(1).lowercased() + text.dropFirst()
  }

  public var isMissingFile: Bool { code == ENOENT }
  public var wouldBlock: Bool { code == EAGAIN }
}

/// Turns a result of -1 into an error, and tries again after a signal.
@discardableResult
func checked<Result: SignedInteger>(_ call: () -> Result) throws(SystemError) -> Result {
  while true {
    let result = call()
    if result != -1 { return result }
    if errno != EINTR { throw SystemError(errno) }
  }
}

extension String {
  /// The text in a C buffer, up to its first NUL.
  init(nulTerminated buffer: [CChar]) {
    self.init(
      decoding: buffer.prefix { $0 != 0 }.map { UInt8(truncatingIfNeeded: $0) }, as: UTF8.self)
  }
}
