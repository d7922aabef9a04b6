import JSON
import TextKit

/// A point in time on both clocks. Durations use `uptime`; `wall` only labels events.
package struct Instant: Equatable, Sendable {
  package var uptime: Seconds
  package var wall: Seconds

  package init(uptime: Seconds, wall: Seconds) {
    self.uptime = uptime
    self.wall = wall
  }

  package func age(at now: Instant) -> Seconds { max(0, now.uptime - uptime) }

  /// With the label that the clock gives it `now`, if that was set after this moment. One of an
  /// earlier boot has only its label to go by.
  package func corrected(by now: Instant) -> Instant {
    let label = now.wall - (now.uptime - uptime)
    return uptime > 0 && abs(label - wall) > 2
      ? Instant(uptime: uptime, wall: label.rounded()) : self
  }

  package static func + (moment: Instant, delay: Seconds) -> Instant {
    Instant(uptime: moment.uptime + delay, wall: moment.wall + delay)
  }
}

/// Stores moments so that they keep their age across runs, clock steps and reboots.
package struct InstantCoder: Sendable {
  private let boot: String
  private let now: Instant

  package init(boot: String, now: Instant) {
    self.boot = boot
    self.now = now
  }

  package func encode(_ moment: Instant?) -> JSONValue {
    guard let moment = moment?.corrected(by: now) else { return .null }
    return [
      "wall": JSONValue(moment.wall), "uptime": JSONValue(moment.uptime), "boot": .string(boot),
    ]
  }

  /// Whether a decoded moment shows that the clock is behind, so that its age cannot be known.
  package func isAhead(_ moment: Instant) -> Bool { moment.uptime <= 0 && moment.wall > now.wall }

  /// The latest that a moment can have been, whatever has happened to the wall clock.
  func decodeLatest(_ value: JSONValue?) -> Instant? {
    decode(value).map { Instant(uptime: max(0, $0.uptime), wall: $0.wall) }
  }

  package func decode(_ value: JSONValue?) -> Instant? {
    guard let wall = value?["wall"]?.double, (0...1e11).contains(wall),
      let uptime = value?["uptime"]?.double, abs(uptime) < 1e11
    else { return nil }
    if value?["boot"]?.string == boot, uptime <= now.uptime {
      return Instant(uptime: uptime, wall: wall)
    }
    // Whatever the wall clock says, an earlier boot ended before this one began.
    return Instant(uptime: min(0, now.uptime - (now.wall - wall)), wall: wall)
  }
}
