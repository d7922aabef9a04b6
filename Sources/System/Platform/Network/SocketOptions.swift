import Glibc
import TextKit

/// Settings of a TCP socket that somebody else owns. On a Unix socket they do nothing.
public struct SocketOptions {
  private let socket: Int32

  public init(_ socket: Int32) { self.socket = socket }

  /// Whether TCP's handshake is over.
  public var isConnected: Bool {
    var address = sockaddr()
    var length = socklen_t(MemoryLayout<sockaddr>.size)
    return getpeername(socket, &address, &length) == 0
  }

  /// Whether the kernel got the last data well before we read it.
  public var isLastAnswerStale: Bool {
    var info = tcp_info()
    var length = socklen_t(MemoryLayout<tcp_info>.size)
    getsockopt(socket, Int32(IPPROTO_TCP), TCP_INFO, &info, &length)
    return info.tcpi_last_data_recv > 250
  }

  /// Acknowledges what comes next at once. A stock Mosquitto holds each small packet back until
  /// the last is acknowledged, which costs 40 ms. The kernel forgets this, so set it often.
  public func acknowledgeAtOnce() { set(Int32(IPPROTO_TCP), TCP_QUICKACK, Int32(1)) }

  /// Sends all that `body` writes in as few segments as it can. A new connection may have only ten
  /// on their way, and an eleventh costs a round trip.
  public func coalescing<Value>(_ body: () -> Value) -> Value {
    set(Int32(IPPROTO_TCP), TCP_CORK, Int32(1))
    defer { set(Int32(IPPROTO_TCP), TCP_CORK, Int32(0)) }
    return body()
  }

  /// See `Stream.limitDelivery`. It holds even if the process is killed.
  public func limitDelivery(to timeout: Seconds?) {
    set(SOL_SOCKET, SO_LINGER, linger(l_onoff: timeout == nil ? 0 : 1, l_linger: 0))
    set(Int32(IPPROTO_TCP), TCP_USER_TIMEOUT, UInt32((timeout ?? 0) * 1000))
  }

  private func set<Value: BitwiseCopyable>(_ level: Int32, _ option: Int32, _ value: Value) {
    _ = withUnsafeBytes(of: value) {
      setsockopt(socket, level, option, $0.baseAddress, socklen_t($0.count))
    }
  }
}
