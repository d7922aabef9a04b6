import GarageConfig
import GarageCore
import GarageDashboard
import GarageViews
import JSON
import TerminalKit
import TextKit

/// A dashboard on a real house, with a hand-turned clock.
struct Desk {
  static let sample: JSONValue = [
    "doors": [
      [
        "name": "left", "title": "Left door", "state_topic": "left", "command_topic": "left/set",
        "payload_stop": "STOP",
      ]
    ],
    "sensors": [["name": "heat", "unit_of_measurement": "°C"], ["name": "porch"]],
    "switches": [["name": "lamp"]],
    "sliders": [["name": "fan", "step": 5]],
    "buttons": [["name": "bell", "command_topic": "bell"]],
    "scenes": [["name": "night", "steps": ["close left", "set lamp off"]]],
  ]

  let config: Config
  var dashboard: Dashboard
  private var house: House
  /// Noon, UTC.
  private(set) var now = Instant(uptime: 1000, wall: 1_772_452_800)
  /// All that the dashboard has asked for.
  var requests: [Dashboard.Request] = []

  /// Connected, with `retained` heard.
  init(
    _ json: JSONValue = sample, memory: Memory = Memory(),
    retained: [String: String] = ["left": "open", "heat": "19.5", "lamp": "on", "fan": "40"]
  ) throws {
    config = try Config(json)
    house = House(config.devices)
    dashboard = Dashboard(memory)
    let all = [Screen("", tiles: config.devices.map(\.name))]
    dashboard.show(house.statuses, on: config.screens.isEmpty ? all : config.screens)
    link(.up)
    for (topic, payload) in retained { hear(payload, on: topic, isRetained: true) }
  }

  func device(_ name: String) throws -> Device { try config.device(named: name) }

  mutating func hear(_ payload: String, on topic: String, isRetained: Bool = false) {
    let message = Message(topic: Topic(topic), payload: Array(payload.utf8), isRetained: isRetained)
    dashboard.record(MessageRecord(received: message, at: now))
    tell(house.receive(message, at: now))
  }

  mutating func hear(_ messages: [Message]) {
    for message in messages { tell(house.receive(message, at: now)) }
  }

  mutating func link(_ state: LinkState, to id: LinkID = .broker) {
    tell([.connection(id, state)])
    if state != .up { tell(house.lose(id, at: now)) }
  }

  /// Presses keys, each followed by `gap`.
  mutating func press(_ keys: Key..., gap: Seconds = 1) {
    for key in keys {
      requests += dashboard.press(key, at: now)
      pass(gap)
    }
  }

  mutating func type(_ text: String, gap: Seconds = 1) {
    for character in text { press(character == "\r" ? .enter : .character(character), gap: gap) }
  }

  /// Lets time pass, and wakes the dashboard whenever it asks.
  mutating func pass(_ duration: Seconds) {
    let end = now + duration
    while dashboard.deadline <= end.uptime {
      now = Instant(uptime: dashboard.deadline, wall: now.wall)
      requests += dashboard.advance(to: now)
    }
    now = end
    tell(house.advance(to: now))
  }

  /// Time passes while the program is stopped.
  mutating func stall(_ duration: Seconds) { now = now + duration }

  mutating func picture(_ width: Int = 80, _ height: Int = 24, isASCII: Bool = false)
    -> (frame: Frame, expiry: Seconds)
  {
    dashboard.frame(
      Size(width: width, height: height), isASCII: isASCII,
      from: TimeFormatter(now: now, zoneOffset: 0)
    )
  }

  mutating func text(_ width: Int = 80, _ height: Int = 24, isASCII: Bool = false) -> String {
    picture(width, height, isASCII: isASCII).frame.rows.joined(separator: "\n")
  }

  private mutating func tell(_ events: [Event]) {
    for event in events { dashboard.handle(event, at: now) }
  }
}
