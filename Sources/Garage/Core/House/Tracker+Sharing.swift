import JSON

/// What passes between processes: from a running watcher, and through stored doubt.
extension Tracker {
  /// What a purpose goes by in `SharedKnowledge`.
  func name(of purpose: Purpose) -> String {
    switch purpose {
    case .state: "state"
    case .endSwitch(let index): "switch \(index)"
    case .position: "position \(device.door?.position?.source.topic.name ?? "")"
    case .availability(let index): "availability \(device.availability[index].key)"
    case .obstruction(let index): "obstruction \(device.obstructions[index].key)"
    case .otherSensor(let other, _): "other \(device.door?.otherSensors[other].first?.key ?? "")"
    }
  }

  func knowledge(of purpose: Purpose) -> Knowledge<JSONValue> {
    // Null stands for no value, so a reading that failed has a word of its own.
    func json(_ level: Bool?) -> JSONValue { level.map(JSONValue.bool) ?? "failed" }
    return switch purpose {
    case .state: word.map { $0 == .cleared ? nil : $0.state.map { .string($0.text) } ?? false }
    case .endSwitch(let index): switches?.all[index].isOn.map(json) ?? .nothing
    case .position: gauge.position.map { _ in gauge.current.map { JSONValue($0) } ?? "failed" }
    case .availability(let index): availability.words[index].map { .string($0.rawValue) }
    case .obstruction(let index): obstructions[index].map(json)
    case .otherSensor(let other, _): otherSensors[other].map(json)
    }
  }

  var sharedKnowledge: SharedKnowledge {
    var shared = SharedKnowledge()
    for (_, purpose) in purposes { shared.parts[name(of: purpose)] = knowledge(of: purpose) }
    return shared
  }

  /// Ranks another process's knowledge of one thing against ours. Returns whether it was taken.
  @discardableResult
  private mutating func adopt(
    _ shared: SharedKnowledge, for purpose: Purpose, isNewer: Bool = false
  ) -> Bool {
    let theirs = shared[name(of: purpose)]
    let levels: Knowledge<Bool?> = theirs.map { .some($0.bool) }
    switch purpose {
    case .state:
      let device = device
      let said = theirs.map { $0.string.flatMap(device.value(named:)).map(Word.state) ?? .noState }
      return word.adopt(said, isNewer: isNewer)
    case .endSwitch(let index):
      return switches?.all[index].isOn.adopt(levels, isNewer: isNewer) ?? false
    case .position: return gauge.position.adopt(theirs.map { .some($0.double) }, isNewer: isNewer)
    case .availability(let index):
      let said = theirs.map { $0.string.flatMap(Availability.Word.init) }
      return availability.adopt(said, at: index, isNewer: isNewer)
    case .obstruction(let index): return obstructions[index].adopt(levels, isNewer: isNewer)
    case .otherSensor(let other, _): return otherSensors[other].adopt(levels, isNewer: isNewer)
    }
  }

  /// Takes what another process heard of these things, while the broker was dropping our messages.
  mutating func recall(_ stored: SharedKnowledge, for missed: [Purpose], at now: Instant) -> [Event]
  {
    change(at: now) { tracker, _ in
      for purpose in missed {
        let (theirs, ours) = (stored[tracker.name(of: purpose)], tracker.knowledge(of: purpose))
        // The same word is no news, and must not pass for one that the broker has confirmed.
        if let word = ours.value, [.lapsed(word), .doubted(word)].contains(theirs) { continue }
        tracker.adopt(stored, for: purpose, isNewer: true)
      }
      tracker.word = tracker.switches?.word ?? tracker.word
      if case .doubted = tracker.word { tracker.last = nil }
    }
  }

  /// Takes what an earlier process had heard, as if our own link had been down since.
  mutating func recall(_ stored: SharedKnowledge) {
    // What is stored has no age, so it neither brings back an expired state nor restarts its time.
    let hasExpired = device.expireAfter != nil && word == .doubted(nil) && last == nil
    for (_, purpose) in purposes where !(hasExpired && purpose.isState) {
      adopt(stored, for: purpose)
    }
    word = switches?.word ?? word
  }

  func shared(isRetained: Bool, at now: Instant) -> WatcherReading {
    var current = state.value == nil ? nil : record
    current?.seen = now
    current?.updated = last?.origin.updated
    return WatcherReading(
      record: current, knowledge: sharedKnowledge, isRetained: isRetained,
      latestAvailability: device.availability.isEmpty
        ? nil : name(of: .availability(availability.latest)),
      definition: device.definition)
  }

  mutating func adopt(_ heard: WatcherReading, at now: Instant) -> [Event] {
    change(at: now) { tracker, news in
      let isLatestOurs = tracker.availability.words.contains { $0.evidence == .live }
      for (_, purpose) in tracker.purposes where !purpose.isState {
        tracker.adopt(heard.knowledge, for: purpose)
        if case .availability(let index) = purpose, !isLatestOurs,
          tracker.name(of: purpose) == heard.latestAvailability
        {
          tracker.availability.latest = index
        }
      }
      tracker.adoptState(heard, &news, at: now)
    }
  }

  private mutating func adoptState(_ heard: WatcherReading, _ news: inout News, at now: Instant) {
    if let answered = heard.record?.seen.uptime {
      // The device has spoken or died since that answer, even if it is back by now.
      if case .live(let time)? = last?.origin, time.uptime > answered { return }
      if let died, died > answered { return }
    }
    let (ours, updated) = (word.value?.state, heard.record?.updated)
    // The service's last value is never older than a watcher's, and may be a live message.
    if device.isReplyStored, word.evidence == .retained,
      let theirs = heard.knowledge["state"].value?.string, theirs != ours?.text
    {
      return
    }
    var isTaken = false
    for (_, purpose) in purposes where purpose.isState && adopt(heard.knowledge, for: purpose) {
      isTaken = true
      guard case .endSwitch(let index) = purpose else { break }
      switches?.all[index].heard = updated?.uptime ?? now.uptime
    }
    if heard.record != nil { holds.remove(.witness) }
    guard isTaken else { return }
    word = switches?.word ?? word
    guard let said = word.value?.state else {
      last = nil
      return
    }
    // A switch that we have heard live is newer than the watcher's word.
    let told = switches == nil ? heard.record.flatMap { device.value(named: $0.value) } : nil
    let isOurs = ours != nil && last?.value == told ?? shown(said, heard: now.uptime, at: now)
    record = heard.record ?? record
    guard !isOurs else { return }
    take(told ?? said, origin: heard.isRetained ? .retained : .watcher(updated: updated), at: now)
    last?.heard = updated?.uptime ?? now.uptime
    news.isWorthReporting = !isGathering
  }
}
