import Foundation

/// A blocking TCP socket on 127.0.0.1. It closes when the last reference goes.
final class Socket: Sendable {
  let number: Int32

  private init(owning number: Int32) throws {
    guard number >= 0 else { throw RigError.system("socket") }
    self.number = number
    set(Int32(IPPROTO_TCP), TCP_NODELAY, Int32(1))
  }

  private convenience init() throws {
    try self.init(owning: socket(AF_INET, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0))
  }

  deinit { close(number) }

  static func connected(to port: Int) throws -> Socket {
    let socket = try Socket()
    guard withAddress(port, { connect(socket.number, $0, $1) }) == 0 else {
      throw RigError.system("connect")
    }
    return socket
  }

  /// Holds a free port until the test ends, so that no other test is given it. Connections to it
  /// are refused until this socket, or a server that sets SO_REUSEADDR, listens.
  static func reserved() throws -> Socket {
    let socket = try Socket()
    socket.set(SOL_SOCKET, SO_REUSEADDR, Int32(1))
    guard withAddress(0, { bind(socket.number, $0, $1) }) == 0 else {
      throw RigError.system("bind")
    }
    try Scene.atEnd { socket.end() }
    return socket
  }

  /// The kernel's view of every connection to a port, those of ended processes too.
  static func connections(toPort port: Int) throws -> [(isPending: Bool, unsentBytes: Int)] {
    let peer = String(format: "0100007F:%04X", port)
    return try Child.run(["cat", "/proc/net/tcp"]).lines.compactMap { line in
      let fields: [Substring] = line.split(separator: " ")
      guard fields[2] == peer else { return nil }
      return (fields[3] == "02", Int(fields[4].prefix(8), radix: 16) ?? 0)
    }
  }

  var port: Int {
    var address = sockaddr_in()
    var length = socklen_t(MemoryLayout<sockaddr_in>.size)
    withUnsafeMutablePointer(to: &address) {
      $0.withMemoryRebound(to: sockaddr.self, capacity: 1) { _ = getsockname(number, $0, &length) }
    }
    return Int(UInt16(bigEndian: address.sin_port))
  }

  func listen(backlog: Int32 = 128) { Glibc.listen(number, backlog) }

  /// Gives each connection a thread that runs `serve`, until this socket is ended.
  func accept(_ serve: @escaping @Sendable (Socket) -> Void) {
    Thread.detachNewThread { [self] in
      while true {
        if let peer = try? Socket(owning: Glibc.accept(number, nil, nil)) {
          Thread.detachNewThread { serve(peer) }
        } else if errno != EINTR, errno != ECONNABORTED {
          return
        }
      }
    }
  }

  /// What one read gives; nil once the connection is over.
  func read() -> [UInt8]? {
    set(Int32(IPPROTO_TCP), TCP_QUICKACK, Int32(1))
    return readSome(from: number)
  }

  /// Returns false if the connection is over.
  @discardableResult
  func write(_ bytes: [UInt8]) -> Bool {
    var rest = bytes[...]
    while !rest.isEmpty {
      let count = rest.withUnsafeBytes {
        send(number, $0.baseAddress, $0.count, Int32(MSG_NOSIGNAL))
      }
      if count < 0, errno != EINTR { return false }
      rest = rest.dropFirst(max(count, 0))
    }
    return true
  }

  /// Ends the connection, and wakes any thread that waits on it.
  func end() { shutdown(number, Int32(SHUT_RDWR)) }

  /// Has the kernel discard all that comes to this one socket, unacknowledged, as dead Wi-Fi does.
  func setLosingPackets(_ isLosing: Bool) {
    guard isLosing else { return set(SOL_SOCKET, SO_DETACH_FILTER, Int32(0)) }
    let acceptNoBytes: (UInt16, UInt8, UInt8, UInt32) = (0x06, 0, 0, 0)
    withUnsafePointer(to: acceptNoBytes) { set(SOL_SOCKET, SO_ATTACH_FILTER, (UInt16(1), $0)) }
  }

  private func set<Value>(_ level: Int32, _ option: Int32, _ value: Value) {
    _ = withUnsafeBytes(of: value) {
      setsockopt(number, level, option, $0.baseAddress, socklen_t($0.count))
    }
  }

  private static func withAddress(
    _ port: Int, _ call: (UnsafePointer<sockaddr>, socklen_t) -> Int32
  ) -> Int32 {
    var address = sockaddr_in()
    address.sin_family = sa_family_t(AF_INET)
    address.sin_port = UInt16(port).bigEndian
    address.sin_addr.s_addr = UInt32(0x7F00_0001).bigEndian
    return withUnsafePointer(to: address) {
      $0.withMemoryRebound(to: sockaddr.self, capacity: 1) {
        call($0, socklen_t(MemoryLayout<sockaddr_in>.size))
      }
    }
  }
}

/// What one read of a descriptor gives; nil at its end.
func readSome(from descriptor: Int32) -> [UInt8]? {
  var buffer = [UInt8](repeating: 0, count: 16384)
  while true {
    let count = read(descriptor, &buffer, buffer.count)
    if count > 0 { return Array(buffer[..<count]) }
    if count == 0 || errno != EINTR { return nil }
  }
}
