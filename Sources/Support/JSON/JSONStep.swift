/// One level of the path to a value: `["doors", 0, "name"]`.
public enum JSONStep: Hashable, Sendable {
  case key(String)
  case index(Int)
}

extension JSONStep: ExpressibleByStringLiteral {
  public init(stringLiteral key: String) { self = .key(key) }
}

extension JSONStep: ExpressibleByIntegerLiteral {
  public init(integerLiteral index: Int) { self = .index(index) }
}
