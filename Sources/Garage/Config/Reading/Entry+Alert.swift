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

  /// The rule as far as it does not depend on the device.
  func alertTemplate(in config: Config, _ index: NameIndex, to notifiers: NameIndex)
    throws(ConfigProblem) -> AlertRule
  {
    guard let wanted = text("device")?.trimmed() else {
      throw problem(nil, "needs a device: its name, or broker")
    }
    let state = text("state")?.trimmed().lowercased()
    let hasLimit = self["above"] != nil || self["below"] != nil
    let trigger: AlertRule.Trigger =
      hasLimit
      ? .limits(try limits()) : state == "offline" ? .away : state.map { .state($0) } ?? .change
    var rule = AlertRule(device: wanted, trigger, notify: try recipients(among: notifiers))
    rule.givenName = self["name"] == nil ? nil : try name()
    rule.delay = duration("for") ?? 0
    rule.repeatInterval = duration("repeat").flatMap { $0 > 0 ? $0 : nil }
    if let interval = rule.repeatInterval, interval < 0.1 {
      throw problem("repeat", "is too short; use a time such as 30m")
    }
    rule.priority = choice("priority").flatMap(Notice.Priority.init)
    rule.message = text("message")?.trimmed().clipped(to: 1000)
    if rule.message == "" { rule.message = nil }
    rule.window = try window(at: config.location)
    rule.blindTime = try blindTime()
    for text in texts("if") {
      do { rule.conditions += try config.conditions(in: text, index) } catch {
        throw problem("if", "has \(text.quoted), which cannot be judged: \(error.message)")
      }
    }
    return rule
  }

  /// The rule for one device, or with nil for the broker.
  func alert(from template: AlertRule, for device: Device?) throws(ConfigProblem) -> AlertRule {
    var rule = template
    rule.device = device?.name ?? AlertRule.broker
    let places = device?.sourcePlaces ?? []
    rule.place = places.isEmpty ? device?.commandTopic?.name ?? "" : places.joined(separator: "\n")
    rule.trigger = try trigger(template.trigger, for: device)
    rule.pace = pace(of: rule.trigger, for: device?.sensor)
    if rule.repeatInterval != nil, rule.trigger == .change || rule.pace == .perMessage {
      throw problem("repeat", "needs something that lasts: give a state, above or below")
    }
    return rule
  }

  private func pace(of trigger: AlertRule.Trigger, for sensor: Sensor?) -> AlertRule.Pace {
    switch trigger {
    case .limits, .away, .brokerAway, .blind, .state(DeviceState.unknown.text): .steady
    case .change, .state:
      sensor?.isEvent == true ? .perMessage : sensor?.binary?.offDelay == nil ? .steady : .momentary
    }
  }

  private func trigger(_ written: AlertRule.Trigger, for device: Device?) throws(ConfigProblem)
    -> AlertRule.Trigger
  {
    guard let device else {
      guard [.change, .away, .state("away"), .state("down")].contains(written) else {
        throw problem(nil, "is about the broker, whose only alert is for offline")
      }
      return .brokerAway
    }
    guard written == .away || !device.sources.isEmpty else {
      throw problem("device", "\(device.name.quoted) reports no state; give it a state_topic")
    }
    if case .limits = written, device.kind != .sensor, device.kind != .slider {
      throw problem(nil, "has a limit, but \(device.kind.withArticle) has no number; give a state")
    }
    guard case .state(let lower) = written, lower != DeviceState.unknown.text else {
      return written
    }
    let typed = text("state")?.trimmed() ?? ""
    let word: StateWord
    do { word = try StateWord(typed, of: device) } catch {
      throw problem("state", "\(typed.quoted) is not known: \(error.message)")
    }
    guard !word.text.isEmpty, device.kind != .slider || device.value(of: typed) != nil,
      word.text != DeviceState.waiting.text || device.kind == .sensor
    else {
      throw problem("state", "cannot be \(typed.quoted) for \(device.name); give one of its values")
    }
    return .state(device.kind == .slider ? device.value(of: typed)?.text ?? typed : word.text)
  }

  private func limits() throws(ConfigProblem) -> Limits {
    let limits = Limits(
      above: number("above"), below: number("below"), hysteresis: number("hysteresis"))
    guard self["state"] == nil else { throw problem("state", "competes with a limit; keep one") }
    if let above = limits.above, let below = limits.below, below > above {
      throw problem(
        "below", "must not be greater than the limit `above`, or every number would be past a limit"
      )
    }
    guard limits.hysteresis ?? 0 >= 0 else { throw problem("hysteresis", "must not be negative") }
    return limits
  }

  func recipients(among notifiers: NameIndex) throws(ConfigProblem) -> [String] {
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

  func unknown(_ key: String, _ wanted: String, among names: [String]) -> ConfigProblem {
    let choice =
      names.isEmpty
      ? "add it with `garagectl notifier add`" : "use \(names.listedBriefly(conjunction: "or"))"
    let hint = wanted.nearest(in: names).map { "did you mean \($0)?" } ?? choice
    return problem(key, "\(wanted.quoted) is not known; \(hint)")
  }
}
