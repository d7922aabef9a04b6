import TextKit

/// A question about one device, for commands, scripts and alerts alike.
package struct Condition: Equatable, Sendable {
  package enum Test: Equatable, Sendable {
    case state(StateWord)
    case not(StateWord)
    case above(Double)
    case below(Double)
  }

  package enum Truth: Equatable, Sendable {
    case yes
    /// `until` is the uptime at which time alone would make it true.
    case no(String, until: Seconds = .infinity)
    case cannotTell(String)
    /// Its word is probably a typing mistake, so neither yes nor no can be trusted.
    case mistyped(String)
  }

  package let device: Device
  package let test: Test
  /// How long it must have held.
  package var duration: Seconds?

  package init(_ device: Device, _ test: Test, for duration: Seconds? = nil) throws(Failure) {
    switch test {
    case .above, .below:
      guard device.kind == .sensor || device.kind == .slider else {
        throw Failure(.usage, "\(device.name) is \(device.kind.withArticle), which has no number")
      }
    case .state(let word), .not(let word):
      let isNotNumber = test == .not(word) && Double(decimal: word.text) != nil
      guard duration == nil || !(isNotNumber || word.isTrouble) else {
        let advice = isNotNumber ? "use above or below" : "leave that out"
        throw Failure(.usage, "nothing records for how long \(device.name) is that; \(advice)")
      }
    }
    self.device = device
    self.test = test
    self.duration = duration
  }

  package var word: StateWord? {
    switch test {
    case .state(let word), .not(let word): word
    case .above, .below: nil
    }
  }

  /// Without the name: `open for 30 min`.
  package var claim: String {
    let core =
      switch test {
      case .state(let word): word.text
      case .not(let word): "not \(word.text)"
      case .above(let limit): "above \(limit.plainText)"
      case .below(let limit): "below \(limit.plainText)"
      }
    return core + (duration.map { " for \($0.durationText)" } ?? "")
  }

  package var text: String { "\(device.name) \(claim)" }

  /// `past` is what a watcher has seen without a break, if that is known. With `trustsReads`, earlier
  /// reads may stand in for it, which will do for a question but not for an act.
  package func truth(
    of status: DeviceStatus, past: StatePast? = nil, trustsReads: Bool = false, at now: Instant
  ) -> Truth {
    let (name, actual) = (device.name, status.word.clipped(to: 80).escaped)
    if let word, case .nearMiss = word.doubt, !word.describes(status) {
      return .mistyped(word.complaint(about: device) ?? "")
    }
    if isAboutPlace, let caveat = status.caveat { return .cannotTell(caveat) }
    guard let holds = holds(for: status) else {
      return .cannotTell(status.absence ?? "\(name) is \(actual), which is not a number")
    }
    guard holds else { return .no("\(name) is \(actual)") }
    guard let duration, duration > 0 else { return .yes }
    guard let past, let run = run(in: past, before: status),
      run.isExact || now.uptime - run.start >= duration
    else {
      if trustsReads, let word, test == .state(word), !word.isTrouble,
        let hasHeld = status.hasHeld(for: duration, at: now),
        hasHeld || status.state.value?.matches(word.text) == true
      {
        return hasHeld ? .yes : .no("that has not held for so long")
      }
      return .cannotTell(
        "no watcher has heard \(name) without a break for the last \(duration.durationText);"
          + " keep one running with `garagectl service install`"
          + (trustsReads && word != nil ? ", or ask at least every 15 minutes" : ""))
    }
    let held = now.uptime - run.start
    guard held >= duration else {
      return .no("that has held for only \(held.ageText)", until: run.start + duration)
    }
    guard let sure = past.run(while: { !status.isGuess($0) }), now.uptime - sure.start < duration
    else {
      return .yes
    }
    return .cannotTell("\(name) was only assumed closed in that time: \(DeviceStatus.assumption)")
  }

  /// Whether the two can never both be true.
  package func contradicts(_ other: Condition) -> Bool {
    guard device.name == other.device.name else { return false }
    switch (test, other.test) {
    case (.above(let low), .below(let high)), (.below(let high), .above(let low)):
      return low >= high
    case (.state(let word), .not(let denied)), (.not(let denied), .state(let word)):
      return word.text == denied.text
    case (.state(let one), .state(let another)):
      guard device.kind == .door else { return !StateValue.text(one.text).matches(another.text) }
      // An open door may be stopped, or stuck on its way.
      let words = Set([one.text, another.text])
      return words.count == 2 && !one.isTrouble && !another.isTrouble
        && (words.contains("closed") || !words.contains("open"))
    default: return false
    }
  }

  /// Whether it asks where a door is, or which way it moves.
  package var isAboutPlace: Bool {
    device.kind == .door && word.flatMap { DoorState(rawValue: $0.text) }?.isKnown == true
  }

  /// The uptime at which time alone may make it true.
  package func ripens(from status: DeviceStatus, past: StatePast?) -> Seconds? {
    guard let duration, let past else { return nil }
    let sure = past.run { !status.isGuess($0) }?.start ?? -.infinity
    return run(in: past, before: status).map { max($0.start, sure) + duration }
  }

  private func holds(for status: DeviceStatus) -> Bool? {
    switch test {
    case .above(let limit): return status.state.value?.number.map { $0 > limit }
    case .below(let limit): return status.state.value?.number.map { $0 < limit }
    case .state(let word), .not(let word):
      let isSo = word.describes(status)
      // Nothing is known of an absent device, except that it is absent in that way.
      guard isSo || status.state.value != nil else { return nil }
      return isSo == (test == .state(word))
    }
  }

  private func run(in past: StatePast, before status: DeviceStatus) -> (
    start: Seconds, isExact: Bool
  )? {
    guard word?.isTrouble != true else { return nil }
    return past.run { value in
      let door = device.kind == .door ? DoorState(rawValue: value.text) : nil
      var then = status.with(.known(door.map(StateValue.door) ?? value))
      // Nothing records whether an earlier travel got stuck, so it must hold either way.
      let ways = value.text == past.current ? [status.isStuck] : [false, true]
      return status.isGuess(value)
        || ways.allSatisfy { isStuck in
          then.isStuck = isStuck
          return holds(for: then) == true
        }
    }
  }
}

extension DeviceStatus {
  /// While a door was only assumed closed, a condition may or may not have held.
  fileprivate func isGuess(_ value: StateValue) -> Bool {
    value.matches("closed") && cannotMeasureClosed
  }
}

extension [Condition] {
  /// Why they forbid a command, with its exit code; nil if all are true.
  package func veto(_ truth: (Condition) -> Condition.Truth) -> Failure? {
    let failures = compactMap { condition -> Failure? in
      switch truth(condition) {
      case .yes: nil
      case .no(let reason, _): Failure(.refused, "\(condition.text.quoted) is false: \(reason)")
      case .cannotTell(let reason):
        Failure(.noState, "cannot tell whether \(condition.text.quoted): \(reason)")
      case .mistyped(let advice): Failure(.usage, advice)
      }
    }
    return failures.first { $0.code == .usage } ?? failures.max { $0.code < $1.code }
  }
}
