import TextKit

/// A part of each day, such as `22:00-06:00` or `sunset-sunrise`. It has its start, and not its end.
package struct TimeWindow: Equatable, Sendable {
  package let start: TimeOfDay
  package let end: TimeOfDay

  package init?(_ typed: String, at location: Location? = nil) {
    let text: [Character] = typed.prefix(100).map { $0 == "–" ? "-" : $0 }
    // An offset may have a dash too.
    for dash in text.indices where text[dash] == "-" {
      guard let start = TimeOfDay(String(text[..<dash]), at: location),
        let end = TimeOfDay(String(text[(dash + 1)...]), at: location), start != end
      else { continue }
      self.start = start
      self.end = end
      return
    }
    return nil
  }

  package var text: String { "\(start.text)-\(end.text)" }

  /// Whether it can have this time in any season. With both the sun and the clock, that depends on
  /// the zone.
  package func mayContain(_ time: TimeOfDay) -> Bool {
    switch (start, end, time) {
    case (.clock, .clock, .clock), (.sun, .sun, .sun):
      stride(from: 10, to: 375, by: 15).contains { contains(time.time(on: $0, zone: 0), zone: 0) }
    default: true
    }
  }

  /// `zone` is how far local time is ahead of UTC.
  package func contains(_ wall: Seconds, zone: Int) -> Bool {
    let today = Int(((wall + Seconds(zone)) / 86400).rounded(.down))
    return (today - 2...today + 1).contains { day in
      start.time(on: day, zone: zone) <= wall
        && wall < end.time(on: endsNextDay ? day + 1 : day, zone: zone)
    }
  }

  /// It does not depend on the season: once the sun sets after 22:00, `sunset-22:00` is empty, and
  /// not nearly a whole day.
  private var endsNextDay: Bool {
    switch (start, end) {
    case (.clock, .clock), (.sun, .sun): end.usualTime < start.usualTime
    default: end.usualTime < start.usualTime - 3.5 * 3600
    }
  }
}
