import TextKit

/// Renders parts for one payload. It throws only `RenderError`.
final class Renderer {
  /// What the output rests on.
  enum Evidence {
    case sound
    /// The last reading failed. The template may still turn to another.
    case lacking
    /// A default has taken the place of a reading.
    case madeUp
  }

  let budget = Budget()
  private(set) var evidence = Evidence.sound
  private let input: TemplateInput
  private var variables: [String: Value] = [:]

  init(_ input: TemplateInput) { self.input = input }

  func render(_ parts: [Part]) throws -> String {
    var output = ""
    for part in parts {
      switch part {
      case .text(let text): output += text
      case .output(let expression): output += try value(of: expression).printed
      case .assignment(let name, let expression): variables[name] = try evaluate(expression)
      case .condition(let branches, let otherwise):
        output += try render(try branches.first { try holds($0.test) }?.then ?? otherwise)
      }
    }
    return output
  }

  /// Notes what the payload had at a path, and returns it.
  private func read(_ value: Value) -> Value {
    if value.absence != nil || value.text?.isFailedReading == true {
      noteFailedReading()
    } else if evidence == .lacking, value.items == nil, value.entries == nil {
      evidence = .sound
    }
    return value
  }

  func noteFailedReading() {
    if evidence == .sound { evidence = .lacking }
  }

  /// Returns a default. It is made up unless it was itself read from the payload.
  func substitute(_ fallback: Value) -> Value {
    if evidence == .lacking { evidence = .madeUp }
    return fallback
  }

  private func holds(_ test: Expression) throws -> Bool { try evaluate(test).present.isTrue }

  /// Evaluates something that is about to be worked on, and pays for its size.
  private func value(of expression: Expression) throws -> Value {
    let value = try evaluate(expression)
    try budget.spend(on: value)
    return value
  }

  private func evaluate(_ expression: Expression) throws -> Value {
    switch expression {
    case .literal(let value): return value
    case .variable(let name): return variables[name] ?? builtIn(name)
    case .list(let items): return .list(try items.map(value))
    case .tuple(let items): return .tuple(try items.map(value))
    case .dictionary(let entries):
      return .dictionary(try entries.map { (try value(of: $0).present, try value(of: $1)) })
    case .steps(let first, let steps): return try steps.reduce(try evaluate(first), follow)
    case .arithmetic(let first, let rest):
      return try rest.reduce(try evaluate(first)) { left, next in
        try budget.spend(on: left)
        return try next.0.applied(left.present, value(of: next.1).present, budget: budget)
      }
    case .comparison(let first, let rest): return .bool(try compare(first, rest))
    case .not(let operand): return .bool(try !holds(operand))
    case .and(let operands):
      return try operands.dropFirst().reduce(try evaluate(operands[0])) {
        try $0.present.isTrue ? evaluate($1) : $0
      }
    case .or(let operands):
      return try operands.dropFirst().reduce(try evaluate(operands[0]), either)
    case .choice(let test, let then, let otherwise):
      return try evaluate(holds(test) ? then : otherwise)
    }
  }

  private func builtIn(_ name: String) -> Value {
    switch name {
    case "value": read(.text(input.payload))
    case "value_json": read(input.json)
    default: .undefined(.missing)
    }
  }

  /// `a or 0` is a default. `a or b`, with `a` missing and `b` false, is still not known.
  private func either(_ left: Value, _ other: Expression) throws -> Value {
    if left.isTrue { return left }
    let right = try evaluate(other)
    guard left.absence != nil else { return right }
    return right.isTrue || other.literal != nil ? substitute(right) : left
  }

  private func compare(_ first: Expression, _ rest: [(Comparison, Expression)]) throws -> Bool {
    var (left, one) = (first, try value(of: first))
    for (sign, right) in rest {
      let other = try value(of: right)
      let namesNull = left.literal?.isNull == true || right.literal?.isNull == true
      let holds = try sign.holds(one, other, allowingNull: namesNull, budget: budget)
      // `'door' in value_json` asks whether a path is there.
      if other.entries != nil, let key = left.literal, try other.item(key) == nil {
        noteFailedReading()
      }
      guard holds else { return false }
      (left, one) = (right, other)
    }
    return true
  }

  private func follow(_ operand: Value, _ step: Step) throws -> Value {
    switch step {
    case .item(let key):
      if operand.isNull { return .undefined(.noReading) }
      _ = try operand.present
      try budget.spend(operand.text?.utf8.count ?? operand.entries?.count ?? 1)
      return try item(key, of: operand)
    case .slice(let start, let end):
      try budget.spend(on: operand)
      return try operand.slice(from: start.map(value), to: end.map(value))
    case .call(let function, let arguments):
      if !function.accepts.includes(operand) { _ = try operand.present }
      if function.names == ["get"], let entries = operand.entries, let key = arguments[0]?.literal {
        try budget.spend(entries.count)
        if let found = try operand.item(key) { return read(found) }
        noteFailedReading()
        return try arguments.dropFirst().first?.map { substitute(try evaluate($0)) } ?? .null
      }
      try budget.spend(on: operand)
      let values = try arguments.map { try $0.map(value) }
      return try function.body(Call(operand: operand, arguments: values, renderer: self))
    }
  }

  /// A literal key is a step of a path. Any other looks a reading up in a table.
  private func item(_ key: Expression, of operand: Value) throws -> Value {
    if let key = key.literal { return read(try operand.item(key.present) ?? .undefined(.missing)) }
    let key = try value(of: key).present
    guard key.entries == nil else { throw key.isNot("a key") }
    return try operand.item(key) ?? .undefined(.mismatch("it has no entry for \(key.summary)"))
  }
}
