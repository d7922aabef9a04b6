import TextKit

/// The path to a value in a payload: `DS18B20.Temperature`, `a[0].b`, `a.0.b` or
/// `["key.with.dot"]`, with an optional leading `$`.
public struct JSONPath: Equatable, Sendable {
  /// The path as it was written.
  public let text: String
  private let steps: [JSONStep]

  public init?(_ text: String) {
    var rest = Substring(text).unicodeScalars
    // A key such as `$state` keeps its dollar.
    if text == "$" || text.hasPrefix("$.") || text.hasPrefix("$[") {
      rest.removeFirst()
    } else if rest.first != "[" {
      rest = Substring("." + text).unicodeScalars
    }
    var steps: [JSONStep] = []
    while let mark = rest.popFirst() {
      if mark == ".", rest.first == "[" { continue }
      guard let step = Self.step(after: mark, from: &rest) else { return nil }
      steps.append(step)
    }
    self.text = text
    self.steps = steps
  }

  /// What the path leads to, or nil if it is missing.
  public func value(in root: JSONValue) -> JSONValue? {
    value(in: root) { members, key, _ in members.last { $0.key == key }?.value }
  }

  /// The same, for a caller that has a faster way to find a key in the object at a place.
  public func value(
    in root: JSONValue,
    find: ([JSONMember], _ key: String, _ place: ArraySlice<JSONStep>) -> JSONValue?
  ) -> JSONValue? {
    steps.indices.reduce(Optional(root)) { value, depth in
      switch steps[depth] {
      case .index(let index): value?[index]
      case .key(let key):
        value?.members.flatMap { find($0, key, steps[..<depth]) } ?? Int(key).flatMap { value?[$0] }
      }
    }
  }

  private static func step(after mark: Unicode.Scalar, from rest: inout Substring.UnicodeScalarView)
    -> JSONStep?
  {
    if mark == "." {
      let key = rest.take { $0 != "." && $0 != "[" && $0 != "]" }
      return key.isEmpty ? nil : .key(key)
    }
    guard mark == "[" else { return nil }
    guard let quote = rest.first, quote == "\"" || quote == "'" else {
      let index = Int(rest.take { "0"..."9" ~= $0 })
      return rest.popFirst() == "]" ? index.map(JSONStep.index) : nil
    }
    rest.removeFirst()
    let key = rest.take { $0 != quote }
    return rest.popFirst() == quote && rest.popFirst() == "]" ? .key(key) : nil
  }
}
