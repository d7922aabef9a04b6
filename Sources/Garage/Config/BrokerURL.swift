import TextKit

/// `mqtt[s]://HOST[:PORT]`, `ws[s]://HOST[:PORT][/PATH]` or `unix://PATH`.
package struct BrokerURL: Equatable, Sendable, CustomStringConvertible {
  package enum Scheme: String, CaseIterable, Sendable {
    case mqtt, mqtts, ws, wss, unix

    package var usesTLS: Bool { self == .mqtts || self == .wss }

    fileprivate var usualPort: Int {
      switch self {
      case .mqtt: 1883
      case .mqtts: 8883
      case .ws: 80
      case .wss: 443
      case .unix: 0
      }
    }
  }

  /// What is wrong, in words that follow "the URL". It omits the URL, which may hold a password.
  package struct Fault: Error, Equatable {
    package let message: String
  }

  package let scheme: Scheme
  /// A name, an address without brackets, or a socket's path.
  package let host: String
  /// 0 for a Unix socket.
  package let port: Int
  /// Nil unless the scheme is `ws` or `wss`.
  package private(set) var webSocketPath: String?

  package init(_ text: String) throws(Fault) {
    let text = text.trimmed()
    let name = text.prefix { $0 != ":" }
    guard let scheme = Scheme(rawValue: name.lowercased()),
      let rest = text.dropFirst(name.count).after(prefix: "://")
    else { throw Fault(message: "must start with mqtt://, mqtts://, ws://, wss:// or unix://") }
    self.scheme = scheme
    guard scheme != .unix else {
      guard rest.hasPrefix("/"), rest.utf8.count <= 107, !rest.utf8.contains(0) else {
        throw Fault(
          message: "needs a socket's full path of at most 107 bytes, as in unix:///run/mqtt")
      }
      (host, port) = (rest, 0)
      return
    }
    guard !rest.contains("@") else {
      throw Fault(message: "must not hold a login; put that into account")
    }
    var authority = rest.hasSuffix("/") ? rest.dropLast() : rest[...]
    if scheme == .ws || scheme == .wss {
      authority = rest.prefix { !"/?#".contains($0) }
      webSocketPath = try Self.path(rest[authority.endIndex...])
    }
    let address = try Self.hostAndPort(in: authority)
    host = address.host
    port = address.port ?? scheme.usualPort
  }

  /// Also takes a bare `HOST[:PORT]`. A login then leaves this machine only by TLS.
  package init(_ text: String, hasLogin: Bool) throws(Fault) {
    let text = text.trimmed()
    try self.init(Self.isBare(text) ? "mqtt://" + text : text)
    if Self.isBare(text), port == 8883 || (hasLogin && !HostAndPort.isLoopback(host)) {
      try self.init("mqtts://" + text)
    }
  }

  package static func isBare(_ text: String) -> Bool { !text.contains("/") }

  /// Whom a login belongs to. A host's usual ports are one broker, and any other port is another.
  package var loginHost: String {
    Scheme.allCases.contains { $0.usualPort == port } ? host : HostAndPort.text(host, port)
  }

  /// The host and port, or the socket's path.
  package var address: String {
    scheme == .unix ? host.escaped : HostAndPort.text(host, port)
  }

  package var description: String { "\(scheme.rawValue)://\(address)\(webSocketPath ?? "")" }

  private static func path(_ text: Substring) throws(Fault) -> String {
    // A query often holds a token, and the URL is shown in messages and the log.
    guard !text.utf8.contains(where: { "?#".utf8.contains($0) }) else {
      throw Fault(message: "must end after its path, with no ? or #; put a login into account")
    }
    guard text.utf8.count <= 512, text.utf8.allSatisfy({ (0x21...0x7E).contains($0) }) else {
      throw Fault(message: "needs a path of at most 512 ASCII characters; write a space as %20")
    }
    return text.isEmpty ? "/mqtt" : String(text)
  }

  private static func hostAndPort(in text: Substring) throws(Fault) -> HostAndPort {
    guard !text.contains(where: { "/?#".contains($0) }) else {
      throw Fault(message: "must end after the host and port; topics belong to devices")
    }
    do {
      return try HostAndPort(text)
    } catch .badHost {
      throw Fault(message: "needs a host name or address; an IPv6 address goes in [ ]")
    } catch {
      throw Fault(message: "has a bad port; use a number from 1 to 65535")
    }
  }
}
