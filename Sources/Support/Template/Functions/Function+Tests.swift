import TextKit

extension Function {
  /// The ways in which a template deals with a value that is missing or null.
  static let absences: [Function] = [
    Function(
      "default", "d", as: .filter, parameters: ["default_value", "boolean"], accepts: .any
    ) { call in
      let isReplaced = call.operand.isUndefined || (call[1]?.isTrue == true && !call.operand.isTrue)
      return isReplaced ? call.renderer.substitute(call[0] ?? .text("")) : call.operand
    },
    Function("is_defined", as: .filter, accepts: .defined) { $0.operand },
    Function(
      "iif", as: .filter, .global, parameters: ["if_true", "if_false", "if_none"], accepts: .defined
    ) { call in
      if call.operand.isNull, let fallback = call[2] { return call.renderer.substitute(fallback) }
      return try call.operand.present.isTrue ? call[0] ?? .bool(true) : call[1] ?? .bool(false)
    },
  ]

  static let tests: [Function] = [
    Function("defined", as: .test, accepts: .any) { .bool(!$0.operand.isUndefined) },
    Function("undefined", as: .test, accepts: .any) { .bool($0.operand.isUndefined) },
    Function("none", as: .test, accepts: .any) { .bool($0.operand.isNull) },
    Function("string", as: .test, accepts: .any) { .bool($0.operand.text != nil) },
    Function("boolean", as: .test, accepts: .any) { .bool($0.operand.bool != nil) },
    Function("mapping", as: .test, accepts: .any) { .bool($0.operand.entries != nil) },
    Function("number", as: .test, accepts: .any) { $0.found(number: $0.operand.number) },
    Function("is_number", as: .test, .filter, .global, accepts: .defined) {
      $0.found(number: $0.operand.spelledNumber)
    },
    Function("true", as: .test) { .bool($0.operand.bool == true) },
    Function("false", as: .test) { .bool($0.operand.bool == false) },
    test("equalto", .equal), test("eq", .equal), test("ne", .unequal), test("in", .within),
    test("lt", .less), test("le", .atMost), test("gt", .greater), test("ge", .atLeast),
  ]

  private static func test(_ name: String, _ sign: Comparison) -> Function {
    Function(name, as: .test, parameters: ["other"], required: 1, accepts: .defined) { call in
      let other = call.required(0)
      return .bool(
        try sign.holds(call.operand, other, allowingNull: other.isNull, budget: call.budget))
    }
  }
}

extension Call {
  /// A template that asks for a number and finds none has met a reading that failed.
  fileprivate func found(number: Double?) -> Value {
    if number == nil { renderer.noteFailedReading() }
    return .bool(number != nil)
  }
}
