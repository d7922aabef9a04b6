import TextKit

/// What the broker retains on one topic, set against what we heard there live. That tells a stale
/// store from a message which we missed.
struct TopicRecord {
  /// Where our latest subscription to the topic stands.
  enum Look: Equatable {
    /// The round trip that follows it, which has this number, is under way.
    case awaited(Int)
    /// The round trip ended at this uptime, and no retained message had come.
    case overdue(Seconds)
    case answered
  }

  /// What the broker and the link are like at the moment.
  struct Conditions {
    /// Whether the broker sends retained messages after the round trip.
    var isLate = false
    /// The last uptime at which we were behind, so that the broker may have dropped messages.
    var backlog = -Seconds.infinity
    /// The uptime at which this connection's first round trip ended.
    var caughtUp = Seconds.infinity

    func mayHaveDropped(since time: Seconds) -> Bool { backlog >= time - 2 * Seconds.tick }
  }

  private struct Heard {
    let digest: UInt64
    var time: Seconds
    /// What became of this payload when we last read it back.
    var retention = Retention.unknown
  }

  /// How far this connection's first look has come.
  private enum Baseline {
    case pending
    /// A live message came before any retained one.
    case overtaken
    case taken
  }

  /// The longest that a retained message may follow the round trip.
  static let lateLimit: Seconds = 1
  /// The wait for one that nothing leads us to expect.
  static let briefWait: Seconds = 0.3
  /// How long, in a backlog, we go on expecting a retained message that this connection never had.
  private static let habitLimit: Seconds = 30
  private static let memory = 4

  let topic: Topic
  private(set) var look = Look.awaited(0)
  private(set) var lookedAt = -Seconds.infinity
  /// Whether something was retained at the last look. Nil if there has been none.
  private var isOccupied: Bool?
  private var baseline = Baseline.pending
  /// The last retained message. It outlives a connection.
  private var stored: Heard?
  /// The last few payloads, the newest last.
  private var recent: [Heard] = []
  /// How many live messages have come since a retained one showed what the broker keeps.
  private var unreadCount = 0
  /// What became of the last live message that we read back.
  private var lastRetention = Retention.unknown

  init(_ topic: Topic, isOccupied: Bool?) {
    self.topic = topic
    self.isOccupied = isOccupied
  }

  private var unread: Heard? { unreadCount > 0 ? recent.last : nil }
  var unreadDigest: UInt64? { unread?.digest }
  var isFirstLookOpen: Bool { baseline == .pending }
  var storedDigest: UInt64? { isOccupied == false ? nil : stored?.digest }

  /// Whether the broker retains the last word on this topic.
  var isCurrentWordRetained: Bool { stored != nil && stored?.digest == recent.last?.digest }

  /// Whether it does, or has always kept that word before.
  var isLastWordKept: Bool { isCurrentWordRetained || unread?.retention == .always }

  /// Whether only a read-back can tell if the broker still holds an older message.
  var mayBeOverruled: Bool { unread != nil && storedDigest != nil && !isLastWordKept }

  /// The uptime at which the last word first came.
  var lastHeard: Seconds? { recent.last?.time }

  /// Whether a retained message was to be expected after `time`, and may have been dropped.
  func lacksAnswer(since time: Seconds, _ conditions: Conditions) -> Bool {
    let isExpected =
      isOccupied == true
      ? baseline == .taken || time < conditions.caughtUp + Self.habitLimit
      : lastRetention != .never && time < (unread?.time ?? -.infinity) + Self.habitLimit
    return isExpected && stored?.time ?? -.infinity < time && conditions.mayHaveDropped(since: time)
  }

  /// How long after the last look a live message should be read back; nil if none needs it. A topic
  /// whose payloads never repeat, such as a meter's, cannot be mistaken for its own past.
  var readBackDelay: Seconds? {
    guard let unread, isOccupied != false || lastRetention != .never else { return nil }
    return unread.retention == .unknown && recent.count == Self.memory ? 30 : 0
  }

  /// An earlier process had the first of these from the broker's store, and then the other live.
  mutating func recall(_ digests: [UInt64]) {
    recent = (digests.isEmpty ? [0] : digests).map { Heard(digest: $0, time: -.infinity) }
    if !digests.isEmpty { isOccupied = true }
    (stored, unreadCount) = (digests.isEmpty ? nil : recent[0], max(0, digests.count - 1))
  }

  mutating func hearLive(_ digest: UInt64, isEmpty: Bool, at now: Seconds) {
    if baseline == .pending { baseline = .overtaken }
    if isEmpty { (isOccupied, stored) = (false, nil) }
    remember(digest, at: now)
    if unreadCount == 0, baseline == .taken, isOccupied == true, digest == stored?.digest {
      stored?.time = now
    } else {
      unreadCount += 1
    }
  }

