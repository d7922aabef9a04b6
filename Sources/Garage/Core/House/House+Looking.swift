import TextKit

/// Waiting for retained messages, and having them sent again.
extension House {
  /// A new connection to the broker begins. Until a device's retained messages are all in, it shows
  /// no state: another of them may say that it is offline, or in a different state.
  package mutating func awaitRetained() {
    store.reconnect()
    for index in trackers.indices where places[index].count > 1 {
      if trackers[index].state.value == nil { trackers[index].holds.insert(.otherTopics) }
    }
  }

  /// The round trip after the connection's subscriptions has ended.
  package mutating func catchUp(at now: Instant) -> [Event] {
    store.catchUp(at: now.uptime)
    return trackers.indices.flatMap { settle($0, at: now) }
  }

  /// Stops waiting for a device's retained messages.
  mutating func release(_ name: String, at now: Instant) -> [Event] {
    positions[name].map { trackers[$0].release(at: now) + settle($0, at: now) } ?? []
  }

  mutating func end(_ look: Look, at now: Instant) -> [Event] {
    store.end(look, at: now.uptime)
    let readers = look.topics.compactMap { store.places[$0] }.flatMap { routes[$0] }
    return readers.flatMap { settle($0.tracker, at: now) }
  }

  /// The doors that are read from a look's topics.
  package func doors(in look: Look) -> [String] {
    let readers = look.topics.compactMap { store.places[$0] }.flatMap { routes[$0] }
    return Set(readers.map(\.tracker)).sorted().map { trackers[$0].device }
      .filter { $0.kind == .door }.map(\.name)
  }

  /// The uptime until which the answer to a look may be incomplete.
  package func due(_ look: Look) -> Seconds { store.due(look) }

  /// How long after a round trip the broker may send what nothing leads us to expect.
  package var retainedLag: Seconds { store.conditions.isLate ? TopicRecord.briefWait : 0 }

  package func wasDropped(_ look: Look) -> Bool { store.wasDropped(look) }

  /// The uptime until which this connection may yet bring a device's first retained messages.
  /// `isCautious` also waits where there were none at the last look.
  package func retainedDue(for name: String, isCautious: Bool) -> Seconds {
    positions[name].map { gatheringEnd(of: $0, isCautious: isCautious) } ?? -.infinity
  }

  func gatheringEnd(of index: Int, isCautious: Bool = false) -> Seconds {
    let device = trackers[index].device
    if trackers[index].state == .offline, device.availabilityMode == .all { return -.infinity }
    // No retained state can replace a live one.
    let indicators =
      trackers[index].word.evidence == .live
      ? trackers[index].purposes.dropLast(device.sources.count).map(\.topic) : nil
    var end = -Seconds.infinity
    // The last topic is the last to be answered, so until then this ends at its first step.
    for place in places[index].reversed() where store.records[place].isFirstLookOpen {
      guard indicators?.contains(store.records[place].topic) ?? true else { continue }
      end = max(end, store.due(at: place, isCautious: isCautious))
      if end == .infinity { break }
    }
    return end
  }

  /// The topics that the chosen devices are read from.
  func topics(where isChosen: (Device) -> Bool) -> [Topic] {
    trackers.indices.filter { isChosen(trackers[$0].device) }.flatMap(topics(at:))
  }

  package func topics(of name: String) -> [Topic] { positions[name].map(topics(at:)) ?? [] }

  private func topics(at index: Int) -> [Topic] { places[index].map { store.records[$0].topic } }

  /// The topics whose last live message is to be read back now.
  mutating func readBacks(onlyOfDoors: Bool, at now: Instant) -> [Topic] {
    defer { doorsHeard.removeAll() }
    guard !onlyOfDoors || !doorsHeard.isEmpty else { return [] }
    return store.readBacks(among: onlyOfDoors ? doorsHeard : nil, at: now.uptime)
  }

  package func learnedHabits(at now: Instant) -> BrokerHabits { store.learned(at: now) }
}
