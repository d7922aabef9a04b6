import JSON

/// What a door has said that the broker's store does not show. A later process starts from it, and
/// so is in the place of one that has reconnected.
package struct StoredDoubt: Equatable, Sendable {
  fileprivate var knowledge = SharedKnowledge()
  /// Digests of what the broker may have retained on each of the door's topics.
  fileprivate var retained: [String: [UInt64]] = [:]

  fileprivate init() {}

  package init?(json: JSONValue) {
    guard json["version"] == 1, let digests = json["retained"]?.members else { return nil }
    knowledge = SharedKnowledge(json: json["knowledge"])
    for member in digests {
      retained[member.key] = member.value.array?.compactMap { $0.string.flatMap { UInt64($0) } }
    }
  }

  /// The broker holds nothing there now, so whatever comes next is new.
  package mutating func noteCleared(_ topic: Topic) { retained[topic.name] = nil }

  package var json: JSONValue {
    let digests = retained.sorted { $0.key < $1.key }.map {
      JSONMember($0, .array($1.map { .string("\($0)") }))
    }
    return ["version": 1, "knowledge": knowledge.json, "retained": .object(digests)]
  }
}

extension House {
  /// Call as a connection to the broker comes up, with what is on disk for one of its doors.
  package mutating func recall(_ doubt: StoredDoubt, for name: String) {
    guard let index = positions[name], trackers[index].doubt != doubt else { return }
    trackers[index].doubt = doubt
    let tracker = trackers[index]
    let isRetained: Bool? = tracker.wordTopic.flatMap { store[$0]?.isCurrentWordRetained }
    trackers[index].recall(doubt.knowledge)
    // We have overruled the store too. Nobody can tell whose report is the newer, and what the other
    // process had from the store may be older than what we had.
    if isRetained == false, case .lapsed(let ours) = tracker.word,
      ![.lapsed(ours), .doubted(ours)].contains(trackers[index].word)
    {
      return trackers[index].giveUpState()
    }
    // After a reload, we know more of a topic that we have been listening to.
    for place in places[index] where store.records[place].isFirstLookOpen {
      store.recall(doubt.retained[store.records[place].topic.name] ?? [], at: place)
    }
  }

  /// Whether the broker may ever have dropped a message for this process.
  package var hasLagged: Bool { store.conditions.backlog > -.infinity }

  /// Call before a look at a door's topics. Another process may have heard what we were not sent.
  package mutating func recallMissed(_ doubt: StoredDoubt, for name: String, at now: Instant)
    -> [Event]
  {
    guard let index = positions[name], trackers[index].doubt != doubt else { return [] }
    let tracker = trackers[index]
    if tracker.word.evidence == nil { recall(doubt, for: name) }
    trackers[index].doubt = doubt
    let missed = tracker.purposes.filter { topic, purpose in
      guard let record = store[topic] else { return false }
      // A doubt ends when the retained message that it overrules is replaced.
      let stands = record.storedDigest.map { doubt.retained[topic.name]?.contains($0) == true }
      let isOursNewer =
        tracker.knowledge(of: purpose).evidence == .live
        && !store.conditions.mayHaveDropped(since: record.lastHeard ?? 0)
      return stands != false && !isOursNewer
    }
    return trackers[index].recall(doubt.knowledge, for: missed.map(\.purpose), at: now)
  }

  /// Releases before 2.0 stored no doubt. What one of them has only just heard live stands in for it.
  package mutating func recallSavedState(of name: String, at now: Instant) {
    guard let index = positions[name], let saved = trackers[index].record, saved.updated != nil,
      saved.seen.age(at: now) < SavedReading.longestGap, trackers[index].word == .nothing
    else { return }
    var knowledge = SharedKnowledge()
    knowledge.parts["state"] = .lapsed(.string(saved.value))
    trackers[index].recall(knowledge)
  }

  /// The doubts that must now be stored, or removed. One is stored as soon as a live message may
  /// have overruled a retained one, since we may not live to read that back.
  package mutating func takeDoubts() -> [(device: Device, old: StoredDoubt?, new: StoredDoubt?)] {
    defer { doorsTouched.removeAll() }
    return doorsTouched.sorted().compactMap { index in
      let tracker = trackers[index]
      let parts = tracker.purposes.filter { $0.topic.link == .broker }.compactMap {
        topic, purpose in
        store[topic].map { (record: $0, known: tracker.knowledge(of: purpose)) }
      }
      // A watcher stores its own, and an earlier one stands until we have looked for ourselves.
      guard !parts.contains(where: { $0.known.evidence == .watcher }),
        parts.contains(where: { !$0.record.isFirstLookOpen })
      else { return nil }
      let isInStore = parts.allSatisfy { record, known in
        known == .nothing || (known.evidence != nil && record.isLastWordKept)
      }
      var doubt: StoredDoubt? = StoredDoubt()
      for (record, _) in parts {
        // Another topic's last message may be in the store by now, and is older than the state.
        let unread = record.topic == tracker.wordTopic ? nil : record.unreadDigest
        doubt?.retained[record.topic.name] = record.storedDigest.map {
          [$0, unread].compactMap { $0 }
        }
      }
      if parts.contains(where: { $0.known.fears(true) || $0.known.value == true })
        && tracker.isObstructed
        || (!isInStore && doubt?.retained.isEmpty == false)
      {
        doubt?.knowledge.parts = tracker.sharedKnowledge.parts.mapValues(\.asLapsed)
      } else {
        doubt = nil
      }
      guard doubt != tracker.doubt else { return nil }
      trackers[index].doubt = doubt
      return (tracker.device, tracker.doubt, doubt)
    }
  }

  /// The doors whose stored doubt may be needless, as their last live message was not read back.
  package var doorsToReadBack: [String] {
    trackers.indices.filter { index in
      trackers[index].doubt != nil && places[index].contains { store.records[$0].mayBeOverruled }
    }.map { trackers[$0].device.name }
  }

  /// Whether the broker may have dropped a report of a door that no look can bring back.
  package func mayHaveMissedReport(of name: String) -> Bool {
    positions[name].flatMap { trackers[$0].wordTopic }.map(store.mayHaveLostWord) ?? false
  }

  /// Another process has had a report that we missed.
  package mutating func giveUpState(of name: String, at now: Instant) -> [Event] {
    positions[name].map { trackers[$0].missState(at: now) } ?? []
  }

  /// Whether a retained message says something of a door that its later reports, its death or its
  /// silence have overruled.
  package func isOverruled(_ message: Message, for name: String, at now: Instant) -> Bool {
    guard let tracker = positions[name].map({ trackers[$0] }) else { return false }
    let purposes = tracker.purposes.filter { $0.topic == message.topic }.map(\.purpose)
    var alone = Tracker(tracker.device, saved: nil)
    _ = alone.hear(PayloadReader(message), as: purposes, .live, at: now) { _ in false }
    return purposes.contains { purpose in
      let known = tracker.knowledge(of: purpose)
      guard let said = alone.knowledge(of: purpose).value else { return false }
      if case .doubted = known { return true }
      return known.value ?? said != said
    }
  }
}
