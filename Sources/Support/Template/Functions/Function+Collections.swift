extension Function {
  static let collections: [Function] = [
    // With a literal key it is a step of a path, which `Renderer` takes itself.
    Function("get", as: .method, parameters: ["key", "default"], required: 1) { call in
      guard call.operand.entries != nil else { throw call.operand.isNot("a dictionary") }
      let key = try call.required(0).present
      guard key.entries == nil else { throw key.isNot("a key") }
      return try call.operand.item(key) ?? call[1] ?? .null
    },
    Function("length", "count", as: .filter) { .integer(try $0.operand.elements.count) },
    Function("list", as: .filter) { .list(try $0.operand.elements) },
    Function("first", as: .filter) { try $0.operand.elements.first ?? .undefined(.missing) },
    Function("last", as: .filter) { try $0.operand.elements.last ?? .undefined(.missing) },
    Function("join", as: .filter, parameters: ["d"]) { call in
      let (elements, separator) = (try call.operand.elements, try call[0]?.printed ?? "")
      try call.budget.spend(elements.count * separator.utf8.count)
      return .text(try elements.map { try $0.printed }.joined(separator: separator))
    },
    extreme("min") { try $0.precedes($1) }, extreme("max") { try $1.precedes($0) },
  ]

  /// Of a list, or of all its arguments. Only numbers are taken.
  private static func extreme(
    _ name: String, _ beats: @escaping @Sendable (Value, Value) throws -> Bool
  ) -> Function {
    Function(name, as: .filter, .global, parameters: nil) { call in
      let others = call.arguments.compactMap { $0 }
      let candidates = others.isEmpty ? try call.operand.elements : [call.operand] + others
      if let stray = candidates.first(where: { $0.number == nil }) { throw stray.isNot("a number") }
      return try candidates.min(by: beats) ?? .undefined(.missing)
    }
  }
}
