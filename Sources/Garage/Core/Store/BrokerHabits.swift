import JSON
import TextKit

/// What earlier looks found at one broker, so that a read waits only where that may pay. Each time
/// is the wall clock's.
package struct BrokerHabits: Equatable, Sendable {
  private static let lifetime: Seconds = 30 * 86400
  /// A read that does not wait cannot learn that it should have, so this is forgotten soon.
  private static let emptyLifetime: Seconds = 3600

  /// When a retained message last came after the round trip.
  var late: Seconds?
  var retained: [String: Seconds] = [:]
  var empty: [String: Seconds] = [:]

  package init() {}

  package init(json: JSONValue?, at now: Instant) {
    func time(_ json: JSONValue?, _ lifetime: Seconds) -> Seconds? {
      json?.double.flatMap { abs(now.wall - $0) < lifetime ? $0 : nil }
    }
    late = time(json?["late"], Self.lifetime)
    for member in json?["retained"]?.members ?? [] {
      retained[member.key] = time(member.value, Self.lifetime)
    }
    for member in json?["empty"]?.members ?? [] {
      empty[member.key] = time(member.value, Self.emptyLifetime)
    }
  }

  package var json: JSONValue {
    func object(_ times: [String: Seconds]) -> JSONValue {
      .object(times.sorted { $0.key < $1.key }.map { JSONMember($0, JSONValue($1.rounded())) })
    }
    return [
      "late": late.map { JSONValue($0.rounded()) } ?? .null, "retained": object(retained),
      "empty": object(empty),
    ]
  }

  func retains(_ topic: String) -> Bool? {
    retained[topic] != nil ? true : empty[topic] != nil ? false : nil
  }

  /// Whether `saved` lacks something of this, or will soon forget it.
  package func isNews(to saved: BrokerHabits) -> Bool {
    func isNews(_ time: Seconds, to old: Seconds?, _ lifetime: Seconds) -> Bool {
      old.map { time - $0 > lifetime / 2 } ?? true
    }
    return late.map { isNews($0, to: saved.late, Self.lifetime) } == true
      || retained.contains { isNews($1, to: saved.retained[$0], Self.lifetime) }
      || empty.contains { isNews($1, to: saved.empty[$0], Self.emptyLifetime) }
  }

  package mutating func learn(_ newer: BrokerHabits) {
    late = newer.late ?? late
    for (topic, time) in newer.retained { (retained[topic], empty[topic]) = (time, nil) }
    for (topic, time) in newer.empty { (retained[topic], empty[topic]) = (nil, time) }
  }
}
