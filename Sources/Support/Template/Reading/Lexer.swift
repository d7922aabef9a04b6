import JSON
import TextKit

enum Token: Equatable {
  /// What stands between tags.
  case text(String)
  /// A name or a piece of punctuation, the tags' own brackets included.
  case word(String)
  case literal(JSONValue)
}

/// Cuts a template into tokens.
struct Lexer {
  private var rest: Substring.UnicodeScalarView
  private var tokens: [Token] = []

  static func tokens(in text: String) throws(TemplateError) -> [Token] {
    var lexer = Lexer(rest: Substring(text).unicodeScalars)
    while !lexer.rest.isEmpty {
      try lexer.readText()
      if lexer.skip("{{") { try lexer.readTag(opening: "{{", closing: "}}") }
      if lexer.skip("{%") { try lexer.readTag(opening: "{%", closing: "%}") }
    }
    return lexer.tokens
  }

  private mutating func readText() throws(TemplateError) {
    var text = String.UnicodeScalarView()
    while !isAt("{{"), !isAt("{%"), let scalar = rest.popFirst() {
      if scalar == "{", rest.first == "#" { throw TemplateError("comments are not supported") }
      text.append(scalar)
    }
    if !text.isEmpty { tokens.append(.text(String(text))) }
  }

  private mutating func readTag(opening: String, closing: String) throws(TemplateError) {
    // `{{-` and `-}}` strip the white space outside the tag.
    if skip("-"), case .text(var text)? = tokens.last {
      while text.last?.isWhitespace == true { text.removeLast() }
      tokens[tokens.count - 1] = .text(text)
    }
    tokens.append(.word(opening))
    while true {
      skipSpace()
      if skip(closing) { break }
      if skip("-" + closing) {
        skipSpace()
        break
      }
      guard let first = rest.first else { throw TemplateError("\(closing) is missing") }
      tokens.append(try readToken(startingWith: first))
    }
    tokens.append(.word(closing))
  }

  private mutating func readToken(startingWith first: Unicode.Scalar) throws(TemplateError) -> Token
  {
    switch first {
    case "\"", "'":
      rest.removeFirst()
      let text = rest.take { $0 != first && $0 != "\\" }
      guard rest.first != "\\" else { throw TemplateError("a backslash is not supported") }
      guard rest.popFirst() == first else { throw TemplateError("a quote is not closed") }
      return .literal(.string(text))
    case "0"..."9":
      // In `a.0.b` the second dot starts a step, not a fraction.
      let isStep = tokens.last == .word(".")
      let digits = rest.take { "0"..."9" ~= $0 || ($0 == "." && !isStep) }
      guard Double(decimal: digits) != nil else {
        throw TemplateError("\(digits.quoted) is not a number")
      }
      return .literal(.number(digits))
    case "_",
      _ where first.properties.isAlphabetic:
      return .word(rest.take { $0 == "_" || $0.properties.isAlphabetic || "0"..."9" ~= $0 })
    default:
      for pair in ["==", "!="] where skip(pair) { return .word(pair) }
      return .word(String(rest.removeFirst()))
    }
  }

  private func isAt(_ mark: String) -> Bool { rest.starts(with: mark.unicodeScalars) }

  private mutating func skip(_ mark: String) -> Bool {
    guard isAt(mark) else { return false }
    rest.removeFirst(mark.unicodeScalars.count)
    return true
  }

  private mutating func skipSpace() { rest = rest.drop(while: \.properties.isWhitespace) }
}
