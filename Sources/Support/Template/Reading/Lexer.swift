import TextKit

enum Token: Equatable {
  /// What stands between tags.
  case text(String)
  /// A name or a piece of punctuation, the tags' own brackets included.
  case word(String)
  case string(String)
  case number(String)
}

/// Cuts a template into tokens.
struct Lexer {
  private static let escapes: [Unicode.Scalar: Unicode.Scalar] = [
    "n": "\n", "r": "\r", "t": "\t", "\\": "\\", "'": "'", "\"": "\"",
  ]

  private var rest: Substring.UnicodeScalarView
  private var tokens: [Token] = []

  static func tokens(in text: String) throws(TemplateError) -> [Token] {
    var lexer = Lexer(rest: Substring(text).unicodeScalars)
    while !lexer.rest.isEmpty {
      lexer.readText()
      if lexer.skip("{{") { try lexer.readTag(opening: "{{", closing: "}}") }
      if lexer.skip("{%") { try lexer.readTag(opening: "{%", closing: "%}") }
      if lexer.skip("{#") { try lexer.skipComment() }
    }
    return lexer.tokens
  }

  private mutating func readText() {
    var text = String.UnicodeScalarView()
    while !isAt("{{"), !isAt("{%"), !isAt("{#"), let scalar = rest.popFirst() {
      text.append(scalar)
    }
    // `{{-` and `-}}` strip the white space outside the tag.
    if rest.dropFirst(2).first == "-" {
      while text.last?.properties.isWhitespace == true { text.removeLast() }
    }
    if !text.isEmpty { tokens.append(.text(String(text))) }
  }

  private mutating func skipComment() throws(TemplateError) {
    while !skipEnd("#}") {
      guard rest.popFirst() != nil else { throw TemplateError("#} is missing") }
    }
  }

  private mutating func readTag(opening: String, closing: String) throws(TemplateError) {
    _ = skip("-")
    tokens.append(.word(opening))
    // Inside a dictionary, `}}` closes two of those and not the tag.
    var braces = 0
    while true {
      skipSpace()
      if braces <= 0, skipEnd(closing) { break }
      guard let first = rest.first else { throw TemplateError("\(closing) is missing") }
      braces += first == "{" ? 1 : first == "}" ? -1 : 0
      tokens.append(try readToken(startingWith: first))
    }
    tokens.append(.word(closing))
  }

  private mutating func readToken(startingWith first: Unicode.Scalar) throws(TemplateError) -> Token
  {
    switch first {
    case "\"", "'": return .string(try readString(quote: rest.removeFirst()))
    case "0"..."9": return .number(readNumber())
    case "_",
      _ where first.properties.isAlphabetic:
      return .word(rest.take { $0 == "_" || $0.properties.isAlphabetic || "0"..."9" ~= $0 })
    default:
      for pair in ["==", "!=", "<=", ">=", "//", "**"] where skip(pair) { return .word(pair) }
      return .word(String(rest.removeFirst()))
    }
  }

  private mutating func readString(quote: Unicode.Scalar) throws(TemplateError) -> String {
    var text = ""
    while true {
      text += rest.take { $0 != quote && $0 != "\\" }
      guard let end = rest.popFirst() else { throw TemplateError("a quote is not closed") }
      if end == quote { return text }
      guard let scalar = rest.popFirst().flatMap({ Self.escapes[$0] }) else {
        throw TemplateError(#"only \n, \r, \t, \\ and a quote may have a backslash"#)
      }
      text.unicodeScalars.append(scalar)
    }
  }

  private mutating func readNumber() -> String {
    if skip("0x") { return "0x" + rest.take(while: \.properties.isASCIIHexDigit) }
    var digits = rest.take { "0"..."9" ~= $0 }
    // In `a.0.1` the second dot starts a step, not a fraction.
    guard tokens.last != .word(".") else { return digits }
    for marks in [["."], ["e", "e-", "e+", "E", "E-", "E+"]] {
      let mark = marks.first {
        isAt($0) && rest.dropFirst($0.count).first.map { "0"..."9" ~= $0 } == true
      }
      if let mark, skip(mark) { digits += mark + rest.take { "0"..."9" ~= $0 } }
    }
    return digits
  }

  private func isAt(_ mark: String) -> Bool { rest.starts(with: mark.unicodeScalars) }

  private mutating func skip(_ mark: String) -> Bool {
    guard isAt(mark) else { return false }
    rest.removeFirst(mark.unicodeScalars.count)
    return true
  }

  private mutating func skipEnd(_ closing: String) -> Bool {
    guard skip("-" + closing) else { return skip(closing) }
    skipSpace()
    return true
  }

  private mutating func skipSpace() { rest = rest.drop(while: \.properties.isWhitespace) }
}
