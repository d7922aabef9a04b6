/// What passes between a running watcher and another process.
extension Tracker {
  /// Nil if nothing has been heard that another process could use.
  func shared(at now: Instant) -> WatcherReading? {
    guard isHeard || state == .offline || isObstructed == true else { return nil }
    var current = state.value == nil ? nil : record
    current?.seen = now
    current?.updated = reading?.origin.updated
    let isHidden = current == nil && reading?.origin != .retained
    return WatcherReading(
      record: current, hasLapsed: (isHeard || isHeardLive) && isHidden && !isCleared,
      doubted: doubted ?? reading?.value, offlineTopics: availability.offlineTopics,
      isObstructed: isObstructed == true)
  }

  /// A watcher's word counts for more than what is retained, and for less than a live message.
  mutating func adopt(_ heard: WatcherReading, at now: Instant) -> [Event] {
    if heard.isObstructed, !isObstructionLive { isObstructed = true }
    var events: [Event] = []
    if !heard.offlineTopics.isEmpty, !availability.isHeardLive {
      events = changeAvailability(at: now) { $0.adopt(offlineTopics: heard.offlineTopics) }
    }
    if heard.hasLapsed, !isHeardLive, let reading, reading.value != heard.doubted {
      (isHeard, isHeardLive, doubted) = (false, true, heard.doubted)
      return events + change(at: now) { $0.reading = nil }
    }
    guard !isHeardLive, state != .offline, let theirs = heard.record,
      !isHeard || (theirs.updated != nil && theirs.value != reading?.value)
    else { return events }
    (reading, record, isHeardLive) = (nil, theirs, true)
    return accept(theirs.value, origin: .watcher(updated: theirs.updated), at: now)
  }
}
