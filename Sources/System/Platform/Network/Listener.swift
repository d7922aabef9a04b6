import Glibc
import SystemKit

/// Accepts connections from this machine only, until it is closed.
public final class Listener {
  /// The TCP port, or 0 for a Unix socket.
  public let port: Int
  private let registration: Cancellable

  /// Listens on 127.0.0.1. Port 0 takes any that is free.
  public convenience init(
    loopbackPort port: Int, on loop: EventLoop, accepted: @escaping (ByteStream) -> Void
  ) throws(SystemError) {
    guard let loopback = Address(numeric: "127.0.0.1") else { throw SystemError(EINVAL) }
    try self.init(SocketAddress(loopback, port: port).bind(), on: loop, accepted: accepted)
  }

  /// Listens on a Unix socket that only the user can open. It replaces what a killed process left
  /// at `path`, so the caller must hold a lock. The caller also removes the file.
  public convenience init(
    path: String, on loop: EventLoop, accepted: @escaping (ByteStream) -> Void
  ) throws(SystemError) {
    unlink(path)
    let socket = try SocketAddress(path: path).bind()
    // Nobody can connect before `listen`.
    try checked { chmod(path, 0o600) }
    File.giveToFolderOwner(path)
    try self.init(socket, on: loop, accepted: accepted)
  }

  private init(_ socket: Descriptor, on loop: EventLoop, accepted: @escaping (ByteStream) -> Void)
    throws(SystemError)
  {
    try checked { listen(socket.number, 128) }
    var name = sockaddr()
    var length = socklen_t(MemoryLayout<sockaddr>.size)
    getsockname(socket.number, &name, &length)
    let internetName = unsafeBitCast(name, to: sockaddr_in.self)
    port = name.sa_family == AF_INET ? Int(UInt16(bigEndian: internetName.sin_port)) : 0
    var pause: Cancellable?
    let interest = { () -> EventLoop.Readiness in pause?.isActive == true ? [] : .readable }
    registration = loop.watch(socket.number, for: interest) { _ in
      guard let number = try? checked({ accept(socket.number, nil, nil) }) else {
        // With no descriptor to spare, the same caller would wake us again at once.
        pause = loop.after(0.25) {}
        return
      }
      _ = fcntl(number, F_SETFD, FD_CLOEXEC)
      let peer = Descriptor(owning: number)
      peer.setNonBlocking()
      accepted(ByteStream(peer, on: loop))
    }
  }

  public func close() { registration.cancel() }
}
