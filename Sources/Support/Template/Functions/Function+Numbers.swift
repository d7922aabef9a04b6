import TextKit

extension Function {
  static let negation = Function("-") { try $0.operand.negated }

  static let numbers: [Function] = [
    Function("float", as: .filter, .global, parameters: ["default"], accepts: .defined) {
      try $0.converted($0.number.map(Value.float), to: "a number", default: 0)
    },
    Function("int", as: .filter, .global, parameters: ["default", "base"], accepts: .defined) {
      try $0.converted(whole($0.operand, base: $0.integer(1) ?? 10), to: "a number", default: 0)
    },
    Function("bool", as: .filter, .global, parameters: ["default"], accepts: .defined) { call in
      let word = call.operand.text?.trimmed().lowercased()
      let truth = call.operand.number.map { $0 != 0 } ?? word.flatMap { truths[$0] }
      return try call.converted(truth.map(Value.bool), to: "true or false", default: 0)
    },
    Function(
      "round", as: .filter, parameters: ["precision", "method", "default"], accepts: .defined
    ) { call in
      let (places, method) = (try call.integer(0) ?? 0, try call.text(1))
      let result = try call.number.map { try round($0, places: places, method: method) }
      return try call.converted(result, to: "a number", default: 2)
    },
    Function("abs", as: .filter) { call in
      guard let number = call.operand.number else { throw call.operand.isNot("a number") }
      let magnitude = number.sign == .minus ? try call.operand.negated : call.operand
      return magnitude.integer.map(Value.integer) ?? magnitude
    },
    scaling("multiply", .multiply), scaling("add", .add),
    bitwise("bitwise_and") { $0 & $1 }, bitwise("bitwise_or") { $0 | $1 },
    Function("as_timestamp", as: .filter, .global, parameters: ["default"], accepts: .defined) {
      let time = $0.operand.text.flatMap(Seconds.init(dateTime:))
      return try $0.converted(time.map(Value.float), to: "a date and time", default: 0)
    },
  ]

  private static let truths: [String: Bool] = [
    "1": true, "true": true, "yes": true, "on": true, "enable": true,
    "0": false, "false": false, "no": false, "off": false, "disable": false,
  ]

  private static func scaling(_ name: String, _ sign: Arithmetic) -> Function {
    Function(name, as: .filter, parameters: ["amount", "default"], required: 1, accepts: .defined) {
      call in
      let result = try call.number.map {
        try sign.applied(.float($0), call.required(0).present, budget: call.budget)
      }
      return try call.converted(result, to: "a number", default: 1)
    }
  }

  private static func bitwise(_ name: String, _ combine: @escaping @Sendable (Int, Int) -> Int)
    -> Function
  {
    Function(name, as: .filter, parameters: ["second_value"], required: 1) { call in
      guard let bits = call.operand.integer else { throw call.operand.isNot("a whole number") }
      return .integer(combine(bits, try call.integer(0) ?? 0))
    }
  }

  private static func whole(_ value: Value, base: Int) throws -> Value? {
    if case .digits = value { return value }
    if let number = value.integer { return .integer(number) }
    if let text = value.text?.trimmed().lowercased(), (2...36) ~= base {
      let prefix = [2: "0b", 8: "0o", 16: "0x"][base] ?? ""
      if let number = Int(text.after(prefix: prefix) ?? text, radix: base) {
        return .integer(number)
      }
    }
    return try value.spelledNumber.map(truncated)
  }

  private static func truncated(_ number: Double) throws -> Value {
    guard let whole = Int(exactly: number.rounded(.towardZero)) else {
      throw RenderError.outOfRange
    }
    return .integer(whole)
  }

  private static func round(_ number: Double, places: Int, method: String?) throws -> Value {
    guard (-15...15) ~= places else { throw RenderError.outOfRange }
    let scale = Double(10).raised(to: Double(places))
    let step = Double(10).raised(to: Double(-places))
    // Adding 0 turns -0 into 0, as Python's way through an integer does.
    let rounded: Double =
      switch method {
      case "ceil": ((number * scale).rounded(.up) + 0) / scale
      case "floor": ((number * scale).rounded(.down) + 0) / scale
      case "half": ((number * 2).rounded(.toNearestOrEven) + 0) / 2
      case _ where places < 0: (number / step).rounded(.toNearestOrEven) * step
      // By way of the digits, since 0.35 is a little below a half and 0.35 * 10 is not.
      default: Double(number.fixed(places: places)) ?? number
      }
    return places == 0 ? try truncated(rounded) : try Value(finite: rounded)
  }
}

extension Call {
  /// The operand as a number. Python takes `nan` as one, so no default replaces it.
  fileprivate var number: Double? {
    get throws {
      if let text = operand.text?.trimmed(), text.isFailedReading, Double(text) != nil {
        throw RenderError.noReading
      }
      return operand.spelledNumber
    }
  }
}
