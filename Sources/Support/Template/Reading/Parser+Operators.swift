// Jinja's operators, from the loosest to the tightest.
extension Parser {
  private static let levels: [[Arithmetic]] = [
    [.add, .subtract], [.join], [.multiply, .divide, .floorDivide, .remainder], [.power],
  ]

  mutating func readExpression(depth: Int) throws(TemplateError) -> Expression {
    let first = try readOr(depth: depth)
    guard skip("if") else { return first }
    let test = try readOr(depth: depth)
    let otherwise = skip("else") ? try readExpression(depth: depth + 1) : .literal(.text(""))
    return .choice(test, then: first, otherwise: otherwise)
  }

  private mutating func readOr(depth: Int) throws(TemplateError) -> Expression {
    var operands = [try readAnd(depth: depth)]
    while skip("or") { operands.append(try readAnd(depth: depth)) }
    return operands.count == 1 ? operands[0] : .or(operands)
  }

  private mutating func readAnd(depth: Int) throws(TemplateError) -> Expression {
    var operands = [try readNot(depth: depth)]
    while skip("and") { operands.append(try readNot(depth: depth)) }
    return operands.count == 1 ? operands[0] : .and(operands)
  }

  private mutating func readNot(depth: Int) throws(TemplateError) -> Expression {
    try check(depth)
    if skip("not") { return .not(try readNot(depth: depth + 1)) }
    let first = try readArithmetic(level: 0, depth: depth)
    var rest: [(Comparison, Expression)] = []
    while let sign = skip("not", "in") ? .outside : readSign(of: Comparison.allCases) {
      rest.append((sign, try readArithmetic(level: 0, depth: depth)))
    }
    return rest.isEmpty ? first : .comparison(first, rest)
  }

  private mutating func readArithmetic(level: Int, depth: Int) throws(TemplateError) -> Expression {
    guard level < Self.levels.count else { return try readFiltered(depth: depth) }
    let first = try readArithmetic(level: level + 1, depth: depth)
    var rest: [(Arithmetic, Expression)] = []
    while let sign = readSign(of: Self.levels[level]) {
      rest.append((sign, try readArithmetic(level: level + 1, depth: depth)))
    }
    return rest.isEmpty ? first : .arithmetic(first, rest)
  }

  private mutating func readFiltered(depth: Int) throws(TemplateError) -> Expression {
    var depth = depth
    var expression = try readSigned(depth: depth)
    while isAt("|") || isAt("is") {
      depth += 1
      try check(depth)
      if skip("|") {
        let steps = [try readCall(as: .filter, depth: depth)] + (try readSteps(depth: depth))
        expression = .steps(expression, steps)
      } else {
        try expect("is")
        let isNegated = skip("not")
        expression = .steps(expression, [try readCall(as: .test, depth: depth)])
        if isNegated { expression = .not(expression) }
      }
    }
    return expression
  }

  private mutating func readSigned(depth: Int) throws(TemplateError) -> Expression {
    try check(depth)
    guard let sign = readSign(of: [Arithmetic.subtract, .add]) else {
      return try readOperand(depth: depth)
    }
    let operand = try readSigned(depth: depth + 1)
    guard sign == .subtract else { return operand }
    // A negative number stays a literal, so that `a[-1]` is a path.
    return (try? operand.literal?.negated).map(Expression.literal)
      ?? .steps(operand, [.call(.negation, [])])
  }

  private mutating func readSign<Sign: RawRepresentable<String>>(of signs: [Sign]) -> Sign? {
    signs.first { skip($0.rawValue) }
  }
}
