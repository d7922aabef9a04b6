import TextKit

/// One field of Python's two kinds of format, `'{:05.1f}'.format(x)` and `'%05.1f' % x`.
struct Format {
  private static let widest = 200

  private var fill: Character = " "
  private var alignment: Unicode.Scalar?
  private var showsPlus = false
  private var width = 0
  private var places: Int?
  private var type: Unicode.Scalar?

  static func braces(_ format: String, _ values: [Value], budget: Budget) throws -> String {
    var rest = Substring(format).unicodeScalars
    var (output, next) = ("", 0)
    while true {
      output += rest.take { $0 != "{" && $0 != "}" }
      guard let brace = rest.popFirst() else { return output }
      if rest.first == brace {
        output.unicodeScalars.append(rest.removeFirst())
        continue
      }
      let index = Int(rest.take { "0"..."9" ~= $0 }) ?? next
      next += 1
      var field = Format()
      if rest.skip(":") { field.readBraced(&rest) }
      guard brace == "{", rest.skip("}"), index < values.count else { throw unfit(format) }
      try budget.spend(on: values[index])
      output += try field.applied(to: values[index].present, in: format, budget: budget)
    }
  }

  static func percent(_ format: String, _ values: [Value], budget: Budget) throws -> String {
    var rest = Substring(format).unicodeScalars
    var (output, values) = ("", values[...])
    while true {
      output += rest.take { $0 != "%" }
      guard rest.skip("%") else { break }
      if rest.skip("%") {
        output += "%"
        continue
      }
      var field = Format()
      field.readFlagged(&rest)
      guard var value = try values.popFirst()?.present, field.type != nil else {
        throw unfit(format)
      }
      // Unlike a format in braces, this kind converts its value.
      if field.type == "s" { value = .text(try value.printed) }
      if field.type == "d", case .float(let number) = value {
        value = Int(exactly: number.rounded(.towardZero)).map(Value.integer) ?? value
      }
      output += try field.applied(to: value, in: format, budget: budget)
    }
    guard values.isEmpty else { throw unfit(format) }
    return output
  }

  private static func unfit(_ format: String) -> RenderError {
    .mismatch("the format \(format.quoted) does not suit its values")
  }

  private mutating func readBraced(_ rest: inout Substring.UnicodeScalarView) {
    let marks = "<>^".unicodeScalars
    if let mark = rest.dropFirst().first, marks.contains(mark), rest.first != "}" {
      fill = Character(rest.removeFirst())
    }
    if let mark = rest.first, marks.contains(mark) { alignment = rest.removeFirst() }
    showsPlus = rest.skip("+")
    if rest.skip("0"), fill == " " { fill = "0" }
    readSize(&rest)
  }

  private mutating func readFlagged(_ rest: inout Substring.UnicodeScalarView) {
    let flags = rest.take { $0 == "-" || $0 == "+" || $0 == "0" }
    showsPlus = flags.contains("+")
    readSize(&rest)
    if flags.contains("-") {
      alignment = "<"
    } else if flags.contains("0"), type != "s" {
      fill = "0"
    } else {
      alignment = ">"
    }
  }

  private mutating func readSize(_ rest: inout Substring.UnicodeScalarView) {
    width = Int(rest.take { "0"..."9" ~= $0 }) ?? 0
    if rest.skip(".") { places = Int(rest.take { "0"..."9" ~= $0 }) ?? 0 }
    if rest.first != "}" { type = rest.popFirst() }
  }

  private func applied(to value: Value, in format: String, budget: Budget) throws -> String {
    guard max(width, places ?? 0) <= Self.widest else { throw Self.unfit(format) }
    var body: String
    switch (type, value.integer, value.number) {
    case (nil, _, _) where places == nil, ("s", _, nil):
      body = String(try value.printed.unicodeScalars.prefix(places ?? .max))
    case ("d", let whole?, _) where places == nil: body = String(whole)
    case ("b", let whole?, _): body = String(whole, radix: 2)
    case ("x", let whole?, _), ("X", let whole?, _):
      body = String(whole, radix: 16, uppercase: type == "X")
    case ("f", _, let number?): body = number.fixed(places: places ?? 6)
    default: throw value.text?.isFailedReading == true ? .noReading : Self.unfit(format)
    }
    if showsPlus, value.number != nil, body.first != "-" { body = "+" + body }
    let gap = max(0, width - body.unicodeScalars.count)
    try budget.spend(gap + body.utf8.count)
    func padding(_ count: Int) -> String { String(repeating: fill, count: count) }
    switch alignment {
    case "^": return padding(gap / 2) + body + padding(gap - gap / 2)
    case "<": return body + padding(gap)
    case nil where value.number == nil: return body + padding(gap)
    case nil where fill == "0":
      let sign = body.prefix { $0 == "-" || $0 == "+" }
      return "\(sign)\(padding(gap))\(body[sign.endIndex...])"
    default: return padding(gap) + body
    }
  }
}

extension Substring.UnicodeScalarView {
  fileprivate mutating func skip(_ mark: Unicode.Scalar) -> Bool {
    first == mark && popFirst() != nil
  }
}
