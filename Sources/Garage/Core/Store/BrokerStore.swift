import TextKit

/// A subscription to some topics that has their retained messages sent again, and its round trip.
package struct Look: Equatable, Sendable {
  let number: Int
  /// The uptime of the subscription.
  let start: Seconds
  package let topics: [Topic]
}

/// Our picture of what the broker retains: a `TopicRecord` for each topic that we listen to.
struct BrokerStore {
  /// No broker drops messages for a client that is fewer than this many behind.
  private static let backlogSize = 100
  /// A look with no answer for this long was dropped itself.
  private static let lookTimeout: Seconds = 5

  private(set) var records: [TopicRecord] = []
  private(set) var places: [Topic: Int] = [:]
  private(set) var conditions = TopicRecord.Conditions()
  private let habits: BrokerHabits
  private var wasSeenLate = false
  private var lookCount = 0
  private var openingLook = 0
  private var messagesInTick = 0
  /// The places of live messages that may need reading back.
  private var unread: Set<Int> = []

  init(_ habits: BrokerHabits) {
    self.habits = habits
    conditions.isLate = habits.late != nil
  }

  subscript(topic: Topic) -> TopicRecord? { places[topic].map { records[$0] } }

  /// Keeps the records of the topics that stay.
  mutating func listen(to topics: [Topic]) {
    records = topics.map { self[$0] ?? TopicRecord($0, isOccupied: habits.retains($0.name)) }
    places = Dictionary(zip(topics, 0...)) { first, _ in first }
    unread = Set(records.indices.filter { records[$0].readBackDelay != nil })
  }

  mutating func hear(_ message: Message, at place: Int?, now: Seconds) -> Arrival {
    guard message.topic.link.has(.brokered) else { return message.isRetained ? .first : .live }
    if !message.isRetained {
      messagesInTick += 1
      if messagesInTick >= Self.backlogSize { conditions.backlog = now }
    }
    guard let place else { return message.isRetained ? .first : .live }
    let digest = message.payload.digest
    let wasUnread = records[place].readBackDelay != nil
    guard message.isRetained else {
      records[place].hearLive(digest, isEmpty: message.payload.isEmpty, at: now)
      if !wasUnread, records[place].readBackDelay != nil { unread.insert(place) }
      return .live
    }
    if case .overdue(let time) = records[place].look, now - time < Self.lookTimeout {
      (conditions.isLate, wasSeenLate) = (true, true)
    }
    return records[place].hearRetained(digest, conditions, at: now)
  }

  mutating func recall(_ digests: [UInt64], at place: Int) { records[place].recall(digests) }

  /// A topic with a wildcard has had the retained messages that its readers need.
  mutating func noteAnswer(at place: Int, now: Seconds) {
    _ = records[place].hearRetained(0, conditions, at: now)
  }

  /// `gap` is the time since the last tick. A process that did not run has not read either.
  mutating func tick(after gap: Seconds, at now: Seconds) {
    messagesInTick = 0
    if gap > 2 * Seconds.tick { conditions.backlog = now }
  }

  /// A new connection subscribes to everything.
  mutating func reconnect() {
    lookCount += 1
    openingLook = lookCount
    for place in records.indices { records[place].reconnect(look: lookCount) }
  }

  mutating func catchUp(at now: Seconds) {
    conditions.caughtUp = now
    for place in records.indices { records[place].endLook(openingLook, at: now) }
  }

  mutating func beginLook(at topics: [Topic], now: Seconds) -> Look {
    lookCount += 1
    var seen: Set<Int> = []
    let chosen = topics.filter { topic in
      guard let place = places[topic], seen.insert(place).inserted else { return false }
      records[place].beginLook(lookCount, conditions, at: now)
      return true
    }
    return Look(number: lookCount, start: now, topics: chosen)
  }

  mutating func end(_ look: Look, at now: Seconds) {
    for place in look.topics.compactMap({ places[$0] }) {
      records[place].endLook(look.number, at: now)
    }
  }

  /// The uptime until which a retained message may still come for the last look at a topic.
  func due(at place: Int, isCautious: Bool = false) -> Seconds {
    guard records[place].topic.link.has(.brokered) else { return -.infinity }
    return records[place].due(isCautious: isCautious || conditions.isLate)
  }

  func due(_ look: Look) -> Seconds {
    look.topics.compactMap { places[$0] }.reduce(-.infinity) { end, place in
      // A later look at the same topic holds this one up only where answers may overtake messages.
      if case .awaited = records[place].look, !conditions.isLate { return end }
      return max(end, due(at: place))
    }
  }

  /// Whether the broker seems to have dropped some of its answer to a look.
  func wasDropped(_ look: Look) -> Bool {
    look.topics.compactMap { places[$0] }.contains {
      records[$0].lacksAnswer(since: look.start, conditions)
    }
  }

  /// Whether a topic's last message may have had a successor which no look can bring back.
  func mayHaveLostWord(on topic: Topic) -> Bool {
    guard let record = self[topic] else { return false }
    // A word that we never heard ourselves came from a watcher, as we started.
    return !record.isCurrentWordRetained && conditions.mayHaveDropped(since: record.lastHeard ?? 0)
  }

  /// The topics whose last live message should be read back now, of some places or of all.
  mutating func readBacks(among chosen: Set<Int>?, at now: Seconds) -> [Topic] {
    var topics: [Topic] = []
    for place in (chosen ?? unread).sorted() {
      let record = records[place]
      guard let delay = record.readBackDelay else {
        unread.remove(place)
        continue
      }
      let isBusy = record.look != .answered && !record.foundNothing(at: now)
      let wait = isBusy ? Self.lookTimeout : max(delay, TopicRecord.briefWait)
      if now - record.lookedAt >= wait { topics.append(record.topic) }
    }
    return topics
  }

  /// What this process has found out.
  func learned(at now: Instant) -> BrokerHabits {
    var learned = BrokerHabits()
    if wasSeenLate { learned.late = now.wall }
    for record in records where record.topic.link.has(.brokered) {
      if record.look == .answered { learned.retained[record.topic.name] = now.wall }
      if case .overdue(let time) = record.look, record.foundNothing(at: now.uptime) {
        learned.empty[record.topic.name] = now.wall - (now.uptime - time)
      }
    }
    return learned
  }
}
