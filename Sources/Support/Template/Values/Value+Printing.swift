import TextKit

extension Value {
  /// Python's `str`. A null has none, since "None" would pass for a state.
  var printed: String {
    get throws { try text ?? present.representation }
  }

  /// Python's `repr`.
  private var representation: String {
    get throws {
      func joined(_ items: [Value]) throws -> String {
        try items.map { try $0.representation }.joined(separator: ", ")
      }
      switch self {
      case .undefined(let error): throw error
      case .null: return "None"
      case .bool(let truth): return truth ? "True" : "False"
      case .integer(let number): return String(number)
      case .digits(let digits): return digits
      // Swift turns to an exponent a little earlier than Python.
      case .float(let number) where (0x1p53..<1e16) ~= abs(number): return number.fixed(places: 1)
      case .float(let number): return number.description
      case .text(let text): return Self.quoted(text)
      case .list(let items): return "[\(try joined(items))]"
      case .tuple(let items): return "(\(try joined(items))\(items.count == 1 ? "," : ""))"
      case .dictionary(let entries, _):
        let pairs = try entries.map { "\(try $0.representation): \(try $1.representation)" }
        return "{\(pairs.joined(separator: ", "))}"
      }
    }
  }

  private static func quoted(_ text: String) -> String {
    let quote: Unicode.Scalar = text.contains("'") && !text.contains("\"") ? "\"" : "'"
    var inner = String.UnicodeScalarView()
    for scalar in text.unicodeScalars {
      if scalar == quote || scalar == "\\" { inner.append("\\") }
      inner.append(scalar)
    }
    return "\(quote)\(String(inner).escaped)\(quote)"
  }
}
