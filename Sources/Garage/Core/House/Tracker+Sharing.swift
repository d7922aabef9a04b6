/// What passes between a running watcher and another process.
extension Tracker {
  /// Nil if nothing has been heard that another process could use.
  func shared(at now: Instant) -> WatcherReading? {
    var shared = WatcherReading(
      hasLapsed: false, doubted: reading?.value.text, offlineTopics: availability.offlineTopics,
      isObstructed: obstruction.isBlocked)
    switch last {
    case .nothing: return state == .offline || obstruction.isBlocked ? shared : nil
    case .state(let reading) where state == .offline: shared.hasLapsed = reading.origin != .retained
    case .state(let reading):
      shared.record = record
      shared.record?.seen = now
      shared.record?.updated = reading.origin.updated
    case .noState: shared.hasLapsed = true
    case .doubted(let value): (shared.hasLapsed, shared.doubted) = (true, value?.text)
    case .cleared: break
    }
    return shared
  }

  /// What a watcher knows outranks a retained message, and a live message outranks both.
  mutating func adopt(_ heard: WatcherReading, at now: Instant) -> [Event] {
    if heard.isObstructed, obstruction != .clear(.live) { obstruction = .blocked(.stored) }
    var events: [Event] = []
    if !heard.offlineTopics.isEmpty, !availability.isHeardLive {
      events = changeAvailability(at: now) { $0.adopt(offlineTopics: heard.offlineTopics) }
    }
    guard !last.isLive else { return events }
    if heard.hasLapsed, let reading, reading.value.text != heard.doubted {
      let doubted = heard.doubted.flatMap(device.value(named:))
      return events + change(at: now) { $0.last = .doubted(doubted) }
    }
    guard state != .offline, let theirs = heard.record,
      let value = device.value(named: theirs.value),
      !last.isHeard || (theirs.updated != nil && value != reading?.value)
    else { return events }
    (last, record) = (.nothing, theirs)
    return accept(value, origin: .watcher(updated: theirs.updated), .live, at: now)
  }
}
