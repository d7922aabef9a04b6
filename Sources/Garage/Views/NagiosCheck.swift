import GarageCore
import TextKit

/// The answer of a Nagios or Icinga plugin: how long each door has been open.
package struct NagiosCheck: Equatable, Sendable {
  /// The raw value is the exit code.
  package enum Level: Int32, Sendable {
    case ok, warning, critical, unknown

    /// A door that cannot be heard must not hide one that is critical.
    fileprivate var rank: Int32 { self == .critical ? 4 : rawValue }
  }

  package struct Thresholds: Equatable, Sendable {
    package var warning: Seconds?
    package var critical: Seconds?
    fileprivate let isGiven: Bool

    /// With neither, a door may be open for 10 minutes, and is critical after 30.
    package init(warning: Seconds?, critical: Seconds?) {
      isGiven = warning != nil || critical != nil
      (self.warning, self.critical) = isGiven ? (warning, critical) : (600, 1800)
    }
  }

  private struct Finding {
    let level: Level
    let text: String
    var figure: String?
  }

  package let level: Level
  /// One line, without its end.
  package let text: String

  /// The answer when nothing could be checked.
  package init(failure: String) {
    level = .unknown
    text = "UNKNOWN: \(Self.plain(failure))"
  }

  package init(_ statuses: [DeviceStatus], _ thresholds: Thresholds, at now: Instant) {
    let findings = statuses.map { Self.finding(on: $0, thresholds, at: now) }
      .sorted { $0.level.rank > $1.level.rank }
    let figures = findings.compactMap(\.figure).joined(separator: " ")
    level = findings.first?.level ?? .unknown
    text =
      "\(["OK", "WARNING", "CRITICAL", "UNKNOWN"][Int(level.rawValue)]): "
      + Self.plain(findings.map(\.text).joined(separator: ", "))
      + (figures.isEmpty ? "" : " | \(figures)")
  }

  private static func finding(on status: DeviceStatus, _ thresholds: Thresholds, at now: Instant)
    -> Finding
  {
    let name = status.name
    guard let value = status.state.value?.text else {
      return Finding(level: .unknown, text: "\(name) is \(status.state.text)")
    }
    guard status.opensAndCloses else {
      if thresholds.isGiven, status.device.kind == .sensor, status.state.value?.number == nil {
        return Finding(
          level: .unknown,
          text:
            "\(name) is \(value.clipped(to: 80)); to time that, map its words to open and closed")
      }
      let unit = status.device.unit
      return Finding(
        level: .ok, text: "\(name) is \(value.clipped(to: 80))" + (unit.map { " \($0)" } ?? ""),
        figure: Double(reading: value).flatMap(number).map {
          "\(label(name))=\($0)\(unit == "%" ? "%" : "")"
        })
    }
    if let caveat = status.caveat { return Finding(level: .unknown, text: caveat) }
    let isClosed = ["closed", "close"].contains(value.lowercased())
    let age = isClosed ? 0 : status.since?.age(at: now) ?? 0
    let limits = [thresholds.warning, thresholds.critical].map { $0.flatMap(number) ?? "" }
    let figure = "\(label(name))=\(Int(age))s;\(limits[0]);\(limits[1]);0"
    if isClosed {
      let text = "\(name) is closed" + (status.isAssumed ? " (assumed)" : "")
      return Finding(level: .ok, text: text, figure: figure)
    }

    let passed = { (limit: Seconds?) in limit.map { age >= $0 } ?? false }
    let level: Level =
      passed(thresholds.critical) ? .critical : passed(thresholds.warning) ? .warning : .ok
    if level == .ok, !status.isSinceExact {
      return Finding(level: .unknown, text: "\(name) is \(value), but nobody saw since when")
    }
    let time = (status.isSinceExact ? "" : "at least ") + age.ageText
    return Finding(level: level, text: "\(name) has been \(value) for \(time)", figure: figure)
  }

  /// A bar would start the performance data.
  private static func plain(_ text: String) -> String {
    String(String.UnicodeScalarView(text.escaped.unicodeScalars.map { $0 == "|" ? "¦" : $0 }))
  }

  private static func label(_ name: String) -> String {
    let spellings: [Unicode.Scalar: String] = ["'": "''", "=": "_"]
    return "'\(plain(name).unicodeScalars.map { spellings[$0] ?? String($0) }.joined())'"
  }

  /// Performance data has no exponents.
  private static func number(_ value: Double) -> String? {
    let text = ((value * 1000).rounded() / 1000).plainText
    return text.utf8.allSatisfy("-.0123456789".utf8.contains) ? text : nil
  }
}

extension DeviceStatus {
  /// Whether it is a door, or a contact that says so in words.
  package var opensAndCloses: Bool {
    device.kind == .door || ["open", "closed", "close"].contains(state.text.lowercased())
  }
}
