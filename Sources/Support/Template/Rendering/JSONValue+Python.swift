import JSON
import TextKit

// Templates are written for Python, so values print, compare and count as true by its rules.
extension JSONValue {
  var printed: String {
    switch self {
    case .null: "None"
    case .bool(let truth): truth ? "True" : "False"
    case .string(let text): text
    case .number(let literal):
      literal.contains(where: ".eE".contains) ? double?.description ?? literal : literal
    case .array, .object: compact
    }
  }

  var isTrue: Bool {
    switch self {
    case .null: false
    case .bool(let truth): truth
    case .string(let text): !text.isEmpty
    case .number: double != 0
    case .array(let elements): !elements.isEmpty
    case .object(let members): !members.isEmpty
    }
  }

  /// The number that this is, or that its text spells.
  var numeric: Double? {
    double ?? bool.map { $0 ? 1 : 0 } ?? Double(decimal: string?.trimmed() ?? "")
  }

  func isSame(as other: JSONValue) -> Bool {
    guard string == nil, other.string == nil, let left = numeric, let right = other.numeric
    else { return self == other }
    return left == right
  }
}
