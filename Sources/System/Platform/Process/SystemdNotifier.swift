import Glibc
import TextKit

/// The line to systemd, for a program that it started with `Type=notify`.
public final class SystemdNotifier {
  private let socket: Descriptor
  private let address: [UInt8]

  /// Nil if nobody listens. From now on, the loop itself feeds the watchdog.
  public init?(on loop: EventLoop) {
    guard let name = ThisProcess.variable("NOTIFY_SOCKET"), name.first == "/" || name.first == "@"
    else { return nil }
    let path = name.first == "@" ? [0] + name.utf8.dropFirst() : Array(name.utf8)
    address = withUnsafeBytes(of: sa_family_t(AF_UNIX), Array.init) + path
    let kind = Int32(SOCK_DGRAM.rawValue | SOCK_NONBLOCK.rawValue | SOCK_CLOEXEC.rawValue)
    guard let number = try? checked({ Glibc.socket(AF_UNIX, kind, 0) }) else { return nil }
    socket = Descriptor(owning: number)

    let isOurs = ThisProcess.variable("WATCHDOG_PID").map { Int32($0) == ThisProcess.id } ?? true
    if isOurs, let limit = ThisProcess.variable("WATCHDOG_USEC").flatMap({ UInt64($0) }), limit > 0
    {
      loop.every(max(0.01, Seconds(limit) / 2e6)) { self.send("WATCHDOG=1") }
    }
  }

  public func ready() { send("READY=1") }

  public func stopping() { send("STOPPING=1") }

  /// The line that `systemctl status` shows.
  public func status(_ text: String) { send("STATUS=" + text.clipped(to: 300).escaped) }

  private func send(_ text: String) {
    _ = address.withUnsafeBytes {
      sendto(
        socket.number, text, text.utf8.count, Int32(MSG_NOSIGNAL),
        $0.baseAddress?.assumingMemoryBound(to: sockaddr.self), socklen_t($0.count))
    }
  }
}
