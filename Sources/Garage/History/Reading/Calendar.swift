import TextKit

/// Days and times of day in one zone. A day is a number, counted from 1 January 1970.
package struct Calendar: Sendable {
  package let now: Seconds
  private let zoneOffset: Int?

  /// Without a `zoneOffset`, in seconds ahead of UTC, it is the user's zone.
  package init(now: Seconds, zoneOffset: Int? = nil) {
    self.now = now
    self.zoneOffset = zoneOffset
  }

  package var today: Int { day(of: now) }

  func offset(at time: Seconds) -> Int { zoneOffset ?? Timestamp(time).offset }

  func day(of time: Seconds) -> Int {
    Int(((time + Seconds(offset(at: time))) / .day).rounded(.down))
  }

  /// When the clock shows this. In the hour that it skips there is none, and in the hour that it
  /// repeats there are two.
  func times(on day: Int, at timeOfDay: Seconds) -> [Seconds] {
    let local = Seconds(day) * .day + timeOfDay
    let offsets = [offset(at: local - .day), offset(at: local + .day)]
    return offsets.prefix(offsets[0] == offsets[1] ? 1 : 2)
      .filter { offset(at: local - Seconds($0)) == $0 }.map { local - Seconds($0) }
  }

  /// The first time at which the clock shows this, or has skipped it.
  package func time(on day: Int, at timeOfDay: Seconds = 0) -> Seconds {
    let local = Seconds(day) * .day + timeOfDay
    return times(on: day, at: timeOfDay).first ?? local - Seconds(offset(at: local - .day))
  }

  /// `format` is for `strftime`.
  func text(of time: Seconds, _ format: String) -> String {
    Timestamp(time, offset: zoneOffset).formatted(format)
  }

  /// `Fri 25 Dec`, with the year if it is not this one.
  func name(of day: Int) -> String {
    let date = Timestamp(Seconds(day) * .day, offset: 0)
    let isThisYear = date.year == Timestamp(now, offset: zoneOffset).year
    return date.formatted(isThisYear ? "%a %e %b" : "%a %e %b %Y")
  }

  /// `18:02`, or `18:02:11`.
  func timeOfDay(_ time: Seconds, withSeconds: Bool = false) -> String {
    let second = Int(time + Seconds(offset(at: time))) % 86400
    return Self.clock(second, withSeconds: withSeconds)
  }

  /// It writes the digits itself, as a list has them in every row.
  static func clock(_ second: Int, withSeconds: Bool) -> String {
    String(unsafeUninitializedCapacity: 9) { text in
      for (place, divisor) in [(0, 3600), (3, 60), (6, 1)] {
        let part = UInt8(max(0, second) / divisor % 60)
        (text[place], text[place + 1]) = (0x30 + part / 10, 0x30 + part % 10)
        text[place + 2] = UInt8(ascii: ":")
      }
      return withSeconds ? 8 : 5
    }
  }

  /// `Fri 25 Dec 18:02`
  package func moment(_ time: Seconds) -> String {
    name(of: day(of: time)).split(separator: " ").joined(separator: " ") + " " + timeOfDay(time)
  }

  /// A time after `start`, with as much of its date as tells them apart.
  func end(_ time: Seconds, after start: Seconds) -> String {
    switch day(of: time) - day(of: start) {
    case 0: timeOfDay(time)
    case 1...6: text(of: time, "%a %R")
    default: text(of: time, "%F %R")
    }
  }
}
