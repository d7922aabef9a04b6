import JSON
import TextKit

/// Turns tokens into parts. Whatever it does not know is an error, so nothing is half understood.
struct Parser {
  var tokens: ArraySlice<Token>

  mutating func readAll() throws(TemplateError) -> [Part] {
    let parts = try readParts(depth: 0)
    guard tokens.isEmpty else {
      tokens.removeFirst()
      throw unsupported()
    }
    return parts
  }

  /// Stops at the end, or before a block tag that is not an `if`.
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
      } else {
        return parts
      }
    }
  }

  private mutating func readCondition(depth: Int) throws(TemplateError) -> Part {
    let test = try readExpression(depth: depth)
    try expect("%}")
    let then = try readParts(depth: depth)
    if skip("{%", "elif") {
      return .condition(test, then: then, otherwise: [try readCondition(depth: depth + 1)])
    }
    let otherwise = skip("{%", "else", "%}") ? try readParts(depth: depth) : []
    guard !tokens.isEmpty else { throw TemplateError("{% endif %} is missing") }
    try expect("{%", "endif", "%}")
    return .condition(test, then: then, otherwise: otherwise)
  }

  private mutating func readExpression(depth: Int) throws(TemplateError) -> Expression {
    let first = try readComparison(depth: depth)
    guard skip("if") else { return first }
    let test = try readComparison(depth: depth)
    let otherwise = skip("else") ? try readExpression(depth: depth + 1) : .literal("")
    return .choice(test, then: first, otherwise: otherwise)
  }

  private mutating func readComparison(depth: Int) throws(TemplateError) -> Expression {
    let left = try readFiltered(depth: depth)
    for sign in ["==", "!="] where skip(sign) {
      return .comparison(left, try readFiltered(depth: depth), wantsEqual: sign == "==")
    }
    return left
  }

  private mutating func readFiltered(depth: Int) throws(TemplateError) -> Expression {
    var depth = depth
    try check(depth)
    var expression = try readOperand(depth: depth)
    while skip("|") {
      depth += 1
      try check(depth)
      expression = .filtered(expression, try readFilter())
    }
    return expression
  }

  private mutating func readOperand(depth: Int) throws(TemplateError) -> Expression {
    if skip("value") { return .payload }
    if skip("value_json") { return .path(try readSteps()) }
    guard skip("(") else { return .literal(try readLiteral()) }
    let inner = try readExpression(depth: depth + 1)
    try expect(")")
    return inner
  }

  private mutating func readSteps() throws(TemplateError) -> [JSONStep] {
    var steps: [JSONStep] = []
    while true {
      let isBracketed = skip("[")
      guard isBracketed || skip(".") else { return steps }
      switch tokens.first {
      case .word(let name)?
      where !isBracketed && (name.first == "_" || name.first?.isLetter == true):
        steps.append(.key(name))
      case .literal(.string(let key))? where isBracketed: steps.append(.key(key))
      case .literal(.number(let digits))?:
        guard let index = Int(digits) else { throw unsupported() }
        steps.append(.index(index))
      default: throw unsupported()
      }
      if tokens.dropFirst().first == .word("(") { throw unsupported() }
      tokens.removeFirst()
      if isBracketed { try expect("]") }
    }
  }

  private mutating func readFilter() throws(TemplateError) -> Filter {
    guard case .word(let name)? = tokens.first else { throw unsupported() }
    tokens.removeFirst()
    var arguments: [JSONValue] = []
    if skip("("), !skip(")") {
      repeat { arguments.append(try readLiteral()) } while skip(",")
      try expect(")")
    }
    guard let filter = Filter(name: name, arguments: arguments) else {
      let form = arguments.isEmpty ? "" : " with these arguments"
      throw TemplateError("the filter \(name.quoted) is not supported\(form)")
    }
    return filter
  }

  private mutating func readLiteral() throws(TemplateError) -> JSONValue {
    if skip("true") || skip("True") { return true }
    if skip("false") || skip("False") { return false }
    if skip("none") || skip("None") { return .null }
    let isNegative = skip("-")
    guard case .literal(let value)? = tokens.first else { throw unsupported() }
    if isNegative, value.double == nil { throw unsupported() }
    tokens.removeFirst()
    return isNegative ? .number("-" + value.compact) : value
  }

  private func check(_ depth: Int) throws(TemplateError) {
    guard depth > Template.deepest else { return }
    throw TemplateError("it is nested more than \(Template.deepest) deep")
  }

  private mutating func skip(_ words: String...) -> Bool {
    guard tokens.starts(with: words.map(Token.word)) else { return false }
    tokens.removeFirst(words.count)
    return true
  }

  private mutating func expect(_ words: String...) throws(TemplateError) {
    for word in words where !skip(word) { throw unsupported() }
  }

  private func unsupported() -> TemplateError {
    switch tokens.first {
    case .word("}}")?, .word("%}")?, nil: TemplateError("a tag ends too early")
    case .word(let text)?, .text(let text)?: TemplateError("\(text.quoted) is not supported here")
    case .literal(let value)?: TemplateError("\(value.printed.quoted) is not supported here")
    }
  }
}

extension Filter {
  fileprivate init?(name: String, arguments: [JSONValue]) {
    switch (name, arguments.count) {
    case ("default", 0...2):
      self = .fallback(
        arguments.first ?? "", replacesFalse: arguments.count == 2 && arguments[1].isTrue)
    case ("int", 0...1): self = .int(fallback: arguments.first)
    case ("float", 0...1): self = .float(fallback: arguments.first)
    case ("round", 0...1):
      guard let digits = (arguments.first ?? 0).int, (0...15).contains(digits) else { return nil }
      self = .round(digits: digits)
    case ("lower", 0): self = .lower
    case ("upper", 0): self = .upper
    case ("trim", 0): self = .trim
    case ("string", 0): self = .string
    case ("truncate", 4):
      guard let length = arguments[0].int, arguments[1].isTrue, let end = arguments[2].string,
        arguments[3] == 0, length >= end.unicodeScalars.count
      else { return nil }
      self = .truncate(length: length, end: end)
    default: return nil
    }
  }
}
