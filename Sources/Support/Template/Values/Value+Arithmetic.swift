import TextKit

extension Value {
  var negated: Value {
    get throws {
      guard case .float(let number) = self else { return try Self.multiply(self, by: -1) }
      return .float(-number)
    }
  }

  private static func multiply(_ value: Value, by factor: Int) throws -> Value {
    guard let number = value.integer else { throw value.isNot("a number") }
    return try Arithmetic.multiply.applied(number, factor)
  }
}

extension Arithmetic {
  func applied(_ left: Value, _ right: Value, budget: Budget) throws -> Value {
    switch (self, left, right) {
    case (.join, _, _), (.add, .text, .text): return .text(try left.printed + right.printed)
    case (.add, .list(let one), .list(let other)): return .list(one + other)
    case (.remainder, .text(let format), .tuple(let items)):
      return .text(try Format.percent(format, items, budget: budget))
    case (.remainder, .text(let format), _):
      return .text(try Format.percent(format, [right], budget: budget))
    default: break
    }
    if let one = left.integer, let other = right.integer { return try applied(one, other) }
    // Python would repeat text that is multiplied, which is never what a reading needs.
    for side in [left, right] {
      if case .digits = side { throw RenderError.outOfRange }
    }
    guard let one = left.number else { throw left.isNot("a number") }
    guard let other = right.number else { throw right.isNot("a number") }
    return try applied(one, other)
  }

  fileprivate func applied(_ left: Int, _ right: Int) throws -> Value {
    func exact(_ result: (partialValue: Int, overflow: Bool)) throws -> Int {
      guard !result.overflow else { throw RenderError.outOfRange }
      return result.partialValue
    }
    switch self {
    case .add: return .integer(try exact(left.addingReportingOverflow(right)))
    case .subtract: return .integer(try exact(left.subtractingReportingOverflow(right)))
    case .multiply: return .integer(try exact(left.multipliedReportingOverflow(by: right)))
    case .floorDivide where right != 0, .remainder where right != 0:
      let quotient = try exact(left.dividedReportingOverflow(by: right))
      let rest = left % right
      // Python rounds down, where Swift rounds towards zero.
      let borrow = rest != 0 && (rest < 0) != (right < 0) ? 1 : 0
      return .integer(self == .remainder ? rest + borrow * right : quotient - borrow)
    case .power where right >= 0:
      // Past 64 factors only -1, 0 and 1 do not overflow, and only the parity matters to them.
      let factors = repeatElement(left, count: min(right, 64 + right % 2))
      return .integer(try factors.reduce(1) { try exact($0.multipliedReportingOverflow(by: $1)) })
    default: return try applied(Double(left), Double(right))
    }
  }

  private func applied(_ left: Double, _ right: Double) throws -> Value {
    switch self {
    case .add, .join: return try Value(finite: left + right)
    case .subtract: return try Value(finite: left - right)
    case .multiply: return try Value(finite: left * right)
    case .power: return try Value(finite: left.raised(to: right))
    case _ where right == 0: throw RenderError.mismatch("it divides by zero")
    case .divide: return try Value(finite: left / right)
    case .floorDivide, .remainder:
      let rest = left.truncatingRemainder(dividingBy: right)
      let borrow: Double = rest != 0 && (rest < 0) != (right < 0) ? 1 : 0
      if self == .remainder {
        return .float(Double(signOf: right, magnitudeOf: rest + borrow * right))
      }
      let quotient = ((left - rest) / right - borrow).rounded()
      return try Value(finite: Double(signOf: left / right, magnitudeOf: quotient))
    }
  }
}
