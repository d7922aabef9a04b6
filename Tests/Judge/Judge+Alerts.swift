/// Whether the user was told once of each door that stayed open, and of its closing.
extension Judge {
  /// A watcher checks what the broker retains once a minute. The rest is for its notifier.
  package static let longestLook: Time = 70
  /// How long watchers take to start, or to agree on which of them answers.
  static let handOver: Time = 3
  /// How long the other watchers take to notice that one has stopped making progress.
  package static let takeOver: Time = 10

  mutating func judgeAlerts(of door: Int) {
    guard let delay = record.doors[door].alertDelay else { return }
    let name = record.doors[door].name
    let notices = record.notices.filter { $0.door == door }
    var isRaised = false
    for notice in notices {
      if notice.kind == .alert, isRaised {
        verdict.find(.doubledAlert, at: notice.time, "\(name): a second alert, with no all-clear")
      }
      if notice.kind != .flapping { isRaised = notice.kind == .alert }
    }
    // Off its switches, a door is taken to be on its way until it has had the time.
    let (sensing, travelTime) = (record.doors[door].sensing, record.doors[door].travelTime)
    let transit = sensing == .topSwitch || sensing == .endSwitches ? travelTime : 0
    for spell in spells(of: door) {
      let isOpen = !spell.word.meaning.allows.contains(.closed)
      guard let due = due(spell, after: transit + (isOpen ? delay : 0)) else { continue }
      // Off its switches, a press sets it going again with no word that would end the spell.
      let isOffSwitches = sensing == (isOpen ? .endSwitches : .topSwitch)
      if isOffSwitches, wasPressed(door, from: spell.start, to: due) { continue }
      // A door that leaves its top switch is on its way again.
      let leavesTop = words(.position, of: door, until: due).contains {
        $0.time > spell.start && !$0.meaning.allows.contains(.open)
      }
      if sensing == .endSwitches, isOpen, leavesTop { continue }
      let told = notices.filter { $0.time <= due }
      // The end of a flapping says where the door came to rest, in place of an all-clear.
      let last = told.last { $0.kind == .alert || $0.kind == .clear }
      let isTold = isOpen ? last?.kind == .alert : told.last?.kind != .alert
      guard !isTold, told.last?.kind != .flapping else { continue }
      verdict.find(
        .missedAlert, at: due,
        "\(name): no \(isOpen ? "alert" : "all-clear") for the state of \(spell.word.time.clock)")
    }
  }

  private func wasPressed(_ door: Int, from start: Time, to end: Time) -> Bool {
    record.presses.contains { $0.door == door && (start...end).contains($0.sent) }
      || lastWord(.press, of: door, at: end)?.time ?? 0 > start
  }

  /// A time in which no word contradicted that the door was closed, or that it stood open.
  private struct Spell {
    let word: Word
    let start: Time
    var end: Time
  }

  private func spells(of door: Int) -> [Spell] {
    var spells: [Spell] = []
    var latest: [Meaning.Aspect: Word] = [:]
    var isRunning = false
    for word in words[door] where [.state, .availability].contains(word.meaning.aspect) {
      let isRepeat = latest[word.meaning.aspect]?.meaning.allows == word.meaning.allows
      latest[word.meaning.aspect] = word
      guard !isRepeat || word.isRevived else { continue }
      if isRunning { spells[spells.count - 1].end = word.time }
      isRunning = false
      // After an absence, only a state that the device has said again counts.
      guard word.meaning.aspect == .state, !word.meaning.allows.isDisjoint(with: .resting),
        latest[.availability]?.meaning.allows != .clear, !word.isRevived
      else { continue }
      spells.append(Spell(word: word, start: word.time, end: record.end))
      isRunning = true
    }
    return spells
  }

  /// When the notice was due at the latest; nil if no working watcher could know of the spell for
  /// long enough.
  private func due(_ spell: Spell, after delay: Time) -> Time? {
    let word = spell.word
    // Of two switches, a watcher needs both.
    let hasTwo = record.doors[word.door].sensing == .endSwitches
    let needed = [word, hasTwo ? lastWord(.position, of: word.door, at: spell.start) : nil]
    let isLive = needed.compactMap { $0 }.allSatisfy {
      watchersHeard($0, from: spell.start, to: spell.start + 0.5) != nil
    }
    let starts = watchers[word.door].flatMap { watcher in
      let process = record.processes[watcher]
      return process.troubles.map(\.end) + [process.end]
    }
    for start in isLive ? [spell.start] : [spell.start] + starts.filter({ $0 > spell.start }) {
      let due = start + delay + (isLive ? 12 : Self.longestLook)
      let isStored = word.storedUntil > due
      let isOnline = lastWord(.availability, of: word.door, at: start).map { online in
        online.storedUntil > due || watchersHeard(online, from: start + 0.01, to: due) != nil
      }
      guard due < spell.end, isLive || isStored, isOnline ?? true,
        due < spell.start + record.doors[word.door].expiry,
        !workingWatchers(of: word.door, from: start + 0.01, to: due).isEmpty
      else { continue }
      return due
    }
    return nil
  }

  /// When the last of the watchers read the word, if there were any, and all were working.
  private func watchersHeard(_ word: Word, from start: Time, to end: Time) -> Time? {
    let times = workingWatchers(of: word.door, from: start - Self.handOver, to: end).map {
      watcher in
      word.hearings.first { $0.process == watcher && $0.time <= end }?.time ?? .infinity
    }
    return times.max().flatMap { $0 < .infinity ? $0 : nil }
  }

  /// The watchers that ran in this time; none if any of them had trouble, came or went. One that
  /// has long stood still is no excuse for the others.
  private func workingWatchers(of door: Int, from start: Time, to end: Time) -> [Int] {
    let running = watchers[door].filter { watcher in
      let process = record.processes[watcher]
      return process.start <= end && process.end >= start
        && !process.troubles.contains {
          $0.kind == .suspended && $0.start <= start - Self.takeOver && $0.end >= end
        }
    }
    return running.allSatisfy { record.processes[$0].wasWell(from: start, to: end) } ? running : []
  }
}
