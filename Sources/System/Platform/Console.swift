import Glibc

/// The three standard streams.
public enum Console: Int32, Sendable {
  case input, output, errors

  public var isTerminal: Bool { isatty(rawValue) == 1 }

  /// Writes at once. Returns false when the reader is gone.
  @discardableResult
  public func write(_ bytes: some Sequence<UInt8>) -> Bool {
    (try? Descriptor.writeAll(Array(bytes), to: rawValue)) != nil
  }

  /// Writes one line at once. Returns false when the reader is gone.
  @discardableResult
  public func line(_ text: String) -> Bool { write((text + "\n").utf8) }

  /// Makes the streams safe to use: a broken pipe becomes an error, and a stream that the caller
  /// closed cannot be taken over by a broker's socket.
  public static func prepare() {
    signal(SIGPIPE, SIG_IGN)
    for stream in Int32(0)...2 where fcntl(stream, F_GETFD) == -1 {
      _ = open("/dev/null", O_RDWR)
    }
  }
}
