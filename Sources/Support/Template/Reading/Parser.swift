import TextKit

/// Turns tokens into parts. Whatever it does not know is an error, so nothing is half understood.
struct Parser {
  var tokens: ArraySlice<Token>
  /// The variables that have been set so far.
  var names: Set<String> = ["value", "value_json"]

  mutating func readAll() throws(TemplateError) -> [Part] {
    let parts = try readParts(depth: 0)
    guard tokens.isEmpty else {
      tokens.removeFirst()
      throw unsupported()
    }
    return parts
  }

  /// Stops at the end, or before a block tag that is no `if` or `set`.
  private mutating func readParts(depth: Int) throws(TemplateError) -> [Part] {
    var parts: [Part] = []
    while true {
      if case .text(let text)? = tokens.first {
        tokens.removeFirst()
        parts.append(.text(text))
      } else if skip("{{") {
        parts.append(.output(try readExpression(depth: depth)))
        try expect("}}")
      } else if skip("{%", "if") {
        parts.append(try readCondition(depth: depth + 1))
      } else if skip("{%", "set") {
        let name = try readName()
        try expect("=")
        parts.append(.assignment(name, try readExpression(depth: depth)))
        try expect("%}")
        names.insert(name)
      } else {
        return parts
      }
    }
  }

  private mutating func readCondition(depth: Int) throws(TemplateError) -> Part {
    var branches: [(test: Expression, then: [Part])] = []
    repeat {
      let test = try readExpression(depth: depth)
      try expect("%}")
      branches.append((test, try readParts(depth: depth)))
    } while skip("{%", "elif")
    let otherwise = skip("{%", "else", "%}") ? try readParts(depth: depth) : []
    guard !tokens.isEmpty else { throw TemplateError("{% endif %} is missing") }
    try expect("{%", "endif", "%}")
    return .condition(branches, otherwise: otherwise)
  }

  var nameAhead: String? {
    guard case .word(let name)? = tokens.first, name.first == "_" || name.first?.isLetter == true
    else { return nil }
    return name
  }

  mutating func readName() throws(TemplateError) -> String {
    guard let name = nameAhead else { throw unsupported() }
    tokens.removeFirst()
    return name
  }

  func check(_ depth: Int) throws(TemplateError) {
    guard depth > Template.deepest else { return }
    throw TemplateError("it is nested more than \(Template.deepest) deep")
  }

  func isAt(_ word: String) -> Bool { tokens.first == .word(word) }

  mutating func skip(_ words: String...) -> Bool {
    guard tokens.starts(with: words.map(Token.word)) else { return false }
    tokens.removeFirst(words.count)
    return true
  }

  mutating func expect(_ words: String...) throws(TemplateError) {
    for word in words where !skip(word) { throw unsupported() }
  }

  func unsupported() -> TemplateError {
    switch tokens.first {
    case .word("}}")?, .word("%}")?, nil: TemplateError("a tag ends too early")
    case .word(let text)?, .text(let text)?, .string(let text)?, .number(let text)?:
      TemplateError("\(text.quoted) is not supported here")
    }
  }
}
