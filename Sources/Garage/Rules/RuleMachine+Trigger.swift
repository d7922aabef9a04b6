import GarageCore
import TextKit

/// When a rule has its chance: while `when` is true, just after a change, or at a time of day.
extension RuleMachine {
  /// How long after one message of a doorbell's kind its `if` may come true.
  private static let messagePatience: Seconds = 2

  /// Takes each report of a device in `when`, since it may be false for only a moment.
  mutating func observe(_ report: Report, with facts: some RuleFacts) {
    let now = facts.now.uptime
    guard !rule.isPerMessage else {
      guard report.isEvent, facts.outlook(of: rule.when) == .due, firing == nil else { return }
      rearm()
      cue = .open(until: facts.isBehind ? -.infinity : now + Self.messagePatience)
      return
    }
    // A sensor that goes off by itself says only that it is on.
    let isMomentary = report.status.device.sensor?.binary?.offDelay != nil
    let wasFalse = cue == .seenFalse || (isMomentary && report.previous.value == nil)
    let isLive = report.changedFrom != nil || (isMomentary && report.isHeardLive)
    followWhen(facts)
    guard wasFalse, isLive, facts.outlook(of: instantWhen) == .due else { return }
    cue = facts.isBehind ? .open(until: -.infinity) : .seenChange
  }

  /// Whether it has its chance now, and if not, what it waits for.
  mutating func followTrigger(_ facts: some RuleFacts) -> (isOpen: Bool, outlook: Outlook) {
    if case .at(let time) = rule.trigger { return followClock(to: time, facts) }
    let text = rule.when.map { "`\($0.text)`" }.listed(conjunction: "and")
    if !rule.isPerMessage { followWhen(facts) }
    let (now, truth) = (facts.now, facts.outlook(of: rule.when))
    guard isFleeting else {
      guard remaining.isEmpty else { return (truth == .due, truth) }
      return (false, .idle("\(text) to be false again, as it has fired"))
    }
    if cue == .seenChange, truth == .due { cue = .open(until: now.uptime + Self.patience) }
    if case .open(let end) = cue {
      let isLate = now.uptime >= end || (facts.isBehind && rule.needsLiveChange)
      if !isLate, !remaining.isEmpty {
        wake(at: end)
        return (true, .due)
      }
      giveUp(at: now)
    }
    if case .unknown = truth, !rule.isPerMessage { return (false, truth) }
    return (false, cue == .seenChange ? truth : .idle("a change to \(text), seen as it happens"))
  }

  /// `when`, without how long it must last.
  private var instantWhen: [Condition] {
    rule.when.map {
      var condition = $0
      condition.duration = nil
      return condition
    }
  }

  private mutating func rearm() {
    record.rearm()
    (retry, lastExcuse) = (nil, nil)
  }

  private mutating func followWhen(_ facts: some RuleFacts) {
    if facts.isFalse(rule.when) { rearm() }
    guard isFleeting else { return }
    if facts.isFalse(instantWhen) {
      cue = .seenFalse
    } else if cue == .seenFalse || facts.outlook(of: instantWhen) != .due {
      cue = .none
    }
  }

  /// It goes by local time, so an hour that summer time skips is missed, and one that it repeats
  /// counts once.
  private mutating func followClock(to time: TimeOfDay, _ facts: some RuleFacts) -> (Bool, Outlook)
  {
    let (now, zone) = (facts.now, facts.zone)
    let today = Int(((now.wall + Seconds(zone)) / 86400).rounded(.down))
    let day = (today - 2...today + 1).last { time.time(on: $0, zone: zone) <= now.wall } ?? today
    let lateness = now.wall - time.time(on: day, zone: zone)
    let next = now.uptime + time.time(on: day + 1, zone: zone) - now.wall
    let waiting = (false, Outlook.ripening(time.text, until: next))
    let isInTime = lateness < Self.patience
    let (last, age) = (record.day?.number, record.day?.noticed.age(at: now) ?? .infinity)
    if day != last || (isInTime && age > 12 * 3600) {
      // The clock has been set back a little, and the day that it had will come again.
      if day + 1 == last, !isInTime { return waiting }
      if lastExcuse != nil { giveUp(at: now) }
      // A clock that jumps about may come back to a day on which it has just fired.
      let fired = record.firedDays + (record.done.isEmpty ? [] : [last ?? day])
      (record.day, record.firedDays) = ((day, now), age > 12 * 3600 ? [] : Array(fired.suffix(4)))
      rearm()
      if record.firedDays.contains(day) { record.done = Set(rule.steps.indices) }
      record.isTold = !isInTime && last ?? day >= day
    }
    let isLive = now.uptime - lateness > facts.steadySince && !facts.isBehind && !record.isTold
    guard isInTime, isLive || !rule.needsLiveChange, !remaining.isEmpty else {
      giveUp(at: now)
      return waiting
    }
    return (true, .due)
  }
}
