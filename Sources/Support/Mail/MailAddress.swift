import TextKit

/// One recipient, safe to put in a header and on sendmail's command line.
package struct MailAddress: Equatable, Sendable {
  /// How to write an address, for error messages.
  package static let advice: String = "write one address, such as you@example.org, or a local user"

  package let text: String

  /// Reads `user`, `user@host` or `Some Name <user@host>`.
  package init?(_ written: String) {
    guard !written.unicodeScalars.contains(where: \.isControl) else { return nil }
    var address = written.trimmed()
    if address.hasSuffix(">"), let start = address.firstIndex(of: "<") {
      address = String(address[start...].dropFirst().dropLast())
    }
    let parts = address.unicodeScalars.split(separator: "@", omittingEmptySubsequences: false)
    // To sendmail, a leading dash is a flag, a slash a file and a bar a program.
    guard parts.count <= 2, address.utf8.count <= 254, address.utf8.first != UInt8(ascii: "-"),
      parts.allSatisfy({ !$0.isEmpty && $0.allSatisfy(Self.isAllowed) })
    else { return nil }
    text = address
  }

  private static func isAllowed(_ scalar: Unicode.Scalar) -> Bool {
    scalar.properties.isAlphabetic || "0123456789.-_+='#&~".unicodeScalars.contains(scalar)
  }
}
