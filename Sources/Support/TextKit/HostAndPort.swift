/// `HOST`, `HOST:PORT`, `[IPV6]` or `[IPV6]:PORT`.
public struct HostAndPort: Equatable, Sendable {
  /// Which part is wrong. The caller words the message.
  public enum Fault: Error, Sendable {
    case badHost, badPort
  }

  /// In lower case, without brackets.
  public let host: String
  /// From 1 to 65535, or nil if the text has none.
  public let port: Int?

  /// `HOST:PORT`, with brackets around an IPv6 address.
  public static func text(_ host: String, _ port: Int) -> String {
    "\(host.contains(":") ? "[\(host)]" : host):\(port)"
  }

  /// Whether `host` is this machine, by its name or address alone.
  public static func isLoopback(_ host: String) -> Bool {
    let parts = host.split(separator: ".", omittingEmptySubsequences: false)
    return host == "localhost" || host == "::1"
      || (parts.count == 4 && parts[0] == "127" && parts.allSatisfy { UInt8($0) != nil })
  }

  /// With `allowsBareIPv6`, text such as `fe80::1` is an address without a port.
  public init(_ text: some StringProtocol, allowsBareIPv6: Bool = false) throws(Fault) {
    let isBare = allowsBareIPv6 && text.count { $0 == ":" } > 1 && !text.hasPrefix("[")
    let text = isBare ? "[\(text)]" : String(text)
    let bracket = text.hasPrefix("[") ? text.firstIndex(of: "]") : nil
    let marks = bracket == nil ? "-._" : ":.%"
    try self.init(text, closingBracket: bracket) { host in
      host.count <= 253
        && host.allSatisfy { $0.isASCII && ($0.isLetter || $0.isNumber || marks.contains($0)) }
    }
  }

  /// Takes any characters as a host, for URLs that curl will check: it knows international names.
  init(anyHost text: String) throws(Fault) {
    let bracket = text.hasPrefix("[") ? text.lastIndex(of: "]") : nil
    let endsHost = bracket.map { [nil, ":"].contains(text[$0...].dropFirst().first) } ?? false
    try self.init(text, closingBracket: endsHost ? bracket : nil) { _ in true }
  }

  private init(_ text: String, closingBracket: String.Index?, isValid: (Substring) -> Bool)
    throws(Fault)
  {
    let name = closingBracket.map { text[..<$0].dropFirst() } ?? text.prefix { $0 != ":" }
    let rest = text[name.endIndex...].dropFirst(closingBracket == nil ? 0 : 1)
    guard !name.isEmpty, isValid(name), closingBracket != nil || !rest.dropFirst().contains(":")
    else { throw .badHost }
    host = name.lowercased()
    port = rest.after(prefix: ":").flatMap { $0.allSatisfy(\.isNumber) ? Int($0) : nil }
    guard rest.isEmpty || (1...65535).contains(port ?? 0) else { throw .badPort }
  }
}
