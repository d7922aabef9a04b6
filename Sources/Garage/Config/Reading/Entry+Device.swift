import GarageCore
import GarageKeys
import GarageLinks
import JSON
import Template
import TextKit

/// Reads what all devices have, and the simpler kinds.
extension Entry {
  func device(of kind: DeviceKind) throws(ConfigProblem) -> Device {
    var device = kind == .agent ? Device(try agent()) : try deviceWithTopics(of: kind)
    device.title = text("title")
    device.icon = text("icon")
    device.columns = integer("columns")
    device.isHidden = flag("hidden") ?? false
    return device
  }

  func isNamedAfterTopic(as kind: DeviceKind) -> Bool {
    texts("state_topic").isEmpty && (self["esphome"] == nil || kind == .slider)
      && [.sensor, .switch, .slider].contains(kind)
  }

  private func deviceWithTopics(of kind: DeviceKind) throws(ConfigProblem) -> Device {
    let name = try name()
    var topics = texts("state_topic")
    if isNamedAfterTopic(as: kind) {
      if let fault = Topic.fault(in: name) {
        throw problem("name", "is also its topic, and \(fault) as state_topic")
      }
      topics = [name]
    }
    let selector = try selector()
    var device = Device(name, try role(of: kind, stateTopic: topics.first))
    if kind != .button, kind != .scene {
      device.sources = topics.map { Source(Topic($0), selector, isLenient: kind != .door) }
    }
    if let door = device.door, let sources = try otherSources(of: door) { device.sources = sources }
    try applyESPHome(to: &device)
    device.preset = text("preset")
    device.availability = try availability()
    if kind != .door, let mode = choice("availability_mode") {
      device.availabilityMode = Device.AvailabilityMode(rawValue: mode) ?? .all
    }
    device.silenceAdvice = silenceAdvice
    device.request = topic("request_topic").map {
      Publication(text("request_payload") ?? "", to: $0)
    }
    device.reportInterval = duration("report_interval").flatMap { $0 > 0 ? $0 : nil }
    // As in Home Assistant, 0 means never.
    device.expireAfter = (duration("expire_after") ?? device.reportInterval.map { 3 * $0 })
      .flatMap { $0 > 0 ? $0 : nil }
    if let request = device.request, device.isRead(from: request.topic) {
      throw problem(
        "request_topic", "is also the state topic, so our request would pose as a state")
    }
    if kind == .door, device.sources.isEmpty, device.commandTopic == nil, !hasParts {
      throw problem(
        nil, "needs a state_topic, a command_topic, a sensor, a relay, esphome or a preset")
    }
    return device
  }

  func selector() throws(ConfigProblem) -> Source.Selector {
    let paths = texts("json_path").compactMap(JSONPath.init)
    guard let template = text("value_template").flatMap({ try? Template($0) }) else {
      return paths.isEmpty ? .whole : .paths(paths)
    }
    guard paths.isEmpty else {
      throw problem("value_template", "competes with json_path; keep one")
    }
    return .template(template)
  }

  private func role(of kind: DeviceKind, stateTopic: String?) throws(ConfigProblem) -> Device.Role {
    func commandTopic() throws(ConfigProblem) -> Topic {
      if let topic = try esphomeCommandTopic(for: kind) { return topic }
      guard let topic = topic("command_topic") ?? stateTopic.map({ Topic($0 + "/set") }) else {
        throw problem(nil, "needs a command_topic")
      }
      return topic
    }
    switch kind {
    case .door: return .door(try door())
    // Its steps are read once all devices are known.
    case .scene: return .scene(Scene())
    case .agent: return .agent(try agent())
    case .sensor:
      let words = (self["map"]?.members ?? []).map { ($0.key, $0.value.scalarText ?? "") }
      var sensor = Sensor(unit: text("unit_of_measurement"), words: PayloadMap(words))
      sensor.isEvent = flag("event") ?? false
      if ["payload_on", "payload_off", "off_delay"].contains(where: { self[$0] != nil }) {
        let (on, off) = try onAndOff()
        let delay = duration("off_delay").flatMap { $0 > 0 ? $0 : nil }
        sensor.binary = Sensor.Binary(payloadOn: on, payloadOff: off, offDelay: delay)
      }
      return .sensor(sensor)
    case .switch: return .switch(try toggle(on: try commandTopic()))
    case .slider: return .slider(try slider(on: try commandTopic()))
    case .button:
      let press = Publication(text("payload_press") ?? "PRESS", to: try commandTopic())
      return .button(Button(press: press))
    }
  }

  /// The payloads of a binary sensor or an end switch. One may take the other's default.
  func onAndOff() throws(ConfigProblem) -> (on: String, off: String) {
    let (on, off) = (text("payload_on"), text("payload_off"))
    let words = (on: on ?? (off == "ON" ? "OFF" : "ON"), off: off ?? (on == "OFF" ? "ON" : "OFF"))
    guard words.on != words.off else { throw problem("payload_off", "must differ from payload_on") }
    return words
  }

  private func toggle(on topic: Topic) throws(ConfigProblem) -> Switch {
    let (on, off) = (text("payload_on") ?? "on", text("payload_off") ?? "off")
    var control = Switch(commandTopic: topic, payloadOn: on, payloadOff: off)
    let (stateOn, stateOff) = (text("state_on") ?? on, text("state_off") ?? off)
    guard stateOn != stateOff else { throw problem(nil, "has one payload for both on and off") }
    control.states = PayloadMap([(stateOn, true), (stateOff, false)])
    return control
  }

  private func slider(on topic: Topic) throws(ConfigProblem) -> Slider {
    let (lowest, highest, step) = (number("min") ?? 0, number("max") ?? 100, number("step") ?? 1)
    guard lowest < highest else { throw problem("max", "must be above min") }
    guard step > 0 else { throw problem("step", "must be above 0") }
    return Slider(
      commandTopic: topic, range: lowest...highest, step: step, unit: text("unit_of_measurement"))
  }

  private func availability() throws(ConfigProblem) -> [Indicator] {
    func indicator(_ source: Source, _ entry: Entry) throws(ConfigProblem) -> Indicator {
      let online = entry.text("payload_available") ?? text("payload_available") ?? "online"
      let offline =
        entry.text("payload_not_available") ?? text("payload_not_available") ?? "offline"
      guard online != offline else {
        throw entry.problem("payload_not_available", "must differ from payload_available")
      }
      return Indicator(source, words: PayloadMap([(online, true), (offline, false)]))
    }
    var indicators: [Indicator] = []
    if let topic = topic("availability_topic") { indicators = [try indicator(Source(topic), self)] }
    for entry in entries("availability") {
      guard let topic = entry.topic("topic") else { throw entry.problem(nil, "needs a topic") }
      let source = Source(topic, try entry.selector(), isLenient: true)
      indicators.append(try indicator(source, entry))
    }
    return indicators
  }
}
