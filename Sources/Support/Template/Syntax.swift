/// A stretch of a template.
enum Part: Sendable {
  case text(String)
  /// `{{ … }}`
  case output(Expression)
  /// `{% if … %}` with its `elif`s.
  case condition([(test: Expression, then: [Part])], otherwise: [Part])
  /// `{% set name = … %}`
  case assignment(String, Expression)
}

/// A run of operators is a list and not a tree, so that only brackets add to the depth.
indirect enum Expression: Sendable {
  case literal(Value)
  case variable(String)
  case list([Expression])
  case tuple([Expression])
  case dictionary([(key: Expression, value: Expression)])
  case steps(Expression, [Step])
  case arithmetic(Expression, [(Arithmetic, Expression)])
  case comparison(Expression, [(Comparison, Expression)])
  case and([Expression])
  case or([Expression])
  case not(Expression)
  /// `a if b else c`
  case choice(Expression, then: Expression, otherwise: Expression)

  var literal: Value? {
    if case .literal(let value) = self { value } else { nil }
  }
}

/// What follows an operand.
enum Step: Sendable {
  /// `.name` or `[key]`
  case item(Expression)
  /// `[start:end]`
  case slice(Expression?, Expression?)
  /// A filter, method or test, with a place for each of its parameters.
  case call(Function, [Expression?])
}

enum Arithmetic: String, Sendable {
  case add = "+"
  case subtract = "-"
  case join = "~"
  case multiply = "*"
  case divide = "/"
  case floorDivide = "//"
  case remainder = "%"
  case power = "**"
}

enum Comparison: String, CaseIterable, Sendable {
  case equal = "=="
  case unequal = "!="
  case less = "<"
  case atMost = "<="
  case greater = ">"
  case atLeast = ">="
  case within = "in"
  case outside = "not in"
}
