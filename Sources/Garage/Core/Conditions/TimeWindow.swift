import TextKit

/// A part of each day in local time, such as `22:00-06:00`. It has its start, and not its end.
package struct TimeWindow: Equatable, Sendable {
  /// Minutes since midnight.
  private let start: Int
  private let end: Int

  package init?(_ text: String) {
    let ends = text.split(omittingEmptySubsequences: false) { $0 == "-" || $0 == "–" }
    guard ends.count == 2, let start = Self.minute(ends[0]), let end = Self.minute(ends[1]),
      start != end
    else { return nil }
    self.start = start
    self.end = end
  }

  package var text: String {
    [start, end].map { "\(($0 / 60).padded(to: 2)):\(($0 % 60).padded(to: 2))" }
      .joined(separator: "-")
  }

  package func contains(_ time: Timestamp) -> Bool {
    guard let now = Self.minute(time.timeOfDay.prefix(5)) else { return true }
    return start < end ? (start..<end).contains(now) : now >= start || now < end
  }

  private static func minute(_ text: Substring) -> Int? {
    let parts = text.trimmed().split(separator: ":", omittingEmptySubsequences: false)
    guard parts.count == 2, parts[1].count == 2, let hour = UInt8(parts[0]),
      let minute = UInt8(parts[1]), minute < 60, hour < 24 || (hour == 24 && minute == 0)
    else { return nil }
    return Int(hour) * 60 + Int(minute)
  }
}
