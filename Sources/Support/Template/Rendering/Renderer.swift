import JSON

/// Renders parts for one payload.
struct Renderer {
  enum RenderError: Error { case missing, unfit }

  let payload: String
  let readJSON: () -> JSONValue?
  private lazy var json: JSONValue? = readJSON()
  /// How many more bytes of text may be filtered, compared or written.
  private var budget = 1 << 20

  init(payload: String, readJSON: @escaping () -> JSONValue?) {
    self.payload = payload
    self.readJSON = readJSON
  }

  mutating func render(_ parts: [Part]) throws(RenderError) -> String {
    var output = ""
    for part in parts {
      switch part {
      case .text(let text): output += text
      case .output(let expression): output += try value(of: expression).printed
      case .condition(let test, let then, let otherwise):
        output += try render(holds(test) ? then : otherwise)
      }
    }
    return output
  }

  private mutating func value(of expression: Expression) throws(RenderError) -> JSONValue {
    guard let value = try lookUp(expression) else { throw .missing }
    budget -= value.printed.utf8.count
    guard budget >= 0 else { throw .unfit }
    return value
  }

  /// A null means that the device does not know, so it is an error rather than false.
  private mutating func holds(_ test: Expression) throws(RenderError) -> Bool {
    let value = try value(of: test)
    guard value != .null else { throw .unfit }
    return value.isTrue
  }

  /// Nil for a path whose last step is missing.
  private mutating func lookUp(_ expression: Expression) throws(RenderError) -> JSONValue? {
    switch expression {
    case .literal(let value): return value
    case .payload: return .string(payload)
    case .path(let steps): return try follow(steps)
    case .filtered(let operand, .fallback(let fallback, let replacesFalse)):
      guard let value = try lookUp(operand), value.isTrue || !replacesFalse else { return fallback }
      return value
    case .filtered(let operand, let filter):
      let value = try value(of: operand)
      // A filter must not turn a null into the text "None", which would pass for a real state.
      guard let result = filter.applied(to: value), value != .null || result.string == nil else {
        throw .unfit
      }
      return result
    case .comparison(let left, let right, let wantsEqual):
      let (one, other) = (try value(of: left), try value(of: right))
      let asksForNull = [left, right].contains(.literal(.null))
      guard asksForNull || (one != .null && other != .null) else { throw .unfit }
      return .bool(one.isSame(as: other) == wantsEqual)
    case .choice(let test, let then, let otherwise):
      return try lookUp(holds(test) ? then : otherwise)
    }
  }

  private mutating func follow(_ steps: [JSONStep]) throws(RenderError) -> JSONValue? {
    guard var found = json else { throw .unfit }
    for (offset, step) in steps.enumerated() {
      let next =
        switch step {
        case .key(let key): found[key]
        case .index(let index): found[index]
        }
      guard let next else {
        if offset == steps.count - 1 { return nil }
        throw .missing
      }
      found = next
    }
    return found
  }
}
