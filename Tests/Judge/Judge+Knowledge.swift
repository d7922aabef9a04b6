/// What a process could have known.
extension Judge {
  enum Standing {
    /// The device's latest words at the broker agreed with it.
    case upheld
    case excused(Excuse)
    case refuted(String)
  }

  /// How long watchers take to start, or to agree on which of them answers.
  static let handOver: Time = 3
  /// How long the other watchers take to notice that one has stopped making progress.
  package static let takeOver: Time = 10
  /// A process cannot place a drop in time more exactly than this.
  private static let backlogTime: Time = 4

  /// An answer is refuted if, at every moment that it may speak of, the device had corrected it in
  /// a word that was within the reach of the process.
  func standing(of answer: Answer) -> Standing {
    var corrections: [Word] = []
    var excuse: Excuse?
    var reason = ""
    var rest = words[answer.door][...]
    var moment = answer.horizon
    while moment <= answer.time {
      while let word = rest.first, word.time <= moment {
        rest.removeFirst()
        if word.meaning.allows.isDisjoint(with: answer.state) {
          corrections.append(word)
        } else {
          corrections.removeAll { $0.meaning.aspect == word.meaning.aspect }
        }
      }
      guard let latest = corrections.last else { return .upheld }
      if let proof = corrections.reversed().lazy.compactMap({ reach($0, for: answer) }).first {
        reason = proof
      } else {
        excuse = excuse ?? self.excuse(for: latest, answer)
      }
      moment = rest.first?.time ?? .infinity
    }
    return excuse.map(Standing.excused) ?? .refuted(reason)
  }

  /// How the process could have had the word; nil if it could not.
  private func reach(_ word: Word, for answer: Answer) -> String? {
    var name: String { "the \(word.meaning.aspect) of \(word.time.clock)" }
    // What looks newer than a later word looks newer than this one too.
    let isOverruled = words[word.door].contains {
      $0.meaning.aspect == word.meaning.aspect && $0.time >= word.time && $0.time <= answer.time
        && looksOverruled($0)
    }
    guard !isOverruled else { return nil }
    if heard(word, by: answer.process, until: answer.time) != nil { return "it had read \(name)" }
    guard word.time < answer.asked, answer.asked < answer.time, !wasHeldUp(answer) else {
      return nil
    }
    if word.storedUntil > answer.time, !word.repeatsStore { return "the broker retained \(name)" }
    guard !record.processes[answer.process].isWatcher, !wasHurried(answer),
      let known = watchersHeard(word, from: answer.asked, to: answer.time), known < answer.asked
    else { return nil }
    return "every watcher had read \(name)"
  }

  /// Whether a word was not retained, although the device had retained the like before, and reached
  /// a process that was behind. To that one, the older word in the store looks like a dropped one.
  private func looksOverruled(_ word: Word) -> Bool {
    guard word.storedUntil == word.time,
      word.hearings.contains(where: {
        record.processes[$0.process].had(
          [.suspended, .lagging], from: $0.time - Self.backlogTime, to: $0.time + Self.backlogTime)
      })
    else { return false }
    let retained = words[word.door].filter {
      $0.meaning.aspect == word.meaning.aspect && $0.time < word.time && $0.storedUntil > $0.time
    }
    return retained.last?.meaning.allows != word.meaning.allows
      && retained.contains { $0.meaning.allows == word.meaning.allows }
  }

  private func excuse(for word: Word, _ answer: Answer) -> Excuse {
    if looksOverruled(word) { return .fickleStore }
    if record.storeLosses.contains(where: { $0 >= word.time && $0 <= answer.time }) {
      return .storeLost
    }
    if wasHurried(answer), watchersHeard(word, from: answer.asked, to: answer.time) != nil {
      return .hurried
    }
    return wasHeldUp(answer) || word.time >= min(answer.asked, answer.horizon) ? .held : .unheard
  }

  private func wasHurried(_ answer: Answer) -> Bool {
    record.commands.contains { $0.process == answer.process && $0.timeout < 1 }
  }

  private func wasHeldUp(_ answer: Answer) -> Bool {
    let process = record.processes[answer.process]
    return process.isWatcher
      ? !process.wasWell(from: answer.asked, to: answer.time)
      : process.had([.suspended, .lagging, .frozen], from: answer.asked, to: answer.time)
  }

  /// When the process first read the word. What was sent before the broker lost its store does not
  /// count: the old message that came back looks just like a newer one.
  func heard(_ word: Word, by process: Int, until time: Time) -> Time? {
    let loss = record.storeLosses.last { $0 <= time } ?? -.infinity
    return word.hearings.first {
      $0.process == process && $0.time <= time && $0.sent > loss
        && ($0.isLive || !word.repeatsStore)
    }?.time
  }

  /// When the last of the watchers read the word, if there were any, and all were working.
  func watchersHeard(_ word: Word, from start: Time, to end: Time) -> Time? {
    let times = workingWatchers(of: word.door, from: start - Self.handOver, to: end).map {
      heard(word, by: $0, until: end) ?? .infinity
    }
    return times.max().flatMap { $0 < .infinity ? $0 : nil }
  }

  /// The watchers that ran in this time; none if any of them had trouble, came or went. One that
  /// has long stood still is no excuse for the others.
  func workingWatchers(of door: Int, from start: Time, to end: Time) -> [Int] {
    let running = watchers[door].filter { watcher in
      let process = record.processes[watcher]
      return process.start <= end && process.end >= start
        && !process.troubles.contains {
          $0.kind == .suspended && $0.start <= start - Self.takeOver && $0.end >= end
        }
    }
    return running.allSatisfy { record.processes[$0].wasWell(from: start, to: end) } ? running : []
  }

  func lastWord(_ aspect: Meaning.Aspect, of door: Int, at time: Time) -> Word? {
    words[door].last { $0.time <= time && $0.meaning.aspect == aspect }
  }

  /// Whether the process, or its watchers, had seen the door report one movement for longer than
  /// it takes.
  func knewStuck(_ answer: Answer) -> Bool {
    let since = answer.horizon - record.doors[answer.door].travelTime - 0.5
    guard let word = lastWord(.state, of: answer.door, at: since),
      word.meaning.allowsOnly(.moving),
      words[answer.door].allSatisfy({
        $0.time <= since || $0.time > answer.time || $0.meaning.allows.contains(word.meaning.allows)
      }), !wasHeldUp(answer)
    else { return false }
    let known =
      record.processes[answer.process].isWatcher
      ? heard(word, by: answer.process, until: answer.time)
      : watchersHeard(word, from: since, to: answer.time)
    return known ?? .infinity < since
  }
}
