import JSON
import TextKit

extension Filter {
  /// The filtered value, or nil if the filter cannot take it.
  func applied(to value: JSONValue) -> JSONValue? {
    switch self {
    case .fallback: return value
    case .int(let fallback): return value.numeric.flatMap(Self.whole) ?? fallback
    case .float(let fallback): return value.numeric.map(Self.fractional) ?? fallback
    case .round(let digits):
      guard let number = value.numeric.map({ Self.rounded($0, to: digits) }) else { return nil }
      return digits == 0 ? Self.whole(number) : Self.fractional(number)
    case .lower: return .string(value.printed.lowercased())
    case .upper: return .string(value.printed.uppercased())
    case .trim: return .string(value.printed.trimmed())
    case .string: return .string(value.printed)
    case .truncate(let length, let end):
      guard let scalars = value.string?.unicodeScalars else { return nil }
      guard scalars.count > length else { return value }
      return .string(String(scalars.prefix(length - end.unicodeScalars.count)) + end)
    }
  }

  private static func whole(_ number: Double) -> JSONValue? {
    Int(exactly: number.rounded(.towardZero)).map { JSONValue($0) }
  }

  private static func fractional(_ number: Double) -> JSONValue { .number(number.description) }

  /// Rounds as Python does: a true half goes to the even side, and 0.35 is a little below a half.
  private static func rounded(_ number: Double, to digits: Int) -> Double {
    let scale = (0..<digits).reduce(1.0) { scale, _ in scale * 10 }
    let scaled = number * scale
    guard abs(scaled) < 0x1p52 else { return number }
    let lost = (-scaled).addingProduct(number, scale)
    guard abs(scaled - scaled.rounded()) == 0.5, lost != 0 else {
      return scaled.rounded(.toNearestOrEven) / scale
    }
    return scaled.rounded(lost > 0 ? .up : .down) / scale
  }
}
