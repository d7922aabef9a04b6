import GarageCore
import JSON
import TextKit

/// When and where output is read: ages count from `now`, and times are shown in its zone.
package struct TimeFormatter {
  package var now: Instant
  private let zoneOffset: Int?

  /// Without a `zoneOffset`, in seconds ahead of UTC, times are shown in the user's zone.
  package init(now: Instant, zoneOffset: Int? = nil) {
    self.now = now
    self.zoneOffset = zoneOffset
  }

  package func timestamp(_ time: Instant) -> Timestamp {
    Timestamp(time.corrected(by: now).wall, offset: zoneOffset)
  }

  package func age(_ moment: Instant) -> String { moment.age(at: now).ageText }

  package func json(hold: Hold?) -> JSONValue {
    hold.map {
      ["since": json($0.start), "until": json($0.end.map { now + ($0.uptime - now.uptime) })]
    } ?? .null
  }

  func json(_ moment: Instant?) -> JSONValue { JSONValue(moment.map { timestamp($0).iso }) }
}
