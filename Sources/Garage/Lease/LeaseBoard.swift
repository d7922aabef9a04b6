import GarageCore
import TextKit

/// The records that the broker retains for one relay, as far as this process has heard.
/// They outlast a lost link, until their time is over.
package struct LeaseBoard: Sendable {
  /// How a record has reached us.
  enum Route: Sendable {
    case live, store
    /// It is marked as sent, and its claim had run out or never came.
    case lateMark
  }

  struct Entry: Sendable {
    /// Nil if it is damaged.
    var record: LeaseRecord?
    var firstHeard: Instant
    /// The uptime at which the broker drops it. Nobody is told of that.
    var expiry: Seconds
    var route: Route
  }

  /// More records than this are a flood, and are ignored.
  private static let capacity = 1000

  private(set) var entries: [LeaseTopic: Entry] = [:]
  /// The latest deletions. No id is used twice, so a later message for one of these is an echo.
  private(set) var deleted: [LeaseTopic] = []
  /// All that the broker held at this uptime has been heard.
  var completeAt: Seconds = -.infinity
  /// Our own records that have come back, after a look that would have shown any rival.
  package internal(set) var checked: Set<LeaseTopic> = []

  /// `payload` is nil if it was too large to take.
  mutating func hear(
    _ payload: [UInt8]?, on topic: LeaseTopic, expiry: Int? = nil, isRetained: Bool = false,
    at now: Instant
  ) {
    guard payload != [] else { return delete(topic) }
    if entries.count >= Self.capacity { entries = entries.filter { $1.expiry > now.uptime } }
    guard entries[topic] != nil || entries.count < Self.capacity, !deleted.contains(topic) else {
      return
    }
    put(
      payload.flatMap(LeaseRecord.init), on: topic, lifetime: expiry.map(Seconds.init) ?? .infinity,
      at: now)
    if isRetained { entries[topic]?.route = .store }
  }

  mutating func put(
    _ record: LeaseRecord?, on topic: LeaseTopic, lifetime: Seconds, at now: Instant
  ) {
    var entry = Entry(
      record: record, firstHeard: now, expiry: now.uptime + lifetime,
      route: record?.isSent == true ? .lateMark : .live)
    if let old = entries[topic], old.expiry > now.uptime {
      // A broker that looks retained messages up on the side can send a claim after its mark.
      guard old.record?.isSent != true || record?.isSent == true else { return }
      entry.firstHeard = old.firstHeard
      entry.route = old.route
    }
    entries[topic] = entry
  }

  mutating func delete(_ topic: LeaseTopic) {
    entries[topic] = nil
    checked.remove(topic)
    guard topic.kind != .hold, !deleted.contains(topic) else { return }
    deleted = deleted.suffix(Self.capacity - 1) + [topic]
  }

  /// The ledgers have them, and what the broker has lost must show as missing.
  mutating func forgetHolds() { entries = entries.filter { $0.key.kind != .hold } }

  /// The live records that may be about one door, in the order in which they came.
  func entries(of door: LeaseRecord.DoorIdentity, at now: Instant)
    -> [(topic: LeaseTopic, entry: Entry)]
  {
    entries.filter { topic, entry in
      // A damaged record may hold any door for a while, but must not forbid closing for hours.
      entry.expiry > now.uptime && entry.record?.door.mayBe(door) ?? (topic.kind == .lease)
    }
    .map { ($0, $1) }
    .sorted {
      ($0.entry.firstHeard.uptime, $0.topic.id) < ($1.entry.firstHeard.uptime, $1.topic.id)
    }
  }
}
