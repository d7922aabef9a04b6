import JSON
import TextKit

/// When this machine first saw each of a door's records, and what has become of it. It is part of
/// the door's ledger, since only the first sight bounds a record that the broker never drops.
package struct Sightings: Equatable, Sendable {
  package enum Status: String, Sendable {
    /// A claim that may yet be sent, or a failed close that counts.
    case seen
    /// Another machine's failed close, since which we have seen the door closed.
    case lifted
    /// Its press is in the ledger, so the door rules see to it.
    case noted
    /// The broker no longer had it. It counts again if it turns up.
    case missing
    /// The door has settled, or somebody has deleted it. It never counts again.
    case done
  }

  package struct Sighting: Equatable, Sendable {
    package let topic: LeaseTopic
    package let firstSeen: Instant
    package var status: Status
  }

  /// A flood of records must leave the ledger small.
  private static let capacity = 64
  /// How many to remember of those that are gone, in case one cannot really be deleted.
  private static let spare = 8

  package private(set) var all: [Sighting] = []

  init() {}

  package subscript(topic: LeaseTopic) -> Sighting? { all.first { $0.topic == topic } }

  /// A record that found no room counts from the first sight of the flood.
  package func firstSeen(_ topic: LeaseTopic) -> Instant? {
    let isFull = all.count >= Self.capacity
    let flood = all.lazy.filter { isFull && $0.topic.kind == topic.kind && $0.status == .seen }
    return (self[topic] ?? flood.first)?.firstSeen
  }

  package mutating func see(_ topic: LeaseTopic, at time: Instant) {
    switch self[topic]?.status {
    case nil where all.count < Self.capacity: add(topic, as: .seen, at: time)
    case .missing where topic.kind == .failed: set(topic, to: .seen)
    default: break
    }
  }

  package mutating func add(_ topic: LeaseTopic, as status: Status, at time: Instant) {
    guard self[topic] == nil else { return set(topic, to: status) }
    all.append(Sighting(topic: topic, firstSeen: time, status: status))
  }

  mutating func set(_ topic: LeaseTopic, to status: Status) {
    set(to: status) { $0.topic == topic }
  }

  mutating func set(to status: Status, where isChosen: (Sighting) -> Bool) {
    for index in all.indices where isChosen(all[index]) { all[index].status = status }
  }

  mutating func liftFailures(only id: String?) {
    func isChosen(_ other: Sighting, _ status: Status) -> Bool {
      other.topic.kind == .failed && other.status == status
        && other.topic.id == id ?? other.topic.id
    }
    set(to: .done) { isChosen($0, .noted) }
    set(to: .lifted) { isChosen($0, .seen) }
  }

  /// How many failed closes the broker has, or had, that this machine still counts.
  package var failureCount: Int {
    all.count { $0.topic.kind == .failed && [.seen, .noted].contains($0.status) }
  }

  mutating func forget(commandID: String) { all.removeAll { $0.topic.commandID == commandID } }

  package mutating func prune(keeping live: Set<LeaseTopic>) {
    let gone = all.filter {
      [.missing, .lifted, .done].contains($0.status) && !live.contains($0.topic)
    }
    let dropped = Set(gone.dropLast(Self.spare).map(\.topic))
    all.removeAll { dropped.contains($0.topic) }
  }

  /// The commands whose closes have failed within `memory`.
  func failedCloses(within memory: Seconds, at now: Instant) -> [String] {
    all.filter { $0.topic.kind == .failed && $0.status == .seen }
      .filter { $0.firstSeen.age(at: now) < memory }.map(\.topic.id)
  }
}

extension Sightings {
  init(json: JSONValue?, coder: InstantCoder) {
    all = (json?.array ?? []).compactMap { entry in
      guard let topic = entry["topic"]?.string.flatMap(LeaseTopic.init),
        let time = coder.decode(entry["seen"]),
        let status = entry["status"]?.string.flatMap(Status.init)
      else { return nil }
      return Sighting(topic: topic, firstSeen: time, status: status)
    }
  }

  func json(coder: InstantCoder) -> JSONValue {
    .array(
      all.map {
        [
          "topic": .string($0.topic.name), "seen": coder.encode($0.firstSeen),
          "status": .string($0.status.rawValue),
        ]
      })
  }
}
