/// What could have been known: all that any garagectl on the machine had read before the question,
/// all that the process read itself, and all that the broker held.
extension Judge {
  /// A claim is refuted if, at every moment that it may speak of, a word within reach contradicted
  /// it, and nobody had heard a later word take that back.
  func standing(
    of answer: Answer, in aspects: [Meaning.Aspect] = [.state, .position, .availability],
    countingOthers: Bool = true
  ) -> Standing {
    let isTrue = answer.state == .clear || wasTrue(answer)
    let changes = aspects.flatMap { aspect in
      words(aspect, of: answer.door, until: answer.time).reversed().lazy.map(\.time)
        .prefix { $0 > answer.horizon }
    }
    var excuse: Excuse?
    var refutation = ""
    for moment in changes.sorted(by: >) + [answer.horizon] {
      var standing = Standing.upheld
      for aspect in aspects {
        let said = words(aspect, of: answer.door, until: moment)
        standing = standing.or(self.standing(of: answer, isTrue, by: said, countingOthers))
      }
      switch standing {
      case .upheld: return .upheld
      case .excused(let reason): excuse = excuse ?? reason
      case .refuted(let reason): refutation = reason
      }
    }
    return excuse.map(Standing.excused) ?? .refuted(refutation)
  }

  private func standing(
    of answer: Answer, _ isTrue: Bool, by said: ArraySlice<Word>, _ countingOthers: Bool
  ) -> Standing {
    var standing = Standing.upheld
    for word in said.reversed() {
      guard word.meaning.allows.isDisjoint(with: answer.state) else {
        if case .upheld = standing, isTrue { break }
        guard word.wasHeard(until: answer.time) else { continue }
        if word.isRevived { standing = Standing.excused(.storeLost).or(standing) }
        break
      }
      guard !word.isRevived else { continue }
      if let proof = reach(word, for: answer, countingOthers: countingOthers),
        !hasSpoken(after: word, until: answer.time)
      {
        return .refuted(proof)
      }
      let isLost = word.storedUntil == word.time && word.time < min(answer.asked, answer.horizon)
      standing = standing.or(.excused(isLost ? .unheard : .held))
    }
    return standing
  }

  /// How the process could have had the word; nil if it could not.
  func reach(_ word: Word, for answer: Answer, countingOthers: Bool = true) -> String? {
    var name: String { "the \(word.meaning.aspect) of \(word.time.clock)" }
    if word.hearings.contains(where: { $0.process == answer.process && $0.time <= answer.time }) {
      return "it had read \(name)"
    }
    if countingOthers, let hearing = word.hearings.first(where: { counts($0, for: answer) }) {
      return "#\(hearing.process) had read \(name)"
    }
    guard word.time < answer.asked, answer.asked < answer.time, word.storedUntil > answer.time,
      !wasKeptFromStore(answer)
    else { return nil }
    return "the broker retained \(name)"
  }

  func counts(_ hearing: Hearing, for answer: Answer) -> Bool {
    hearing.process == answer.process ? hearing.time <= answer.time : hearing.time < answer.asked
  }

  /// Any message that was heard from a device ends its death.
  private func hasSpoken(after word: Word, until time: Time) -> Bool {
    word.meaning.aspect == .availability
      && [.state, .position, .obstruction].contains { aspect in
        words(aspect, of: word.door, until: time).reversed().prefix { $0.time > word.time }
          .contains { $0.wasHeard(until: time) }
      }
  }

  /// Whether the broker dropped what it retains, or had not got it through when the wait was over.
  /// Nothing tells a process that a retained message is missing.
  private func wasKeptFromStore(_ answer: Answer) -> Bool {
    let process = record.processes[answer.process]
    let mayBeLate = record.isBrokerLate || process.isWatcher
    return process.had(
      mayBeLate ? [.lagging, .frozen, .suspended] : [.lagging], from: answer.asked, to: answer.time)
  }

  /// Under `expire_after`, a state needs a witness: a live message, or a watcher that found it
  /// retained, within that time.
  func freshness(of answer: Answer) -> Standing {
    let (expiry, process) = (record.doors[answer.door].expiry, record.processes[answer.process])
    guard expiry < .infinity else { return .upheld }
    let isAwake =
      process.isWatcher && !process.had([.suspended], from: answer.horizon, to: answer.time)
    let since = (isAwake ? answer.time : answer.horizon) - expiry - 1
    let hasWitness = words[answer.door].reversed().contains { word in
      word.meaning.aspect != .press
        && word.hearings.contains {
          $0.time >= since && $0.time <= answer.time && ($0.isLive || isFirstLook($0, at: word))
        }
    }
    return hasWitness ? .upheld : .refuted("nobody had heard from it within its expire_after")
  }

  /// Whether a watcher found a retained word that was new to it, and that none had seen expire.
  private func isFirstLook(_ hearing: Hearing, at word: Word) -> Bool {
    guard watchers[word.door].contains(hearing.process) else { return false }
    let span = record.doors[word.door].expiry + 1
    let lastSaid = words[word.door].last { $0.time < hearing.time }?.time ?? 0
    return !word.hearings.contains { earlier in
      guard earlier.time < hearing.time else { return false }
      let (process, expired) = (
        record.processes[earlier.process], max(earlier.time, lastSaid) + span
      )
      return earlier.process == hearing.process
        || (process.isWatcher && expired < hearing.time
          && process.wasWell(from: earlier.time + 1, to: expired))
    }
  }

  /// Whether the door had been heard to report one movement for longer than it takes.
  func knewStuck(_ answer: Answer) -> Bool {
    let since = answer.horizon - record.doors[answer.door].travelTime - 0.5
    guard let word = lastWord(.state, of: answer.door, at: since), word.meaning.allowsOnly(.moving)
    else { return false }
    return word.hearings.contains { $0.time < since && counts($0, for: answer) }
      && words[answer.door].allSatisfy {
        $0.time <= since || $0.time > answer.time || $0.meaning.allows.contains(word.meaning.allows)
      }
  }
}
