import TextKit

/// A plain-text mail. Whatever its subject and body hold, they stay text.
package struct MailMessage: Equatable, Sendable {
  package enum Importance: String, Sendable {
    case low, high
  }

  package var recipient: MailAddress
  package var subject: String
  package var body: String
  package var importance: Importance?

  package init(to recipient: MailAddress, subject: String, body: String) {
    self.recipient = recipient
    self.subject = subject
    self.body = body
  }

  /// The message as sendmail takes it. Sendmail adds the sender and the date.
  package var text: String {
    let headers =
      [
        "To: \(recipient.text)",
        "Subject: \(Self.headerValue(subject.clipped(to: 200).escaped))",
        "Auto-Submitted: auto-generated",
        "MIME-Version: 1.0",
        "Content-Type: text/plain; charset=utf-8",
        "Content-Transfer-Encoding: quoted-printable",
      ] + (importance.map { ["Importance: \($0.rawValue)"] } ?? [])
    var lines = body.utf8.split(separator: UInt8(ascii: "\n"), omittingEmptySubsequences: false)
    if lines.last?.isEmpty == true { lines.removeLast() }
    return (headers + [""] + lines.map { Self.quotedPrintable(Array($0)) } + [""])
      .joined(separator: "\n")
  }

  /// Short ASCII as it is, and anything else as RFC 2047's encoded words.
  private static func headerValue(_ text: String) -> String {
    if text.utf8.count <= 68, text.utf8.allSatisfy({ $0 < 0x7F && $0 != UInt8(ascii: "?") }) {
      return text
    }
    let pieces = text.unicodeScalars.map { scalar in
      let isPlain = scalar.isASCII && (scalar.properties.isAlphabetic || "0"..."9" ~= scalar)
      return isPlain ? String(scalar) : scalar == " " ? "_" : scalar.utf8.map(escape).joined()
    }
    return fill(pieces, width: 54).map { "=?utf-8?Q?\($0)?=" }.joined(separator: "\n ")
  }

  private static func quotedPrintable(_ line: [UInt8]) -> String {
    let pieces = line.enumerated().map { index, byte in
      // Mail servers drop a final space, and some end the message at a lone dot.
      let isFragile = index == line.count - 1 && [" ", "."].contains(Unicode.Scalar(byte))
      let isPlain = 0x20..<0x7F ~= byte && byte != UInt8(ascii: "=") && !isFragile
      return isPlain ? String(Unicode.Scalar(byte)) : escape(byte)
    }
    return fill(pieces, width: 75).joined(separator: "=\n")
  }

  private static func escape(_ byte: UInt8) -> String {
    "=" + byte.padded(to: 2, radix: 16).uppercased()
  }

  private static func fill(_ pieces: [String], width: Int) -> [String] {
    var lines = [""]
    for piece in pieces {
      if lines[lines.count - 1].utf8.count + piece.utf8.count > width { lines.append("") }
      lines[lines.count - 1] += piece
    }
    return lines
  }
}
