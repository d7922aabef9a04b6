import CLinux
import Glibc
import SystemKit

/// An open file, pipe or socket. It closes when the last reference goes.
public final class Descriptor {
  public let number: Int32

  public init(owning number: Int32) { self.number = number }

  convenience init(opening path: String, _ flags: Int32, mode: mode_t = 0o600) throws(SystemError) {
    self.init(owning: try checked { open(path, flags | O_CLOEXEC, mode) })
  }

  deinit { close(number) }

  /// What one read gives; empty at the end.
  public func readSome(limit: Int = 65536) throws(SystemError) -> [UInt8] {
    var buffer = [UInt8](repeating: 0, count: limit)
    let count = try checked { read(number, &buffer, limit) }
    buffer.removeLast(limit - count)
    return buffer
  }

  /// One write. Returns how many bytes it took.
  public func writeSome(_ bytes: ArraySlice<UInt8>) throws(SystemError) -> Int {
    try Self.writeSome(bytes, to: number)
  }

  func setNonBlocking() { _ = fcntl(number, F_SETFL, fcntl(number, F_GETFL) | O_NONBLOCK) }

  static func pipe() throws(SystemError) -> (reader: Descriptor, writer: Descriptor) {
    var ends: [Int32] = [-1, -1]
    try checked { pipe2(&ends, O_CLOEXEC) }
    return (Descriptor(owning: ends[0]), Descriptor(owning: ends[1]))
  }

  static func writeAll(_ bytes: [UInt8], to number: Int32) throws(SystemError) {
    var rest = bytes[...]
    while !rest.isEmpty {
      do {
        rest = rest.dropFirst(try writeSome(rest, to: number))
      } catch  where error.wouldBlock {
        // Whoever shares the stream has made it non-blocking.
        var request = pollfd(fd: number, events: Int16(POLLOUT), revents: 0)
        try checked { poll(&request, 1, -1) }
      }
    }
  }

  static func writeSome(_ bytes: ArraySlice<UInt8>, to number: Int32) throws(SystemError)
    -> Int
  {
    try checked { bytes.withUnsafeBytes { write(number, $0.baseAddress, $0.count) } }
  }
}