  mutating func hearRetained(_ digest: UInt64, _ conditions: Conditions, at now: Seconds) -> Arrival
  {
    let (before, start, wasEmpty) = (stored, baseline, isOccupied == false)
    let (message, live, count) = (Heard(digest: digest, time: now), unread, unreadCount)
    (look, isOccupied, baseline) = (.answered, true, .taken)
    if let live, live.digest != digest {
      // If our first look was dropped, this may as well be newer than the live message.
      if start == .overtaken, lookedAt > live.time, conditions.mayHaveDropped(since: live.time) {
        (stored, unreadCount) = (message, 0)
        return .disputed
      }
      // What a late broker looked up may be older than a message that it has passed on since.
      if start == .overtaken || (conditions.isLate && now - live.time < Self.lateLimit) {
        if start != .taken { stored = message }
        return start == .taken ? .unchanged : .first
      }
    }
    (stored, unreadCount) = (message, 0)
    guard let live else {
      if digest == before?.digest { return .unchanged }
      remember(digest, .always, at: now)
      if start == .taken { return .missed(after: before?.time ?? -.infinity) }
      return before == nil && recent.count == 1 ? .first : .changed
    }
    guard digest != live.digest else { return settle(as: .always) }
    let mayHaveDropped = conditions.mayHaveDropped(since: live.time)
    let heard = recent.first { $0.digest == digest }
    let kind: Retention.Stored =
      digest == before?.digest
      ? .same : heard != nil || count > Self.memory ? .earlierWord : .newWord
    var arrival = Arrival.disputed
    if start != .taken {
      // We may have heard it live, and lost the link before we could read it back.
      let mayBeOlder =
        heard?.time ?? -.infinity > before?.time ?? -.infinity && live.retention != .always
      arrival = kind == .same ? .unchanged : mayBeOlder ? .disputed : .changed
    } else if kind != .newWord || before != nil || conditions.backlog == -.infinity,
      let isNewer = retention(of: live, kind, at: now).isNewer(kind, mayHaveDropped: mayHaveDropped)
    {
      // Had nothing seemed to be retained before, that answer might have been dropped too.
      arrival = isNewer ? .missed(after: live.time) : .unchanged
    }
    // A word that is back in a store which had lost it has been said again, and nobody knows when.
    if arrival == .unchanged, wasEmpty, mayHaveDropped { arrival = .disputed }
    if arrival == .disputed, kind == .same, live.retention == .always { _ = settle(as: .sometimes) }
    if arrival == .unchanged { return start == .taken ? settle(as: .never) : arrival }
    remember(digest, .always, at: now)
    return arrival
  }

  /// What the device does with a word like `live`. One that never repeats has no past of its own.
  private func retention(of live: Heard, _ stored: Retention.Stored, at now: Seconds) -> Retention {
    // So soon, it may as well have failed to retain for once as have taken its word back.
    if stored == .same, live.retention == .always, now - live.time < Self.lateLimit {
      return .sometimes
    }
    let isOneOfMany = recent.count == Self.memory && stored != .same
    let own =
      live.retention == .unknown && (lastRetention == .never || isOneOfMany)
      ? lastRetention : live.retention
    return own == .always && recent.contains { $0.retention == .never } ? .sometimes : own
  }

  /// The last live message has been read back.
  private mutating func settle(as retention: Retention) -> Arrival {
    lastRetention = retention
    recent[recent.count - 1].retention = retention
    return .unchanged
  }

  private mutating func remember(_ digest: UInt64, _ retention: Retention? = nil, at now: Seconds) {
    let earlier = recent.firstIndex { $0.digest == digest }.map { recent.remove(at: $0) }
    if recent.count == Self.memory { recent.removeFirst() }
    recent.append(
      Heard(digest: digest, time: now, retention: retention ?? earlier?.retention ?? .unknown))
  }

  mutating func reconnect(look number: Int) { (look, baseline) = (.awaited(number), .pending) }

  mutating func beginLook(_ number: Int, _ conditions: Conditions, at now: Seconds) {
    if case .overdue(let time) = look, !lacksAnswer(since: lookedAt, conditions) {
      if foundNothing(at: now) {
        isOccupied = false
        if let live = unread, live.time <= lookedAt {
          // One from an earlier connection may have gone with the broker's store.
          if live.time >= conditions.caughtUp { _ = settle(as: .never) }
          unreadCount = 0
        }
      }
      if now - time >= Self.lateLimit { baseline = .taken }
    }
    (look, lookedAt) = (.awaited(number), now)
  }

  mutating func endLook(_ number: Int, at now: Seconds) {
    if case .awaited(let awaited) = look, awaited <= number { look = .overdue(now) }
  }

  /// Whether we have waited long enough to say that nothing is retained.
  func foundNothing(at now: Seconds) -> Bool {
    guard case .overdue(let time) = look else { return false }
    return now - time >= (isOccupied == true ? Self.lateLimit : Self.briefWait)
  }

  /// The uptime until which a retained message is still to be reckoned with. `isCautious` allows
  /// for one on a topic that had none at the last look.
  func due(isCautious: Bool) -> Seconds {
    switch look {
    case .awaited: .infinity
    case .answered: -.infinity
    case .overdue(let time):
      time
        + (isOccupied == true
          ? Self.lateLimit : isOccupied == nil || isCautious ? Self.briefWait : 0)
    }
  }
}
