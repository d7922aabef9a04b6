import TextKit

/// A JSON value that keeps the order of keys and the spelling of numbers.
public enum JSONValue: Equatable, Sendable {
  case null
  case bool(Bool)
  /// The literal as it was written, so that `21.50` and 64-bit ids lose nothing.
  case number(String)
  case string(String)
  case array([JSONValue])
  case object([JSONMember])
}

/// One key of an object, with its value.
public struct JSONMember: Equatable, Sendable {
  public var key: String
  public var value: JSONValue

  public init(_ key: String, _ value: JSONValue) {
    self.key = key
    self.value = value
  }
}

extension JSONValue {
  public init(_ text: String?) { self = text.map(Self.string) ?? .null }

  public init(_ truth: Bool?) { self = truth.map(Self.bool) ?? .null }

  public init(_ number: Int?) { self = number.map { .number(String($0)) } ?? .null }

  /// JSON has no infinity and no NaN, so they give null, as nil does.
  public init(_ number: Double?) {
    self = number.flatMap { $0.isFinite ? .number($0.plainText) : nil } ?? .null
  }

  /// An object's member; of a repeated key, the last. Assigning nil removes the key, and
  /// assigning a value to anything but an object makes it one.
  public subscript(key: String) -> JSONValue? {
    get { members?.last { $0.key == key }?.value }
    set {
      guard newValue != nil || members != nil else { return }
      var members = members ?? []
      self = .null  // Leaves one owner, so that the members change in place.
      switch (newValue, members.lastIndex { $0.key == key }) {
      case (let value?, let index?): members[index].value = value
      case (let value?, nil): members.append(JSONMember(key, value))
      case (nil, _): members.removeAll { $0.key == key }
      }
      self = .object(members)
    }
  }

  /// An array's element, or nil if there is none at `index`.
  public subscript(index: Int) -> JSONValue? {
    array.flatMap { $0.indices.contains(index) ? $0[index] : nil }
  }

  public var string: String? {
    if case .string(let text) = self { text } else { nil }
  }

  public var bool: Bool? {
    if case .bool(let truth) = self { truth } else { nil }
  }

  /// The number, if it is finite as a `Double`.
  public var double: Double? {
    if case .number(let literal) = self { Double(decimal: literal) } else { nil }
  }

  /// The number, if it is whole and fits: `3`, `3.0` or `3e2`.
  public var int: Int? {
    guard case .number(let literal) = self else { return nil }
    return Int(literal) ?? double.flatMap { abs($0) < 0x1p53 ? Int(exactly: $0) : nil }
  }

  public var array: [JSONValue]? {
    if case .array(let elements) = self { elements } else { nil }
  }

  public var members: [JSONMember]? {
    if case .object(let members) = self { members } else { nil }
  }

  /// A string's text, a number's literal, "true" or "false"; nil for anything else.
  public var scalarText: String? {
    switch self {
    case .string(let text), .number(let text): text
    case .bool(let truth): String(truth)
    case .null, .array, .object: nil
    }
  }
}
