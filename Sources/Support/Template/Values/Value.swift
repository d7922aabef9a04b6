import JSON
import TextKit

/// What an expression comes to. Templates are written for Python, so values print, compare and
/// count as true by its rules.
enum Value: Sendable {
  /// What is not there, with the error that using it gives.
  case undefined(RenderError)
  case null
  case bool(Bool)
  case integer(Int)
  /// An integer of more than 64 bits, such as a serial number. It is good only for printing.
  case digits(String)
  /// Always finite.
  case float(Double)
  case text(String)
  case list([Value])
  case tuple([Value])
  /// A large one from a payload also has the position of each key's bytes.
  case dictionary([(key: Value, value: Value)], positions: [[UInt8]: Int]? = nil)

  /// Up to this many members, searching an object is cheaper than indexing it.
  private static let fewMembers = 64

  init(_ json: JSONValue) {
    switch json {
    case .null: self = .null
    case .bool(let truth): self = .bool(truth)
    case .string(let text): self = .text(text)
    case .number(let literal) where literal.utf8.contains(where: ".eE".utf8.contains):
      self = json.double.map(Value.float) ?? .null
    case .number(let literal): self = Int(literal).map(Value.integer) ?? .digits(literal)
    case .array(let elements): self = .list(elements.map(Value.init))
    case .object(let members):
      let positions =
        members.count <= Self.fewMembers
        ? nil : Dictionary(zip(members.lazy.map { Array($0.key.utf8) }, 0...)) { _, last in last }
      self = .dictionary(members.map { (.text($0.key), Value($0.value)) }, positions: positions)
    }
  }

  init(finite number: Double) throws {
    guard number.isFinite else { throw RenderError.outOfRange }
    self = .float(number)
  }

  /// Why this cannot be computed with, if it is undefined or null.
  var absence: RenderError? {
    switch self {
    case .undefined(let error): error
    case .null: .noReading
    default: nil
    }
  }

  var present: Value {
    get throws {
      if let absence { throw absence }
      return self
    }
  }

  var isNull: Bool {
    if case .null = self { true } else { false }
  }

  var isUndefined: Bool { absence != nil && !isNull }

  var isTrue: Bool {
    switch self {
    case .undefined, .null: false
    case .bool, .integer, .digits, .float: number != 0
    case .text(let text): !text.isEmpty
    case .list(let items), .tuple(let items): !items.isEmpty
    case .dictionary(let entries, _): !entries.isEmpty
    }
  }

  var text: String? {
    if case .text(let text) = self { text } else { nil }
  }

  var bool: Bool? {
    if case .bool(let truth) = self { truth } else { nil }
  }

  var integer: Int? {
    if case .integer(let number) = self { number } else { bool.map { $0 ? 1 : 0 } }
  }

  var number: Double? {
    switch self {
    case .float(let number): number
    case .digits(let digits): Double(decimal: digits)
    default: integer.map(Double.init)
    }
  }

  /// The number that this is, or that its text spells.
  var spelledNumber: Double? { number ?? text.flatMap { Double(decimal: $0.trimmed()) } }

  /// The elements of a list or tuple.
  var items: [Value]? {
    switch self {
    case .list(let items), .tuple(let items): items
    default: nil
    }
  }

  var entries: [(key: Value, value: Value)]? {
    if case .dictionary(let entries, _) = self { entries } else { nil }
  }

  /// What a loop over it would give: characters, elements or keys.
  var elements: [Value] {
    get throws {
      let characters = text?.unicodeScalars.map { Value.text(String($0)) }
      guard let elements = characters ?? items ?? entries?.map(\.key) else { throw isNot("a list") }
      return elements
    }
  }

  func isNot(_ kind: String) -> RenderError {
    if text?.trimmed().isFailedReading == true { return .noReading }
    return absence ?? .mismatch("\(summary) is not \(kind)")
  }

  /// The value as an error message shows it.
  var summary: String { text?.quoted ?? ((try? printed) ?? "null").clipped(to: 40).escaped }
}

extension RenderError {
  static let outOfRange = RenderError.mismatch("a number is out of range")
}
