import GarageCore
import TextKit

/// Puts a rule's news into words. It claims no state that is not known now.
struct Wording {
  private static let longestPowerCut: Seconds = 7 * 86400

  let rule: AlertRule
  let status: DeviceStatus?
  /// Why the broker is away.
  let outage: String?
  let now: Instant

  private var title: String { status?.device.title ?? rule.device }
  private var state: String { status?.state.text ?? DeviceState.unknown.text }

  func change(from previous: String?) -> Notice {
    let before = previous.map { " (was \(shown($0)))" } ?? ""
    return notice(.change, "\(title) is \(shown(state))\(before)", previous: previous)
  }

  func event(after previous: String?) -> Notice {
    notice(
      rule.trigger == .change ? .change : .alert, "\(title): \(shown(state))", previous: previous)
  }

  func notice(_ kind: Notice.Kind, of incident: Incident) -> Notice {
    if rule.trigger == .blind { return sight(isBack: kind == .clear, since: incident.since) }
    // A long time across a reboot more likely comes from a clock that was wrong.
    let claimed = incident.since.age(at: now)
    let isPlausible = incident.since.uptime > 0 || claimed - now.uptime < Self.longestPowerCut
    let seen = kind == .clear ? 0 : min(status?.since?.age(at: now) ?? 0, now.uptime)
    let age = isPlausible ? claimed : seen
    let isClear = kind == .clear
    let lasting = age < 1 ? nil : (age < 60 ? age.rounded(.down) : age - age.remainderOfMinute)
    let time = lasting?.durationText
    var notice = notice(
      kind,
      isClear ? allClear + (time.map { ", after \($0)" } ?? "") : warning(incident, for: time),
      previous: isClear ? incident.state ?? rule.condition : incident.previous)
    notice.since = incident.since.corrected(by: now)
    if rule.trigger == .brokerAway {
      (notice.state, notice.previous) = isClear ? ("online", "offline") : ("offline", "online")
    }
    return notice
  }

  func flapping(_ kind: Notice.Kind, since: Instant) -> Notice {
    let isClear = kind == .clear
    var notice = notice(
      kind,
      isClear
        ? "\(title) has calmed down, and is \(shown(state))"
        : "\(title) is flapping: check its sensor. Its alerts wait until it calms down",
      previous: isClear ? rule.condition : nil)
    notice.since = since
    if !isClear { notice.state = rule.condition }
    return notice
  }

  private func sight(isBack: Bool, since: Instant) -> Notice {
    let outage = status?.device.links.contains(.broker) == true ? outage : nil
    let flaw = status?.isOffItsMap == true ? "not in its map" : "not a number"
    let puzzle =
      status?.marks.contains(.unclear) == true
      ? "the obstruction sensor of \(title) says neither of its words"
      : "\(title) is \(shown(state).quoted), which is \(flaw)"
    let cause =
      status?.state.value == nil
      ? outage ?? status?.absence ?? "\(title) is \(state)"
      : puzzle
    let message =
      isBack
      ? "the alert \(rule.name) sees again: \(title) is \(shown(state))"
      : "the alert \(rule.name) has been blind for \(since.age(at: now).ageText): \(cause)"
    var notice = notice(isBack ? .seeing : .blind, message, previous: nil)
    notice.since = since.corrected(by: now)
    return notice
  }

  private var allClear: String {
    if rule.trigger == .brokerAway { return "the broker is back" }
    if status?.device.kind == .door,
      [StateWord.obstructed, StateWord.stuck].contains(rule.condition)
    {
      return "\(title) is no longer \(rule.condition), and is \(shown(state))"
    }
    guard rule.trigger == .away else { return "\(title) is \(shown(state))" }
    return "\(title) is back" + (status?.state.value.map { " and \(shown($0.text))" } ?? "")
  }

  private func warning(_ incident: Incident, for time: String?) -> String {
    let has = { (what: String) in time.map { "has been \(what) for \($0)" } ?? "is \(what)" }
    switch (rule.trigger, status?.state.value?.text) {
    case (.brokerAway, _): return "the broker \(has("away"))" + (outage.map { ": \($0)" } ?? "")
    case (.away, _): return "\(title) \(has(status?.state == .offline ? "offline" : "silent"))"
    case (.state(DeviceState.unknown.text), _): return "\(title) \(has(DeviceState.unknown.text))"
    case (.state(StateWord.obstructed), _) where status?.isObstructed == true,
      (.state(StateWord.stuck), _) where status?.isStuck == true:
      return "\(title) \(has(rule.condition)), and is \(state)"
    case (.limits(let limits), let value?):
      let breach = Double(reading: value).flatMap(limits.breach)
      return "\(title) \(has(breach ?? rule.condition)): \(shown(value))"
    case (.state(DoorState.open.rawValue), let value?)
    where value != rule.condition && status?.device.kind == .door:
      return
        "\(title) \(has("left open")): it is \(status?.isStuck == true ? "stuck " : "")\(value)"
    case (_, let value?): return "\(title) \(has(shown(value)))"
    case (_, nil):
      let lasting = time.map { ", for \($0) by now" } ?? ""
      return "\(title) may still be \(rule.condition)\(lasting): it was when last heard,"
        + " and is \(state) now"
    }
  }

  /// In one pass, so that a device's text is never taken for a placeholder.
  private func filledIn(_ template: String) -> String {
    let values = [("{name}", title), ("{state}", shown(state))]
    var (result, rest) = ("", template[...])
    while let next = rest.first {
      let match = values.first { rest.hasPrefix($0.0) }
      result += match?.1 ?? String(next)
      rest = rest.dropFirst(match?.0.count ?? 1)
    }
    return result
  }

  private func shown(_ value: String) -> String {
    let unit = Double(decimal: value) == nil ? nil : status?.device.unit
    if value == state, let status, status.isAssumed {
      return "\(value) (assumed\(status.isOnlyAssumedClosed ? ": " + DeviceStatus.assumption : ""))"
    }
    return value.clipped(to: 200) + (unit.map { " \($0)" } ?? "")
  }

  private func notice(_ kind: Notice.Kind, _ message: String, previous: String?) -> Notice {
    let own = rule.message.flatMap { kind == .clear ? nil : filledIn($0) }
    var notice = Notice(
      kind, alert: rule.name, name: rule.device, state: state, message: own ?? message, time: now)
    // Good news wakes nobody.
    if let priority = rule.priority {
      notice.priority = kind == .clear ? min(priority, .default) : priority
    }
    notice.condition = rule.condition
    notice.previous = previous
    notice.isAssumed = status?.isAssumed == true
    notice.notifiers = rule.notifiers
    return notice
  }
}

extension Seconds {
  fileprivate var remainderOfMinute: Seconds { truncatingRemainder(dividingBy: 60) }
}
