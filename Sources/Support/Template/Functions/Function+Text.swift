import JSON
import TextKit

extension Function {
  // A filter prints its operand first. A method needs text.
  static let texts: [Function] = [
    Function("string", as: .filter) { .text(try $0.operand.printed) },
    Function("lower", as: .filter) { .text(try $0.operand.printed.lowercased()) },
    Function("lower", as: .method) { .text(try $0.text.lowercased()) },
    Function("upper", as: .filter) { .text(try $0.operand.printed.uppercased()) },
    Function("upper", as: .method) { .text(try $0.text.uppercased()) },
    Function("capitalize", as: .filter) {
      .text(try $0.operand.printed.lowercased().capitalizedFirst)
    },
    Function("title", as: .filter) { .text(titled(try $0.operand.printed)) },
    Function("trim", as: .filter, parameters: ["chars"]) { try strip($0.operand.printed, $0) },
    Function("strip", as: .method, parameters: ["chars"]) { try strip($0.text, $0) },
    Function("replace", as: .filter, parameters: ["old", "new", "count"], required: 2) {
      try replace($0.required(0).printed, by: $0.required(1).printed, in: $0.operand.printed, $0)
    },
    Function("replace", as: .method, parameters: ["old", "new", "count"], required: 2) {
      try replace($0.text(0) ?? "", by: $0.text(1) ?? "", in: $0.text, $0)
    },
    Function("startswith", as: .method, parameters: ["prefix"], required: 1) {
      .bool(try $0.text.utf8.starts(with: ($0.text(0) ?? "").utf8))
    },
    Function("endswith", as: .method, parameters: ["suffix"], required: 1) {
      .bool(try $0.text.utf8.reversed().starts(with: ($0.text(0) ?? "").utf8.reversed()))
    },
    Function("split", as: .method, parameters: ["sep", "maxsplit"]) {
      .list(try split($0).map(Value.text))
    },
    Function("truncate", as: .filter, parameters: ["length", "killwords", "end", "leeway"]) {
      .text(try truncate($0))
    },
    Function("format", as: .method, parameters: nil) {
      .text(try Format.braces($0.text, $0.arguments.compactMap { $0 }, budget: $0.budget))
    },
    Function("format", as: .filter, parameters: nil) {
      .text(try Format.percent($0.text, $0.arguments.compactMap { $0 }, budget: $0.budget))
    },
    Function("from_json", as: .filter, .global, parameters: ["default"]) { call in
      let parsed = try? JSONValue(parsing: Array(try call.text.utf8))
      return try call.converted(parsed.map(Value.init), to: "JSON", default: 0)
    },
  ]

  private static func titled(_ text: String) -> String {
    var startsWord = true
    return text.map { character in
      defer { startsWord = character.isWhitespace || "-({[<".contains(character) }
      return startsWord ? character.uppercased() : character.lowercased()
    }.joined()
  }

  private static func strip(_ text: String, _ call: Call) throws -> Value {
    guard let padding = try call.text(0).map({ Set($0.unicodeScalars) }) else {
      return .text(text.trimmed())
    }
    return .text(text.trimmed(padding.contains))
  }

  private static func replace(_ old: String, by new: String, in text: String, _ call: Call) throws
    -> Value
  {
    guard !old.isEmpty else { throw RenderError.mismatch("it replaces empty text") }
    let pieces = try text.split(at: old, limit: limit(call.integer(2)), budget: call.budget)
    try call.budget.spend((pieces.count - 1) * new.utf8.count)
    return .text(pieces.joined(separator: new))
  }

  private static func split(_ call: Call) throws -> [String] {
    let most = limit(try call.integer(1))
    guard call[0]?.isNull == false, let separator = try call.text(0) else {
      var rest = Substring(try call.text).unicodeScalars.drop(while: \.properties.isWhitespace)
      var words: [String] = []
      while !rest.isEmpty {
        let isLast = words.count == most
        words.append(rest.take { isLast || !$0.properties.isWhitespace })
        rest = rest.drop(while: \.properties.isWhitespace)
      }
      return words
    }
    guard !separator.isEmpty else { throw RenderError.mismatch("it splits at empty text") }
    return try call.text.split(at: separator, limit: most, budget: call.budget)
  }

  /// A negative count means no limit.
  private static func limit(_ count: Int?) -> Int { count.flatMap { $0 < 0 ? nil : $0 } ?? .max }

  private static func truncate(_ call: Call) throws -> String {
    let scalars = try call.text.unicodeScalars
    let (length, end) = (try call.integer(0) ?? 255, try call.text(2) ?? "...")
    let leeway = try call.integer(3) ?? 5
    guard length >= end.unicodeScalars.count, leeway >= 0 else { throw RenderError.outOfRange }
    guard scalars.count - length > leeway else { return String(scalars) }
    var kept = scalars.prefix(length - end.unicodeScalars.count)
    if call[1]?.isTrue != true, let space = kept.lastIndex(of: " ") { kept = kept[..<space] }
    return String(kept) + end
  }
}
