import Glibc
import SystemKit
import TextKit

/// Takes over a standard stream, so that a reader who stalls cannot hold up the loop. Past `limit`
/// bytes it drops lines until the reader has caught up, and then says how many.
public final class OutputQueue {
  public static let limit: Int = 1 << 20

  /// Gets the number of lines that were dropped.
  public var caughtUp: (Int) -> Void = { _ in }
  private let stream: Console
  private let loop: EventLoop
  /// A terminal may take less than it promises, so it is opened afresh as one that never blocks.
  private let terminal: Descriptor?
  private var waiting: ArraySlice<UInt8> = []
  private var dropped = 0
  @AutoCancel private var watch: Cancellable?

  public init(_ stream: Console, on loop: EventLoop) {
    self.stream = stream
    self.loop = loop
    terminal = stream.isTerminal ? stream.reopened() : nil
    Console.queues[stream] = self
  }

  private var number: Int32 { terminal?.number ?? stream.rawValue }

  func write(_ bytes: [UInt8]) {
    guard dropped == 0, waiting.isEmpty || waiting.count + bytes.count <= Self.limit else {
      dropped += Self.lines(in: bytes[...])
      return
    }
    waiting += bytes
    if watch == nil { flush() }
  }

  /// Gives the stream back, and waits for its reader for at most `timeout`.
  public func close(timeout: Seconds = .infinity) {
    let end = Clock.uptime + timeout
    while !waiting.isEmpty, Clock.uptime < end {
      _ = isReady(within: min(end - Clock.uptime, 1))
      flush()
    }
    let lost = dropped + Self.lines(in: waiting)
    (watch, waiting, dropped) = (nil, [], 0)
    if lost > 0, stream == .output {
      Console.errors.line("garagectl: warning: \(Self.complaint(lost))")
    }
    Console.queues[stream] = nil
  }

  public static func complaint(_ count: Int) -> String {
    "dropped \(count.counting("line")) of output, as nothing was reading it"
  }

  private func flush() {
    while !waiting.isEmpty, isReady(within: 0) {
      // A pipe that is ready takes this much without blocking. Whole lines keep two streams apart.
      var piece = waiting.prefix(Int(PIPE_BUF))
      if let end = piece.lastIndex(of: UInt8(ascii: "\n")) { piece = piece[...end] }
      do {
        waiting.removeFirst(try Descriptor.writeSome(piece, to: number))
      } catch {
        if error.wouldBlock { break }
        waiting = []
        stream.noteFailure(error)
      }
    }
    guard waiting.isEmpty else {
      // A slice keeps what was written, too.
      if waiting.startIndex > Self.limit { waiting = ArraySlice(Array(waiting)) }
      guard watch == nil else { return }
      watch = loop.watch(number, for: { .writable }, { [unowned self] _ in flush() })
      return
    }
    (watch, waiting) = (nil, [])
    let count = dropped
    dropped = 0
    if count > 0 { caughtUp(count) }
  }

  private func isReady(within time: Seconds) -> Bool {
    var request = pollfd(fd: number, events: Int16(POLLOUT), revents: 0)
    return poll(&request, 1, Int32(max(0, time * 1000).rounded(.up))) > 0
  }

  private static func lines(in bytes: ArraySlice<UInt8>) -> Int {
    bytes.count { $0 == UInt8(ascii: "\n") }
  }
}
