import GarageAlerts
import GarageCore
import GarageKeys
import GarageNotifiers
import TextKit

/// Reads the alerts, refusing one that could never fire: nobody would notice until it mattered.
extension Entry {
  func notifiers() throws(ConfigProblem) -> [Notifier] {
    var notifiers: [Notifier] = []
    var names: Set<String> = []
    for entry in entries("notifiers") {
      let notifier = try Notifier(entry)
      guard names.insert(notifier.name.lowercased()).inserted else {
        throw entry.problem("name", "\(notifier.name.quoted) is taken by another notifier")
      }
      notifiers.append(notifier)
    }
    return notifiers
  }

  func alerts(on devices: [Device], to notifiers: [Notifier]) throws(ConfigProblem) -> [AlertRule] {
    let entries = entries("alerts")
    if entries.isEmpty { return [] }
    let (index, recipients) = (NameIndex(devices.map(\.name)), NameIndex(notifiers.map(\.name)))
    var rules: [AlertRule] = []
    var names: Set<String> = []
    // The last number that each plain name was given.
    var numbers: [String: Int] = [:]
    for entry in entries {
      var rule = try entry.alert(on: devices, index, to: recipients)
      let (plain, isNamed) = (rule.name, rule.givenName != nil)
      while !names.insert(rule.name.lowercased()).inserted {
        if isNamed { throw entry.problem("name", "\(plain.quoted) is taken by another alert") }
        let number = numbers[plain.lowercased(), default: 1] + 1
        numbers[plain.lowercased()] = number
        rule.givenName = "\(plain)-\(number)"
      }
      rules.append(rule)
    }
    return rules
  }

  private func alert(on devices: [Device], _ index: NameIndex, to notifiers: NameIndex)
    throws(ConfigProblem) -> AlertRule
  {
    guard let wanted = text("device")?.trimmed() else {
      throw problem(nil, "needs a device: its name, or broker")
    }
    let device = index.position(of: wanted).map { devices[$0] }
    guard device != nil || wanted.lowercased() == AlertRule.broker else {
      throw unknown("device", wanted, among: index.names + [AlertRule.broker])
    }
    var rule = AlertRule(
      device: device?.name ?? AlertRule.broker, try trigger(for: device),
      notify: try recipients(among: notifiers))
    rule.givenName = self["name"] == nil ? nil : try name()
    rule.delay = duration("for") ?? 0
    rule.repeatInterval = duration("repeat").flatMap { $0 > 0 ? $0 : nil }
    rule.pace = pace(of: rule.trigger, for: device?.sensor)
    if rule.repeatInterval != nil, rule.trigger == .change || rule.pace == .perMessage {
      throw problem("repeat", "needs something that lasts: give a state, above or below")
    }
    if let interval = rule.repeatInterval, interval < 0.1 {
      throw problem("repeat", "is too short; use a time such as 30m")
    }
    return rule
  }

  private func pace(of trigger: AlertRule.Trigger, for sensor: Sensor?) -> AlertRule.Pace {
    switch trigger {
    case .limits, .away, .brokerAway, .state(DeviceState.unknown.text): .steady
    case .change, .state:
      sensor?.isEvent == true ? .perMessage : sensor?.binary?.offDelay == nil ? .steady : .momentary
    }
  }

  private func trigger(for device: Device?) throws(ConfigProblem) -> AlertRule.Trigger {
    let state = text("state")?.trimmed()
    let isAway = ["offline", "away", "down"].contains(state?.lowercased() ?? "offline")
    let hasLimit = self["above"] != nil || self["below"] != nil
    guard let device else {
      guard isAway, !hasLimit else {
        throw problem(nil, "is about the broker, whose only state to tell of is offline")
      }
      return .brokerAway
    }
    if state?.lowercased() == DeviceState.offline.text, !hasLimit { return .away }
    guard !device.sources.isEmpty else {
      throw problem("device", "\(device.name.quoted) reports no state; give it a state_topic")
    }
    if hasLimit { return .limits(try limits(for: device)) }
    guard let state else { return .change }
    if state.lowercased() == DeviceState.unknown.text { return .state(DeviceState.unknown.text) }
    if let (on, off) = device.sensor?.levels {
      let word = [on, off].first { $0.lowercased() == state.lowercased() }
      guard let word = word ?? device.value(of: state)?.text else {
        throw unknown("state", state, among: [on, off])
      }
      return .state(word)
    }
    guard device.kind == .door || device.kind == .switch else {
      guard let value = device.value(of: state) else {
        throw problem(
          "state", "cannot be \(state.quoted) for \(device.name); give one of its values")
      }
      return .state(value.text)
    }
    let states = device.kind == .door ? DoorState.allCases.map(\.rawValue) : ["on", "off"]
    guard states.contains(state.lowercased()) else { throw unknown("state", state, among: states) }
    return .state(state.lowercased())
  }

  private func limits(for device: Device) throws(ConfigProblem) -> Limits {
    let limits = Limits(
      above: number("above"), below: number("below"), hysteresis: number("hysteresis"))
    guard self["state"] == nil else { throw problem("state", "competes with a limit; keep one") }
    guard device.kind == .sensor || device.kind == .slider else {
      throw problem(nil, "has a limit, but \(device.kind.withArticle) has no number; give a state")
    }
    if let above = limits.above, let below = limits.below, below > above {
      throw problem("below", "must be under above, or every number would be past a limit")
    }
    guard limits.hysteresis ?? 0 >= 0 else { throw problem("hysteresis", "must not be negative") }
    return limits
  }

  private func recipients(among notifiers: NameIndex) throws(ConfigProblem) -> [String] {
    guard self["notify"] != nil else { return notifiers.names }
    var found: [String] = []
    var taken: Set<Int> = []
    for wanted in texts("notify") {
      guard let position = notifiers.position(of: wanted) else {
        throw unknown("notify", wanted, among: notifiers.names)
      }
      if taken.insert(position).inserted { found.append(notifiers.names[position]) }
    }
    return found
  }

  private func unknown(_ key: String, _ wanted: String, among names: [String]) -> ConfigProblem {
    let choice =
      names.isEmpty
      ? "add it with `garagectl notifier add`" : "use \(Array(names.prefix(8)).listed())"
    let hint = wanted.nearest(in: names).map { "did you mean \($0)?" } ?? choice
    return problem(key, "\(wanted.quoted) is not known; \(hint)")
  }
}
