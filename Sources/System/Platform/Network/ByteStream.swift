import Glibc
import SystemKit
import TextKit

/// A TCP or Unix socket on the loop.
public final class ByteStream: Stream {
  /// A peer that reads nothing must not fill our memory.
  private static let backlogLimit: Int = 16 << 20

  private let loop: EventLoop
  private var socket: Descriptor?
  private var registration: Cancellable?
  private var unsent: ArraySlice<UInt8> = []
  private var closesWhenSent: Bool = false
  private var ended: ((SystemError?) -> Void)?

  init(_ socket: Descriptor, on loop: EventLoop) {
    self.socket = socket
    self.loop = loop
    var yes: Int32 = 1
    setsockopt(socket.number, Int32(IPPROTO_TCP), TCP_NODELAY, &yes, 4)
  }

  public convenience init(path: String, on loop: EventLoop) throws(SystemError) {
    self.init(try SocketAddress(path: path).connect(), on: loop)
  }

  public var isOpen: Bool { socket != nil }
  public var isLastAnswerStale: Bool { options.isLastAnswerStale }
  private var options: SocketOptions { SocketOptions(socket?.number ?? -1) }

  public func limitDelivery(to timeout: Seconds?) { options.limitDelivery(to: timeout) }

  public func start(
    received: @escaping ([UInt8]) -> Void, ended: @escaping (SystemError?) -> Void
  ) {
    guard let number = socket?.number else { return }
    self.ended = ended
    let interest = { () -> EventLoop.Readiness in
      self.unsent.isEmpty ? .readable : [.readable, .writable]
    }
    registration = loop.watch(number, for: interest) { [self] readiness in
      if readiness.contains(.writable) { flush() }
      guard readiness != .writable, let socket else { return }
      do throws(SystemError) {
        let bytes = try socket.readSome(limit: 16384)
        if bytes.isEmpty { end(nil) } else { received(bytes) }
      } catch {
        if !error.wouldBlock { end(error) }
      }
    }
  }

  /// Writes at once what the socket takes, and the rest when it can.
  public func send(_ bytes: [UInt8]) {
    unsent += bytes
    flush()
    if unsent.count > Self.backlogLimit { end(SystemError(ENOBUFS)) }
  }

  public func close() {
    registration?.cancel()
    socket = nil
    ended = nil
    unsent = []
  }

  public func closeWhenSent() {
    closesWhenSent = true
    flush()
  }

  private func flush() {
    guard let socket else { return close() }
    do throws(SystemError) {
      while !unsent.isEmpty {
        let count = try checked {
          unsent.withUnsafeBytes {
            Glibc.send(socket.number, $0.baseAddress, $0.count, Int32(MSG_NOSIGNAL))
          }
        }
        unsent = count == unsent.count ? [] : unsent.dropFirst(count)
      }
      if closesWhenSent { close() }
    } catch {
      if !error.wouldBlock { end(error) }
    }
  }

  /// Reports from the loop, so that `send` never calls back into its caller.
  private func end(_ error: SystemError?) {
    let ended = ended
    close()
    self.ended = ended
    loop.soon { self.ended.take()?(error) }
  }
}
