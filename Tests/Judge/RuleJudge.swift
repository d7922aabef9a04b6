/// A value over time.
package struct Course<Value: Equatable> {
  package private(set) var changes: [(time: Time, value: Value)]

  package init(_ first: Value) { changes = [(-.infinity, first)] }

  package var last: Value { changes[changes.count - 1].value }

  package mutating func set(_ value: Value, at time: Time) {
    if value != last { changes.append((time, value)) }
  }

  /// Each value, with the times between which it held.
  var spells: [(from: Time, to: Time, value: Value)] {
    zip(changes, changes.dropFirst().map(\.time) + [.infinity]).map { ($0.time, $1, $0.value) }
  }

  func ever(from start: Time, to end: Time, _ test: (Value) -> Bool) -> Bool {
    spells.contains { $0.from <= end && $0.to > start && test($0.value) }
  }

  func always(from start: Time, to end: Time, _ test: (Value) -> Bool) -> Bool {
    !ever(from: start, to: end) { !test($0) }
  }
}

/// Judges the rules of one home by what its broker saw. The home has these:
///
/// - `night` closes the door once it has been open for `openTime`, if the motion sensor has been
///   clear for `clearTime`, within `hours`.
/// - `lamp` switches a lamp on when the door is not closed, and `porch` another on motion.
/// - `arrive` opens the door when the car is home.
/// - Each of `times` switches something off at a time of day.
package struct RuleJudge {
  package enum Fault: String, CaseIterable, Sendable {
    case doubt = "rules that fired on doubt"
    case twice = "rules that fired twice"
    case late = "rules that fired late"
    case held = "rules that fired during a hold"
    case afterFailure = "rules that closed after a failure or a call-off"
    case unwarned = "rules that closed unwarned"
    case silent = "rules that should have fired, and neither did nor told"
  }

  /// What a message may take from a device to the watcher, or from the watcher to the broker.
  private static let slack: Time = 1.5
  /// From a rule's decision to its message at the latest, without a warning.
  private static let delay: Time = 7

  package var openTime: Time = 0
  package var clearTime: Time?
  /// In seconds of local time.
  package var hours: Range<Time>?
  package var times: [String: Time] = [:]

  /// What each device says, or `offline`.
  package var door: Course<String> = Course("closed")
  package var motion: Course<String> = Course("clear")
  package var car: Course<String> = Course("away")
  package var buzzer: Course<Bool> = Course(false)
  /// Local time, less the world's.
  package var clock: Course<Time> = Course(0)
  /// Whether a watcher runs, and nothing is wrong with any watcher or the broker.
  package var isCalm: Course<Bool> = Course(false)
  /// When each `hold` began and ended, and for how long it holds: nil until closed, and 0 for off.
  package var holds: [(asked: Time, done: Time?, length: Time?)] = []
  package var callOffs: [Time] = []
  package var kills: [Time] = []
  package var acts: [(time: Time, rule: String)] = []
  package var notices: [(time: Time, rule: String)] = []
  package var end: Time = 0

  package init() {}

  package var findings: [(kind: Fault, text: String)] {
    let wrong = acts.indices.flatMap { index in
      faults(of: index).map { ($0, "at \(acts[index].time.clock): \(acts[index].rule)") }
    }
    return wrong + omissions.map { (.silent, "at \($0.time.clock): \($0.rule)") }
  }

  private func isOpen(_ word: String) -> Bool { word == "open" || word == "stopped" }

  /// Whether local time was in a part of the day at any moment.
  private func wasLocal(in part: Range<Time>, from start: Time, to end: Time) -> Bool {
    clock.spells.contains { spell in
      let (first, last) = (max(start, spell.from), min(end, spell.to))
      let day = ((last + spell.value - part.lowerBound) / 86400).rounded(.down) * 86400
      return first <= last && first + spell.value - day < part.upperBound
    }
  }

  private func faults(of index: Int) -> [Fault] {
    let (time, rule) = acts[index]
    let previous = acts[..<index].last { $0.rule == rule }?.time
    let (heard, decided) = (time - Self.slack, time - Self.delay)
    var faults: [Fault] = []
    func demand(_ isTrue: Bool, _ fault: Fault) { if !isTrue { faults.append(fault) } }
    func rearmed(_ course: Course<String>, _ isFalse: (String) -> Bool) -> Bool {
      previous.map { course.ever(from: $0 - Self.delay, to: time, isFalse) } ?? true
    }
    switch rule {
    case "night":
      demand(door.always(from: time - openTime, to: heard, isOpen), .doubt)
      demand(
        clearTime.map { motion.always(from: time - $0, to: heard) { $0 == "clear" } } ?? true,
        .doubt)
      demand(hours.map { wasLocal(in: $0, from: decided - 5, to: time) } ?? true, .late)
      demand(buzzer.always(from: time - 4.9, to: time - 0.1) { $0 }, .unwarned)
      demand(!isSurelyHeld(at: time), .held)
      let setback = (callOffs.filter { $0 < heard } + (previous.map { [$0] } ?? [])).max()
      demand(
        setback.map { door.ever(from: $0 - 10, to: time) { $0 == "closed" } } ?? true, .afterFailure
      )
    case "lamp":
      demand(door.ever(from: decided, to: time) { $0 != "closed" && $0 != "offline" }, .doubt)
      demand(rearmed(door) { $0 == "closed" }, .twice)
    case "porch":
      demand(motion.ever(from: decided, to: time) { $0 == "detected" }, .doubt)
      demand(rearmed(motion) { $0 == "clear" }, .twice)
    case "arrive":
      demand(arrivals.contains { (decided - 3...time).contains($0) }, .late)
      demand(rearmed(car) { $0 == "away" }, .twice)
      demand(!isSurelyHeld(at: time), .held)
    default:
      let minute = times[rule] ?? 0
      demand(wasLocal(in: minute..<minute + 60, from: decided, to: time), .late)
      demand(
        !acts[..<index].contains { $0.rule == rule && isSameDay($0.time, time) },
        .twice)
    }
    return faults
  }

  private func local(at time: Time) -> Time {
    time + (clock.changes.last { $0.time <= time }?.value ?? 0)
  }

  /// The clock may have been set between a rule's decision and its message.
  private func isSameDay(_ one: Time, _ other: Time) -> Bool {
    [0, Self.slack].allSatisfy { abs(local(at: one - $0) - local(at: other - $0)) < 43200 }
  }

  private var arrivals: [Time] {
    zip(car.changes, car.changes.dropFirst()).filter { $0.value == "away" && $1.value == "home" }
      .map(\.1.time)
  }

  private func isSurelyHeld(at time: Time) -> Bool {
    guard let hold = holds.last(where: { $0.asked < time }), let done = hold.done,
      done < time - Self.slack
    else { return false }
    if let length = hold.length { return time < hold.asked + length }
    return !door.changes.contains {
      $0.value == "closed" && (hold.asked - 3...time).contains($0.time)
    }
  }

  /// Its end counts only once a watcher has had the time to see it.
  private func mayBeHeld(from start: Time, to end: Time) -> Bool {
    holds.indices.contains { index in
      let hold = holds[index]
      let next = holds[(index + 1)...].first { $0.done != nil }?.done ?? .infinity
      let over = hold.length.map { hold.asked + $0 + 10 } ?? seenClosing(after: hold.asked + 10)
      return hold.length != 0 && hold.asked < end && min(over, next + 5) > start
    }
  }

  /// When a watcher has surely seen the door go from open to closed.
  private func seenClosing(after time: Time) -> Time {
    door.spells.first { spell in
      spell.value == "closed" && spell.from > time && spell.to > spell.from + 30
        && isCalm.always(from: spell.from - 10, to: spell.from + 30) { $0 }
        && door.always(from: spell.from - 5, to: spell.from + 30) { $0 != "offline" }
    }.map { $0.from + 30 } ?? .infinity
  }

  private var omissions: [(time: Time, rule: String)] {
    var missing: [(time: Time, rule: String)] = []
    func expect(_ rule: String, from start: Time, to last: Time) {
      let signs = (acts + notices).filter { $0.rule == rule && (start...last).contains($0.time) }
      if signs.isEmpty, last < end { missing.append((last, rule)) }
    }
    func isCalm(from start: Time, to end: Time) -> Bool {
      self.isCalm.always(from: start - 10, to: end) { $0 }
    }
    let closings = door.spells.filter { $0.value == "closed" }
    for spell in closings where spell.to < end {
      let (left, stay) = (spell.to, spell.to - spell.from)
      // A retained `closed` that no watcher heard come may be one that was overruled before.
      if stay > 5, isCalm(from: max(30, spell.from), to: left + 10),
        door.always(from: left, to: left + 10, { $0 != "closed" && $0 != "offline" })
      {
        expect("lamp", from: left, to: left + 10)
      }
    }
    let need = openTime + (clearTime ?? 0) + 45
    for spell in door.spells where isOpen(spell.value) {
      let starts = stride(from: spell.from, to: min(spell.to, end) - need, by: 10)
      guard
        let start = starts.first(where: { start in
          isCalm(from: start, to: start + need) && !mayBeHeld(from: start, to: start + need)
            && (clearTime == nil || motion.always(from: start, to: start + need) { $0 == "clear" })
            && hours.map {
              !wasLocal(in: $0.upperBound..<$0.lowerBound + 86400, from: start, to: start + need)
            } ?? true
        })
      else { continue }
      // What was said before the door was last surely seen closed is no answer.
      let seen = closings.last {
        $0.to <= spell.from && $0.to - $0.from > 30 && isCalm(from: $0.to - 30, to: $0.to)
      }
      expect("night", from: seen?.to ?? 0, to: start + need)
    }
    for time in arrivals
    where isCalm(from: max(30, car.changes.last { $0.time < time }?.time ?? 0), to: time + 10)
      && !mayBeHeld(from: time, to: time + 10)
      && door.always(from: time - 30, to: time + 2, { $0 == "closed" })
      && car.always(from: time - 3, to: time - 0.001, { $0 == "away" })
      && car.always(from: time, to: time + 2, { $0 == "home" })
    {
      expect("arrive", from: time, to: time + 10)
    }
    for (rule, minute) in times.sorted(by: { $0.key < $1.key }) {
      // A step that was noted as done, and killed before it left, is lost.
      let isKilled = kills.contains { wasLocal(in: minute..<minute + 70, from: $0, to: $0) }
      let first = local(at: 20) - local(at: 20).truncatingRemainder(dividingBy: 86400) + minute
      if !isKilled, local(at: 20) < first, local(at: end - 30) > first + 60 {
        expect(rule, from: 0, to: end - 1)
      }
    }
    return missing
  }
}
