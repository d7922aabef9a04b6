import Glibc
import SystemKit

/// The three standard streams.
public enum Console: Int32, Sendable {
  case input, output, errors

  /// Why standard output could not be written.
  public enum Loss: Equatable, Sendable {
    /// Its reader has had enough, as `head` does.
    case readerLeft
    case failed(SystemError)
  }

  /// The first loss of standard output.
  nonisolated(unsafe) public private(set) static var loss: Loss?
  /// Runs at that first loss.
  nonisolated(unsafe) public static var onLoss: (Loss) -> Void = { _ in }
  /// Whether anything has been given to standard output.
  nonisolated(unsafe) public private(set) static var hasOutput: Bool = false
  nonisolated(unsafe) static var queues: [Console: OutputQueue] = [:]

  public var isTerminal: Bool { isatty(rawValue) == 1 }

  /// 80 by 24 for what is no terminal.
  public var size: (columns: Int, rows: Int) {
    var size = winsize()
    guard ioctl(rawValue, UInt(TIOCGWINSZ), &size) == 0, size.ws_col > 0, size.ws_row > 0 else {
      return (80, 24)
    }
    return (min(Int(size.ws_col), 1000), min(Int(size.ws_row), 500))
  }

  /// Writes at once, unless an `OutputQueue` has the stream.
  public func write(_ bytes: some Sequence<UInt8>) {
    if self == .output { Self.hasOutput = true }
    if let queue = Self.queues[self] { return queue.write(Array(bytes)) }
    do { try Descriptor.writeAll(Array(bytes), to: rawValue) } catch { noteFailure(error) }
  }

  public func line(_ text: String) { write((text + "\n").utf8) }

  /// Makes the streams safe to use: a broken pipe or a file size limit becomes an error, and a
  /// stream that the caller closed cannot be taken over by a broker's socket.
  public static func prepare() {
    signal(SIGPIPE, SIG_IGN)
    signal(SIGXFSZ, SIG_IGN)
    for stream in Int32(0)...2 where fcntl(stream, F_GETFD) == -1 {
      _ = open("/dev/null", O_RDWR)
    }
  }

  /// The stream's terminal, opened so that a write never blocks. Our own flags are the shell's too,
  /// and cannot be changed. After `su` the first way is denied.
  func reopened() -> Descriptor? {
    ["/proc/self/fd/\(rawValue)", "/dev/tty"].lazy.compactMap {
      try? Descriptor(opening: $0, O_WRONLY | O_NONBLOCK | O_NOCTTY)
    }.first
  }

  func noteFailure(_ error: SystemError) {
    guard self == .output, Self.loss == nil else { return }
    let loss: Loss = [EPIPE, ECONNRESET].contains(error.code) ? .readerLeft : .failed(error)
    Self.loss = loss
    Self.onLoss(loss)
  }
}
