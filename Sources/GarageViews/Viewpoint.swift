import GarageCore
import JSON
import TextKit

/// When and where output is read: ages count from `now`, and times are shown in its zone.
package struct Viewpoint {
  package var now: Moment
  private let zoneOffset: (Seconds) -> Int

  package init(now: Moment, zoneOffset: @escaping (Seconds) -> Int) {
    self.now = now
    self.zoneOffset = zoneOffset
  }

  package func timestamp(_ moment: Moment) -> Timestamp {
    Timestamp(moment.wall, offset: zoneOffset(moment.wall))
  }

  package func age(_ moment: Moment) -> String { moment.age(at: now).ageText }

  func json(_ moment: Moment?) -> JSONValue { JSONValue(moment.map { timestamp($0).iso }) }
}
