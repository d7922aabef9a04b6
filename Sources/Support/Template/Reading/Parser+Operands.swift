import TextKit

// Literals, variables and calls, and the steps that follow them.
extension Parser {
  mutating func readOperand(depth: Int) throws(TemplateError) -> Expression {
    let first = try readPrimary(depth: depth)
    let steps = try readSteps(depth: depth)
    return steps.isEmpty ? first : .steps(first, steps)
  }

  private mutating func readPrimary(depth: Int) throws(TemplateError) -> Expression {
    if let value = try readLiteral() { return .literal(value) }
    if skip("[") { return .list(try readItems(until: "]", depth: depth + 1)) }
    if skip("{") { return try readDictionary(depth: depth + 1) }
    if skip("(") {
      let first = try readExpression(depth: depth + 1)
      if skip(")") { return first }
      try expect(",")
      return .tuple([first] + (try readItems(until: ")", depth: depth + 1)))
    }
    guard let name = nameAhead else { throw unsupported() }
    if names.contains(name) { return .variable(try readName()) }
    // Templates read their own entity's state to keep it when a message is about something else.
    if skip("this", ".", "state") || skip("entity_id") { return .literal(.undefined(.missing)) }
    if skip("states", "(") {
      _ = try readItems(until: ")", depth: depth + 1)
      return .literal(.undefined(.missing))
    }
    guard let function = Function.named(name, as: .global), skip(name, "(") else {
      throw unsupported()
    }
    let operand = try readExpression(depth: depth + 1)
    if !isAt(")") { try expect(",") }
    let arguments = try readArguments(of: function, called: name.quoted, depth: depth + 1)
    return .steps(operand, [.call(function, arguments)])
  }

  private mutating func readLiteral() throws(TemplateError) -> Value? {
    let value: Value
    switch tokens.first {
    case .word("true")?, .word("True")?: value = .bool(true)
    case .word("false")?, .word("False")?: value = .bool(false)
    case .word("none")?, .word("None")?: value = .null
    case .string(let text)?: value = .text(text)
    case .number(let digits)?:
      let whole = digits.hasPrefix("0x") ? Int(digits.dropFirst(2), radix: 16) : Int(digits)
      guard let number = whole.map(Value.integer) ?? Double(decimal: digits).map(Value.float) else {
        throw TemplateError("\(digits.quoted) is not a number")
      }
      value = number
    default: return nil
    }
    tokens.removeFirst()
    return value
  }

  private mutating func readItems(until end: String, depth: Int) throws(TemplateError)
    -> [Expression]
  {
    var items: [Expression] = []
    while !skip(end) {
      items.append(try readExpression(depth: depth))
      if !isAt(end) { try expect(",") }
    }
    return items
  }

  private mutating func readDictionary(depth: Int) throws(TemplateError) -> Expression {
    var entries: [(key: Expression, value: Expression)] = []
    while !skip("}") {
      let key = try readExpression(depth: depth)
      try expect(":")
      entries.append((key, try readExpression(depth: depth)))
      if !isAt("}") { try expect(",") }
    }
    return .dictionary(entries)
  }

  mutating func readSteps(depth: Int) throws(TemplateError) -> [Step] {
    var steps: [Step] = []
    while true {
      if skip("[") {
        steps.append(try readSubscript(depth: depth + 1))
      } else if !skip(".") {
        return steps
      } else if tokens.dropFirst().first == .word("(") {
        steps.append(try readCall(as: .method, depth: depth + 1))
      } else if case .number? = tokens.first, let index = try readLiteral() {
        steps.append(.item(.literal(index)))
      } else {
        steps.append(.item(.literal(.text(try readName()))))
      }
    }
  }

  private mutating func readSubscript(depth: Int) throws(TemplateError) -> Step {
    let start = isAt(":") ? nil : try readExpression(depth: depth)
    if let start, skip("]") { return .item(start) }
    try expect(":")
    let end = isAt("]") ? nil : try readExpression(depth: depth)
    try expect("]")
    return .slice(start, end)
  }

  mutating func readCall(as form: Function.Form, depth: Int) throws(TemplateError) -> Step {
    let name = try readName()
    let label = "the \(form) \(name.quoted)"
    guard let function = Function.named(name, as: form) else {
      throw TemplateError("\(label) is not supported")
    }
    if skip("(") {
      return .call(function, try readArguments(of: function, called: label, depth: depth))
    }
    // A test's one argument needs no brackets: `is equalto 5`.
    let bare = form == .test && function.required == 1 ? [try readOperand(depth: depth)] : []
    return .call(function, try function.checked(bare, called: label))
  }

  /// Reads up to the closing bracket, and puts named arguments in their places.
  private mutating func readArguments(of function: Function, called label: String, depth: Int)
    throws(TemplateError) -> [Expression?]
  {
    var arguments: [Expression?] = []
    while !skip(")") {
      var place = arguments.count
      if let name = nameAhead, skip(name, "=") {
        guard let index = function.parameters?.firstIndex(of: name) else {
          throw TemplateError("\(label) has no argument \(name.quoted)")
        }
        place = index
      }
      arguments += repeatElement(nil, count: max(0, place + 1 - arguments.count))
      arguments[place] = try readExpression(depth: depth)
      if !isAt(")") { try expect(",") }
    }
    return try function.checked(arguments, called: label)
  }
}
