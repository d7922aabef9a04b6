/// A length of time, or a point on a clock.
public typealias Seconds = Double

extension Seconds {
  /// Ten years: longer than any wait, and short enough that no conversion overflows.
  public static let longestDuration: Seconds = 315_360_000

  /// How to write a duration, for error messages.
  public static let durationAdvice: String =
    "use seconds, or text such as 500ms, 90s, 10m or 1h30m, up to 3650d"

  /// Reads plain seconds, or amounts with units such as `500ms` and `1h30m`.
  public init?(duration text: String) {
    var rest = Substring(text.lowercased().filter { $0 != " " })
    var total = Double(decimal: text.trimmed()) ?? 0
    if Double(decimal: text.trimmed()) == nil {
      repeat {
        let digits = rest.prefix { !$0.isLetter }
        let unit = rest.dropFirst(digits.count).prefix(while: \.isLetter)
        guard let amount = Double(decimal: digits), amount >= 0, let scale = Self.scale(of: unit)
        else { return nil }
        total += amount * scale
        rest = rest.dropFirst(digits.count + unit.count)
      } while !rest.isEmpty
    }
    guard (0...Self.longestDuration).contains(total) else { return nil }
    self = total
  }

  /// An age for people, rounded down to its largest unit: "3 h".
  public var ageText: String {
    let whole = Int(Swift.min(Swift.max(0, self), Self.longestDuration))
    switch whole {
    case ..<60: return "\(whole) s"
    case ..<3600: return "\(whole / 60) min"
    case ..<172_800: return "\(whole / 3600) h"
    default: return "\(whole / 86400) d"
    }
  }

  /// A setting or a deadline for people: "1.5 s", "1 h 30 min".
  public var durationText: String {
    guard self >= 60 else { return "\(((Swift.max(0, self) * 100).rounded() / 100).plainText) s" }
    let whole = Int(Swift.min(self, Self.longestDuration).rounded())
    return [(whole / 3600, "h"), (whole / 60 % 60, "min"), (whole % 60, "s")]
      .filter { $0.0 > 0 }.map { "\($0) \($1)" }.joined(separator: " ")
  }

  private static func scale(of unit: Substring) -> Seconds? {
    switch unit {
    case "ms": 0.001
    case "s", "sec": 1
    case "m", "min": 60
    case "h": 3600
    case "d": 86400
    default: nil
    }
  }
}

extension Seconds {
  /// The interval of all housekeeping. With the broker's pings it stays under a wake-up a second.
  public static let tick: Seconds = 1.25
}
