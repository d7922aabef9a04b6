import JSON

/// What passes between a running watcher and another process.
extension Tracker {
  func shared(isRetained: Bool, at now: Instant) -> WatcherReading {
    var current = state.value == nil ? nil : record
    current?.seen = now
    current?.updated = last?.origin.updated
    let position = whereabouts.position.map { _ in JSONValue(whereabouts.currentPosition) }
    let detail = WatcherReading.Detail(
      state: word.map { $0 == .cleared ? nil : $0.state.map { .string($0.text) } ?? false },
      isRetained: isRetained,
      availability: availability.words.map { $0.map { .string($0.rawValue) } },
      latestAvailability: availability.latest,
      obstructions: obstructions.map { $0.map(JSONValue.bool) },
      position: position)
    return WatcherReading(record: current, summary: summary, detail: detail)
  }

  private var summary: WatcherReading.Summary {
    let isOffline = state == .offline
    let offline = zip(device.availability, availability.words).filter {
      isOffline && $1.value == .offline
    }
    var summary = WatcherReading.Summary(
      hasLapsed: false, doubted: last?.value.text,
      offlineTopics: offline.map(\.0.source.topic.name),
      isObstructed: isObstructed)
    switch word {
    case .nothing, .known(.cleared, _), .lapsed(.cleared): break
    case .known(.state, _): summary.hasLapsed = isOffline && last?.origin != .retained
    case .lapsed, .doubted(.some): summary.hasLapsed = true
    case .known(.noState, _), .doubted(nil): (summary.hasLapsed, summary.doubted) = (true, nil)
    }
    if availability.standing == .inDoubt { (summary.hasLapsed, summary.doubted) = (true, nil) }
    return summary
  }

  mutating func adopt(_ heard: WatcherReading, at now: Instant) -> [Event] {
    let detail = heard.detail ?? detail(from: heard)
    return change(at: now) { tracker, news in
      tracker.adoptIndicators(detail)
      if case .live(let time)? = tracker.last?.origin, let answered = heard.record?.seen,
        time.uptime > answered.uptime
      {
        // The device has spoken since that answer, even if its word has lapsed by now.
        return
      }
      let (ours, device) = (tracker.word, tracker.device)
      let theirs = detail.state.map { json -> Word? in
        json.string.flatMap(device.value(named:)).map(Word.state) ?? .noState
      }
      // The service's last value is never older than a watcher's, and may be a live message.
      if device.isReplyStored, ours.evidence == .retained, let value = theirs.value?.state,
        value != ours.value?.state
      {
        return
      }
      if tracker.whereabouts.switches.isEmpty {
        guard tracker.word.adopt(theirs) else { return }
      } else {
        guard tracker.adoptSwitches(theirs, record: heard.record, at: now) else { return }
      }
      guard let said = tracker.word.value?.state else {
        tracker.last = nil
        return
      }
      let told = heard.record.flatMap { device.value(named: $0.value) } ?? said
      // A switch that we have heard live is newer than the watcher's word.
      let value =
        tracker.whereabouts.switches.isEmpty
        ? told : tracker.shown(said, heard: now.uptime, at: now)
      let isOurs = ours.value?.state != nil && tracker.last?.value == value
      if let record = heard.record { tracker.record = record }
      guard !isOurs else { return }
      let updated = heard.record?.updated
      tracker.take(
        value, origin: detail.isRetained ? .retained : .watcher(updated: updated), at: now)
      tracker.last?.heard = updated?.uptime ?? now.uptime
      news.isWorthReporting = !tracker.isGathering
    }
  }

  private mutating func adoptIndicators(_ detail: WatcherReading.Detail) {
    let isLatestOurs = availability.words.contains { $0.evidence == .live }
    for (index, theirs) in zip(availability.words.indices, detail.availability) {
      availability.adopt(theirs.map { $0.string.flatMap(Availability.Word.init) }, at: index)
      if index == detail.latestAvailability, !isLatestOurs { availability.latest = index }
    }
    for (index, theirs) in zip(obstructions.indices, detail.obstructions) {
      obstructions[index].adopt(theirs.map(\.bool))
    }
    whereabouts.position.adopt(detail.position.map { .some($0.double) })
  }

  /// A summary has only the bad news about availability and obstruction.
  private func detail(from heard: WatcherReading) -> WatcherReading.Detail {
    let summary = heard.summary
    var state = Knowledge<JSONValue>.nothing
    if summary.hasLapsed {
      state = .doubted(summary.doubted.map(JSONValue.string))
    } else if let theirs = heard.record, theirs.updated != nil || word.value == nil {
      // A watcher that has not checked may have missed the very message that the broker retains.
      let isDisputed =
        !heard.isChecked && word.value?.state != nil && last?.value.text != theirs.value
      state = isDisputed ? .doubted(nil) : .known(.string(theirs.value), .live)
    }
    let offline = device.availability.map { summary.offlineTopics.contains($0.source.topic.name) }
    return WatcherReading.Detail(
      state: state, isRetained: false,
      availability: offline.map { $0 ? .known("offline", .live) : .nothing },
      latestAvailability: offline.firstIndex(of: true) ?? -1,
      obstructions: obstructions.map { _ in summary.isObstructed ? .known(true, .live) : .nothing },
      position: .nothing)
  }
}
