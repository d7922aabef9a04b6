import GarageCore
import JSON
import TextKit

/// When and where output is read: ages count from `now`, and times are shown in its zone.
package struct TimeFormatter {
  package var now: Instant
  private let zoneOffset: (Seconds) -> Int

  package init(now: Instant, zoneOffset: @escaping (Seconds) -> Int) {
    self.now = now
    self.zoneOffset = zoneOffset
  }

  package func timestamp(_ moment: Instant) -> Timestamp {
    Timestamp(moment.wall, offset: zoneOffset(moment.wall))
  }

  package func age(_ moment: Instant) -> String { moment.age(at: now).ageText }

  func json(_ moment: Instant?) -> JSONValue { JSONValue(moment.map { timestamp($0).iso }) }
}
