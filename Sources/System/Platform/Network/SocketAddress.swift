import Glibc
import SystemKit

/// Where a stream socket connects or listens, in the kernel's form.
struct SocketAddress {
  private var bytes: [UInt8]
  private let family: Int32
  /// Kept open while the address leads through it.
  private var folder: Descriptor?

  init(_ address: Address, port: Int) throws(SystemError) {
    var hints = addrinfo()
    hints.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV
    var list: UnsafeMutablePointer<addrinfo>?
    guard UInt16(exactly: port) != nil, getaddrinfo(address.text, String(port), &hints, &list) == 0,
      let entry = list?.pointee
    else { throw SystemError(EINVAL) }
    defer { freeaddrinfo(list) }
    bytes = Array(UnsafeRawBufferPointer(start: entry.ai_addr, count: Int(entry.ai_addrlen)))
    family = entry.ai_family
  }

  init(path: String) throws(SystemError) {
    family = AF_UNIX
    let head = withUnsafeBytes(of: sa_family_t(AF_UNIX), Array.init)
    bytes = head + path.utf8 + [0]
    if bytes.count > MemoryLayout<sockaddr_un>.size {
      // An address holds 107 bytes, and a home folder's path may be longer.
      let opened = try Descriptor(opening: Path.folder(of: path), O_RDONLY | O_DIRECTORY)
      folder = opened
      bytes = head + "/proc/self/fd/\(opened.number)/\(Path.name(of: path))".utf8 + [0]
    }
    guard bytes.count <= MemoryLayout<sockaddr_un>.size else { throw SystemError(ENAMETOOLONG) }
  }

  /// A socket that has started to connect. It turns writable when the outcome is known.
  func connect() throws(SystemError) -> Descriptor {
    let socket = try makeSocket()
    guard call(Glibc.connect, on: socket) == 0 || errno == EINPROGRESS else {
      throw SystemError(errno)
    }
    return socket
  }

  func bind() throws(SystemError) -> Descriptor {
    let socket = try makeSocket()
    var yes: Int32 = 1
    setsockopt(socket.number, SOL_SOCKET, SO_REUSEADDR, &yes, 4)
    try checked { call(Glibc.bind, on: socket) }
    return socket
  }

  private func makeSocket() throws(SystemError) -> Descriptor {
    let kind = Int32(SOCK_STREAM.rawValue | SOCK_NONBLOCK.rawValue | SOCK_CLOEXEC.rawValue)
    return Descriptor(owning: try checked { socket(family, kind, 0) })
  }

  private func call(
    _ function: (Int32, UnsafePointer<sockaddr>?, socklen_t) -> Int32, on socket: Descriptor
  ) -> Int32 {
    defer { withExtendedLifetime(folder) {} }
    return bytes.withUnsafeBytes {
      function(
        socket.number, $0.baseAddress?.assumingMemoryBound(to: sockaddr.self), socklen_t($0.count))
    }
  }
}
