/// Chooses the error message for the most likely typo. No message quotes the text.
extension Reader {
  enum Expectation: Equatable {
    case value, key, colon, end
    case comma(after: Int)
  }

  static let badNumber =
    "this is not a JSON number; write one like 7 or -0.5, or put text in double quotes"
  static let strayByte =
    "has a byte that is not UTF-8; type that character again, and save the file as UTF-8"
  private static let curlyQuotes = "curly quotes are not JSON; use straight double quotes (\")"

  func failure(_ message: String, at position: Int? = nil) -> JSONError {
    JSONError(message, at: position ?? offset, in: text)
  }

  func brokenString(from start: Int) -> JSONError {
    guard isAtEnd || current.isLineBreak else {
      return failure(#"a string holds a tab or control character; remove it, or write \t"#)
    }
    if let curly = (start..<offset).last(where: isCurlyQuote) {
      return failure(Self.curlyQuotes, at: curly)
    }
    return failure("a string is never closed; end it with \" on the same line", at: start)
  }

  func unexpected(_ expected: Expectation) -> JSONError {
    if let error = bracketError(expected) { return error }
    if isHandWritten, text.isStrayByte(at: offset) { return failure("it " + Self.strayByte) }
    if isCurlyQuote(at: offset) { return failure(Self.curlyQuotes) }
    if text.has("'", at: offset) || text.has("`", at: offset) {
      return failure("single quotes are not JSON; use double quotes (\")")
    }
    if text.commentEnd(at: offset) != nil { return failure("comments are not JSON; remove it") }
    switch expected {
    case .key where current == .comma, .value where current == .comma && !isInObject:
      return failure("there is a comma too many; remove it")
    case .key where current == .openBrace || current == .openBracket:
      return failure("a key is missing here, or a } before it; add one")
    case .key: return failure("a key needs double quotes; write it as \"key\": value")
    case .colon: return failure("a colon is missing after the key; write it as \"key\": value")
    case .value: return failure(valueAdvice)
    case .comma(let end): return missingComma(after: end)
    case .end: return failure("text follows the end of the JSON; remove it, or an early } or ]")
    }
  }

  private var isInObject: Bool { opening.map { text[$0] == .openBrace } ?? false }

  private func bracketError(_ expected: Expectation) -> JSONError? {
    guard let opening else { return nil }
    let (opener, closer) = isInObject ? ("{", "}") : ("[", "]")
    let isWrongCloser = current == (isInObject ? .closeBracket : .closeBrace)
    guard isAtEnd || isWrongCloser else { return nil }
    let line = LineIndex(text).line(at: opening)
    return failure("the \(opener) on line \(line) is never closed; add the missing \(closer)")
  }

  private var valueAdvice: String {
    switch current {
    case .comma, .closeBrace, .closeBracket: "a value is missing; add one, such as \"\" or 0"
    case .dot, .plus: Self.badNumber
    case _ where ["true", "false", "null", "none"].contains(wordAhead.lowercased()):
      "JSON writes true, false and null in lower case; other text needs double quotes"
    case _ where opening == nil: "this is not JSON; it should start with {"
    default: "text needs double quotes; put \" before and after it"
    }
  }

  private func missingComma(after end: Int) -> JSONError {
    if current == .colon, !isInObject {
      return failure("a key stands in a list; put { } around it, or close the list with ]")
    }
    if offset == end, text[end - 1] == .quote, current != .quote {
      return failure(#"a string ends early; write a quote inside it as \", or add a comma"#)
    }
    return failure("a comma is missing after this value; add one", at: end)
  }

  private func isCurlyQuote(at position: Int) -> Bool {
    text.byte(at: position) >= 0xC2
      && text.scalar(at: position).map("“”„‟‘’‚«»″＂".unicodeScalars.contains) == true
  }
}
