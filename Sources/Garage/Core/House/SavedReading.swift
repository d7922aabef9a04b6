import JSON
import TextKit

/// The last state that a device was seen in. It outlives the run, and never counts as current.
package struct SavedReading: Equatable, Sendable {
  /// After this long with nobody looking, the state may have changed and changed back.
  package static let longestGap: Seconds = 15 * 60

  package var value: String
  package var since: Instant
  package var isSinceExact: Bool
  /// When somebody last knew it to be current.
  package var seen: Instant
  /// When the last live message came.
  package var updated: Instant?
  /// Whether its controller said that it had measured nothing.
  package var isAssumed: Bool = false
  /// What a door's controller last said that its states rest on.
  var sensing: Sensing?

  package init(_ value: String, since: Instant, isSinceExact: Bool = false) {
    self.value = value
    self.since = since
    self.isSinceExact = isSinceExact
    seen = since
  }

  /// The time to show. Seeing a retained message again does not make it newer.
  package var time: Instant { updated ?? since }

  /// The record after `value` was seen, where `earlier` was on file.
  static func following(_ earlier: SavedReading?, value: String, origin: Origin, at now: Instant)
    -> SavedReading
  {
    let isUnbroken = earlier.map { $0.seen.age(at: now) <= longestGap } ?? false
    var next = SavedReading(value, since: now, isSinceExact: isUnbroken)
    if let earlier, earlier.value == value {
      if isUnbroken { next = earlier }
      next.updated = earlier.time
    }
    (next.seen, next.sensing) = (now, earlier?.sensing)
    next.updated = origin.updated ?? next.updated
    return next
  }
}

extension SavedReading {
  package init?(json: JSONValue, coder: InstantCoder) {
    guard let value = json["state"]?.string, let since = coder.decode(json["since"]),
      let seen = coder.decode(json["seen"])
    else { return nil }
    self.init(value, since: since, isSinceExact: json["exact"]?.bool ?? false)
    self.seen = seen
    updated = coder.decode(json["updated"])
    isAssumed = json["assumed"] == true
    sensing = json["sensing"]?.string.flatMap(Sensing.init)
  }

  package func json(coder: InstantCoder) -> JSONValue {
    var json: JSONValue = [
      "state": .string(value), "since": coder.encode(since), "exact": .bool(isSinceExact),
      "seen": coder.encode(seen), "updated": coder.encode(updated),
    ]
    if isAssumed { json["assumed"] = true }
    json["sensing"] = sensing.map { .string($0.rawValue) }
    return json
  }
}

extension SavedReading {
  /// What to store, given what another process has stored meanwhile.
  package func merged(with other: SavedReading) -> SavedReading {
    var (newer, older) = seen.uptime >= other.seen.uptime ? (self, other) : (other, self)
    if newer.value != older.value {
      // Somebody saw another state during what we took for one stretch.
      if older.since.uptime > newer.since.uptime { newer.since = older.seen }
    } else if (older.updated?.uptime ?? -.infinity) > (newer.updated?.uptime ?? -.infinity) {
      newer.updated = older.updated
    }
    return newer
  }
}
