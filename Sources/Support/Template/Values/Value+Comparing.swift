extension Value {
  func equals(_ other: Value) -> Bool {
    switch (self, other) {
    case (.null, .null): true
    // Swift's `==` would take two spellings of an accent as the same.
    case (.text(let one), .text(let other)), (.digits(let one), .digits(let other)):
      one.utf8.elementsEqual(other.utf8)
    case (.integer(let one), .integer(let other)): one == other
    case (.list(let one), .list(let other)), (.tuple(let one), .tuple(let other)):
      one.elementsEqual(other) { $0.equals($1) }
    case (.dictionary(let one, _), .dictionary(let other, _)):
      Self.sorted(one).elementsEqual(Self.sorted(other)) {
        $0.key.equals($1.key) && $0.value.equals($1.value)
      }
    default: number != nil && number == other.number
    }
  }

  private static func sorted(_ entries: [(key: Value, value: Value)]) -> [(
    key: Value, value: Value
  )] {
    entries.sorted { ($0.key.text ?? $0.key.summary) < ($1.key.text ?? $1.key.summary) }
  }

  func precedes(_ other: Value) throws -> Bool {
    if let one = text, let other = other.text {
      return one.utf8.lexicographicallyPrecedes(other.utf8)
    }
    if let one = integer, let other = other.integer { return one < other }
    guard let one = number else { throw isNot("a number") }
    guard let another = other.number else { throw other.isNot("a number") }
    return one < another
  }

  /// An element or entry. A negative index counts from the end.
  func item(_ key: Value) throws -> Value? {
    if case .dictionary(let entries, let positions?) = self {
      return key.text.flatMap { positions[Array($0.utf8)] }.map { entries[$0].value }
    }
    if let entries { return entries.last { $0.key.equals(key) }?.value }
    guard let index = key.integer, text != nil || items != nil else { return nil }
    let elements = try elements
    let place = index < 0 ? index + elements.count : index
    return elements.indices.contains(place) ? elements[place] : nil
  }

  func slice(from start: Value?, to end: Value?) throws -> Value {
    guard entries == nil else { throw isNot("a list") }
    let elements = try elements
    func place(_ bound: Value) throws -> Int {
      guard let index = bound.integer else { throw bound.isNot("a whole number") }
      return index < 0 ? max(0, index + elements.count) : min(index, elements.count)
    }
    let part = Array(
      elements.prefix(try end.map(place) ?? .max).dropFirst(try start.map(place) ?? 0))
    if case .tuple = self { return .tuple(part) }
    return text == nil ? .list(part) : .text(part.compactMap(\.text).joined())
  }
}

extension Comparison {
  /// A null is like nothing else only where the template names `none`. Otherwise `x != 'open'`
  /// would hold for a device that does not know.
  func holds(_ left: Value, _ right: Value, allowingNull: Bool, budget: Budget) throws -> Bool {
    let allowsNull = allowingNull || right.items?.contains(where: \.isNull) == true
    for side in [left, right] where !(side.isNull && allowsNull) { _ = try side.present }
    switch self {
    case .equal: return left.equals(right)
    case .unequal: return !left.equals(right)
    case .less: return try left.precedes(right)
    case .atMost: return try !right.precedes(left)
    case .greater: return try right.precedes(left)
    case .atLeast: return try !left.precedes(right)
    case .within, .outside:
      guard let whole = right.text else {
        let elements = try right.elements
        if left.entries != nil { for _ in elements { try budget.spend(on: left) } }
        return elements.contains(where: left.equals) == (self == .within)
      }
      guard let part = left.text else { throw left.isNot("text") }
      let isFound = try part.isEmpty || whole.split(at: part, limit: 1, budget: budget).count > 1
      return isFound == (self == .within)
    }
  }
}
