// There is no nil literal: it would make `value["key"] == nil` ambiguous.

extension JSONValue: ExpressibleByStringInterpolation {
  public init(stringLiteral text: String) { self = .string(text) }
}

extension JSONValue: ExpressibleByIntegerLiteral {
  public init(integerLiteral number: Int) { self.init(Optional(number)) }
}

extension JSONValue: ExpressibleByFloatLiteral {
  public init(floatLiteral number: Double) { self.init(Optional(number)) }
}

extension JSONValue: ExpressibleByBooleanLiteral {
  public init(booleanLiteral truth: Bool) { self = .bool(truth) }
}

extension JSONValue: ExpressibleByArrayLiteral {
  public init(arrayLiteral elements: JSONValue...) { self = .array(elements) }
}

extension JSONValue: ExpressibleByDictionaryLiteral {
  public init(dictionaryLiteral members: (String, JSONValue)...) {
    self = .object(members.map { JSONMember($0, $1) })
  }
}
