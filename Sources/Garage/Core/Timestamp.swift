import TextKit

/// A wall-clock time in a zone, to the second.
package struct Timestamp: Equatable, Sendable {
  private let local: Int
  private let offset: Int

  /// `offset` is how far the zone is ahead of UTC, in seconds.
  package init(_ wall: Seconds, offset: Int) {
    local = max(0, Int(min(max(wall, 0), 1e11)) + offset)
    self.offset = offset
  }

  /// `2026-03-02T18:02:11+01:00`
  package var iso: String {
    let minutes = abs(offset) / 60
    let zone =
      "\(offset < 0 ? "-" : "+")\((minutes / 60).padded(to: 2)):\((minutes % 60).padded(to: 2))"
    return "\(date)T\(timeOfDay)\(zone)"
  }

  /// `18:02:11`
  package var timeOfDay: String {
    [local / 3600 % 24, local / 60 % 60, local % 60].map { $0.padded(to: 2) }.joined(separator: ":")
  }

  /// `2026-03-02`
  package var date: String {
    var (year, day) = (1970, local / 86400)
    var isLeap: Bool { year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) }
    while day >= (isLeap ? 366 : 365) { (year, day) = (year + 1, day - (isLeap ? 366 : 365)) }
    var month = 1
    for length in [31, isLeap ? 29 : 28, 31, 30, 31, 30, 31, 31, 30, 31, 30] {
      guard day >= length else { break }
      (month, day) = (month + 1, day - length)
    }
    return "\(year)-\(month.padded(to: 2))-\((day + 1).padded(to: 2))"
  }
}
