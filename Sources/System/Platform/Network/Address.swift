import Glibc
import SystemKit

/// A numeric IP address.
public struct Address: Equatable, Sendable {
  public let text: String
  public let isVersion6: Bool

  /// Nil unless `text` is already an address.
  public init?(numeric text: String) {
    var storage = in6_addr()
    isVersion6 = inet_pton(AF_INET6, text, &storage) == 1
    guard isVersion6 || inet_pton(AF_INET, text, &storage) == 1 else { return nil }
    self.text = text
  }

  private init(text: String, isVersion6: Bool) {
    self.text = text
    self.isVersion6 = isVersion6
  }

  /// Finds a host's addresses without holding up the loop. `done` never runs before this returns.
  public static func lookUp(
    _ host: String, on loop: EventLoop, done: @escaping (Result<[Address], SystemError>) -> Void
  ) -> Cancellable {
    if let address = Address(numeric: host) { return loop.after(0) { done(.success([address])) } }
    do {
      return try loop.offload({ resolve(host) }, done: done)
    } catch {
      return loop.after(0) { done(.failure(error)) }
    }
  }

  private static func resolve(_ host: String) -> Result<[Address], SystemError> {
    var hints = addrinfo()
    hints.ai_socktype = Int32(SOCK_STREAM.rawValue)
    var list: UnsafeMutablePointer<addrinfo>?
    let code = getaddrinfo(host, nil, &hints, &list)
    guard code == 0, let list else {
      return .failure(SystemError(code: code, String(cString: gai_strerror(code)).lowercased()))
    }
    defer { freeaddrinfo(list) }
    var addresses: [Address] = []
    for entry in sequence(first: list.pointee, next: { $0.ai_next?.pointee }) {
      var buffer = [CChar](repeating: 0, count: 128)
      guard getnameinfo(entry.ai_addr, entry.ai_addrlen, &buffer, 128, nil, 0, NI_NUMERICHOST) == 0
      else { continue }
      let address = Address(
        text: String(nulTerminated: buffer), isVersion6: entry.ai_family == AF_INET6)
      if !addresses.contains(address) { addresses.append(address) }
    }
    return .success(addresses)
  }
}
