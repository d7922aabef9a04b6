import Glibc
import SystemKit

#if !os(Linux)
  #error("garagectl runs on Linux only. A port needs to replace the Platform target.")
#endif

extension SystemError {
  public init(_ code: Int32) {
    let text = String(cString: strerror(code))
    self.init(code: code, text.prefix(1).lowercased() + text.dropFirst())
  }

  /// For a file of more than `limit` bytes.
  init(exceeding limit: Int) {
    let size = limit.isMultiple(of: 1 << 20) ? "\(limit >> 20) MiB" : "\(limit) bytes"
    self.init(code: EFBIG, "it is larger than \(size); is this the right file?")
  }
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
