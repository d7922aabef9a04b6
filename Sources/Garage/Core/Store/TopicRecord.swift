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
    let digest: Int
    var time: Seconds
    /// Whether this payload was retained when we last read it back.
    var isRetained: Bool?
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
  private(set) var habit: Bool?
  private var baseline = Baseline.pending
  /// The digest of the last retained message, and when it came. It outlives a connection.
  private var stored: (digest: Int, time: Seconds)?
  /// The last few payloads, the newest last.
  private var recent: [Heard] = []
  /// The last live message, until a retained one has shown whether the broker kept it.
  private var unread: Heard?
  private var unreadCount = 0
  /// Whether the last live message that we read back was retained.
  private var lastFate: Bool?

  init(_ topic: Topic, habit: Bool?) {
    self.topic = topic
    self.habit = habit
  }

  var isFirstLookOpen: Bool { baseline == .pending }

  /// Whether the broker retains the last word on this topic.
  var isCurrentWordRetained: Bool { stored != nil && stored?.digest == recent.last?.digest }

  /// The uptime at which the last word first came.
  var lastHeard: Seconds? { recent.last?.time }

  /// Whether a retained message was to be expected after `time`, and may have been dropped.
  func lacksAnswer(since time: Seconds, _ conditions: Conditions) -> Bool {
    let isExpected =
      habit == true
      ? baseline == .taken || time < conditions.caughtUp + Self.habitLimit
      : lastFate != false && time < (unread?.time ?? -.infinity) + Self.habitLimit
    return isExpected && stored?.time ?? -.infinity < time && conditions.mayHaveDropped(since: time)
  }

  /// How long after the last look a live message should be read back; nil if none needs it. A topic
  /// whose payloads never repeat, such as a meter's, cannot be mistaken for its own past.
  var readBackDelay: Seconds? {
    guard let unread, habit != false || lastFate != false else { return nil }
    return unread.isRetained == nil && recent.count == Self.memory ? 30 : 0
  }

  mutating func hearLive(_ digest: Int, isEmpty: Bool, at now: Seconds) {
    if baseline == .pending { baseline = .overtaken }
    if isEmpty { (habit, stored) = (false, nil) }
    let heard = remember(digest, at: now)
    if unread == nil, baseline == .taken, habit == true, digest == stored?.digest {
      stored?.time = now
    } else {
      (unread, unreadCount) = (heard, unread == nil ? 1 : unreadCount + 1)
    }
  }

  mutating func hearRetained(_ digest: Int, _ conditions: Conditions, at now: Seconds) -> Arrival {
    let (before, start, wasEmpty) = (stored, baseline, habit == false)
    (look, habit, baseline) = (.answered, true, .taken)
    if let live = unread, live.digest != digest {
      // What a late broker looked up may be older than a message that it has passed on since.
      let mayBeOlder = conditions.isLate && now - live.time < Self.lateLimit
      // If our first look was dropped, this may as well be newer than the live message.
      if start == .overtaken, lookedAt > live.time, conditions.mayHaveDropped(since: live.time) {
        (stored, unread) = ((digest, now), nil)
        return .disputed
      }
      if start == .overtaken || mayBeOlder {
        if start != .taken { stored = (digest, now) }
        return start == .taken ? .unchanged : .first
      }
    }
    stored = (digest, now)
    guard let live = unread.take() else {
      if digest == before?.digest { return .unchanged }
      remember(digest, isRetained: true, at: now)
      if start == .taken { return .missed(after: before?.time ?? -.infinity) }
      return before == nil && recent.count == 1 ? .first : .changed
    }
    if digest == live.digest {
      settle(live, isRetained: true)
      return .unchanged
    }
    var arrival = weigh(digest, against: live, before: before, start, conditions)
    // A word that is back in a store which had lost it has been said again, and nobody knows when.
    if arrival == .unchanged, wasEmpty, conditions.mayHaveDropped(since: live.time) {
      arrival = .disputed
    }
    if arrival == .unchanged {
      if start == .taken { settle(live, isRetained: false) }
    } else {
      remember(digest, isRetained: true, at: now)
    }
    return arrival
  }

  /// Which is newer: a retained message, or the last live one, which it does not equal?
  private func weigh(
    _ digest: Int, against live: Heard, before: (digest: Int, time: Seconds)?, _ start: Baseline,
    _ conditions: Conditions
  ) -> Arrival {
    let isOld = digest == before?.digest
    guard start == .taken else {
      // We may have heard it live, and lost the link before we could read it back.
      let mayBeOlder = recent.contains {
        $0.digest == digest && $0.time > before?.time ?? -.infinity && live.isRetained != true
      }
      return isOld ? .unchanged : mayBeOlder ? .disputed : .changed
    }
    // A payload that never repeats has no fate of its own.
    let isOneOfMany = recent.count == Self.memory
    let wasRetained = live.isRetained ?? (lastFate == false || isOneOfMany ? lastFate : nil)
    guard isOld || unreadCount > Self.memory || recent.contains(where: { $0.digest == digest })
    else {
      // Nothing seemed to be retained before, but that answer may have been dropped too.
      let mayBeOld = before == nil && conditions.backlog > -.infinity
      return wasRetained == false || mayBeOld ? .disputed : .missed(after: live.time)
    }
    // The device has gone back to an earlier word, or the live one was not retained. Only a client
    // that is behind loses messages.
    guard conditions.mayHaveDropped(since: live.time) else { return .unchanged }
    // If the store has changed, that may have been before the live message, or after it.
    if wasRetained == false { return isOld ? .unchanged : .disputed }
    // A device that retains only some of its words may not have retained this one again.
    let wasKept = (isOld ? live.isRetained : wasRetained) == true
    let retainsAll = wasKept && !recent.contains { $0.isRetained == false }
    return retainsAll ? .missed(after: live.time) : .disputed
  }

  private mutating func settle(_ live: Heard, isRetained: Bool) {
    lastFate = isRetained
    if let index = recent.firstIndex(where: { $0.digest == live.digest }) {
      recent[index].isRetained = isRetained
    }
  }

  @discardableResult
  private mutating func remember(_ digest: Int, isRetained: Bool? = nil, at now: Seconds) -> Heard {
    var heard = Heard(digest: digest, time: now, isRetained: isRetained)
    if let index = recent.firstIndex(where: { $0.digest == digest }) {
      heard.isRetained = isRetained ?? recent[index].isRetained
      recent.remove(at: index)
    } else if recent.count == Self.memory {
      recent.removeFirst()
    }
    recent.append(heard)
    return heard
  }

  mutating func reconnect(look number: Int) { (look, baseline) = (.awaited(number), .pending) }

  mutating func beginLook(_ number: Int, _ conditions: Conditions, at now: Seconds) {
    if case .overdue(let time) = look, !lacksAnswer(since: lookedAt, conditions) {
      if foundNothing(at: now) {
        habit = false
        if let live = unread, live.time <= lookedAt {
          // One from an earlier connection may have gone with the broker's store.
          if live.time >= conditions.caughtUp { settle(live, isRetained: false) }
          unread = nil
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
    return now - time >= (habit == true ? Self.lateLimit : Self.briefWait)
  }

  /// The uptime until which a retained message is still to be reckoned with. `isCautious` allows
  /// for one on a topic that had none at the last look.
  func due(isCautious: Bool) -> Seconds {
    switch look {
    case .awaited: .infinity
    case .answered: -.infinity
    case .overdue(let time):
      time + (habit == true ? Self.lateLimit : habit == nil || isCautious ? Self.briefWait : 0)
    }
  }
}
