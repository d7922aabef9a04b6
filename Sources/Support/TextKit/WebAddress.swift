/// An `http://` or `https://` URL, read only as far as to tell where it leads.
public struct WebAddress: Hashable, Sendable {
  public let text: String
  public let isSecure: Bool
  /// In lower case, without a port or brackets. Unlike `text`, it holds no secret.
  public let host: String

  public init?(_ text: String) {
    guard !text.unicodeScalars.contains(where: { $0.isControl || $0 == " " || $0 == "\\" })
    else { return nil }
    let lowered = text.lowercased()
    isSecure = lowered.hasPrefix("https://")
    guard let rest = lowered.after(prefix: isSecure ? "https://" : "http://") else { return nil }
    let authority = rest.prefix { !"/?#".contains($0) }
    let place = authority.split(separator: "@", omittingEmptySubsequences: false).last ?? ""
    guard let address = try? HostAndPort(anyHost: String(place)) else { return nil }
    host = address.host
    self.text = text
  }

  /// Whether a request stays on this machine.
  public var isLoopback: Bool { HostAndPort.isLoopback(host) }
}
