import TextKit

package enum DeviceKind: String, CaseIterable, Sendable {
  case door, sensor, `switch`, slider, button, scene, agent

  /// `a door`, `an agent`.
  package var withArticle: String { (self == .agent ? "an " : "a ") + rawValue }
}

/// One entry of the config's device lists, checked and with its defaults filled in.
package struct Device: Equatable, Sendable {
  /// What only one kind of device has.
  package enum Role: Equatable, Sendable {
    indirect case door(Door)
    case sensor(Sensor)
    indirect case `switch`(Switch)
    indirect case slider(Slider)
    indirect case button(Button)
    case scene(Scene)
    indirect case agent(Agent)
  }

  /// Which of several availability sources must say that the device is there.
  package enum AvailabilityMode: String, CaseIterable, Sendable {
    case all, any, latest
  }

  package var name: String
  package var role: Role
  package var sources: [Source]
  package var title: String?
  package var icon: String?
  /// Its tile's width.
  package var columns: Int?
  package var isHidden: Bool = false
  package var preset: String?
  package var availability: [Indicator] = []
  package var availabilityMode: AvailabilityMode = .all
  /// What to try when it has no current state, if its make is known.
  package var silenceAdvice: String?
  /// Asks the device for its state.
  package var request: Publication?
  /// Whether the answer to `request` comes from a store, and so may be days old.
  package var isReplyStored: Bool = false
  package var reportInterval: Seconds?
  package var expireAfter: Seconds?
  /// The door whose relay this control can pulse. Such a control is never used.
  package var pressedDoor: String?
  /// What is probably mistyped in a door's entry, or in that of another of its names. The key may
  /// have been a safeguard, so such a door is only read and stopped.
  package var misspelling: String?

  package init(_ name: String, _ role: Role, sources: [Source] = []) {
    self.name = name
    self.role = role
    self.sources = sources
  }

  package var kind: DeviceKind {
    switch role {
    case .door: .door
    case .sensor: .sensor
    case .switch: .switch
    case .slider: .slider
    case .button: .button
    case .scene: .scene
    case .agent: .agent
    }
  }

  package var door: Door? {
    if case .door(let door) = role { door } else { nil }
  }

  package var sensor: Sensor? {
    if case .sensor(let sensor) = role { sensor } else { nil }
  }

  /// Whether it takes its state from messages on this topic.
  package func isRead(from topic: Topic) -> Bool {
    var filters = FilterIndex<Bool>()
    for source in sources where source.topic.link == topic.link {
      filters.add(true, for: source.topic.name)
    }
    return !filters.values(matching: topic.name).isEmpty
  }

  /// Whether a door reports on a topic on which it takes commands, so that our echo would confirm.
  package var echoesCommands: Bool {
    let topics = door?.actuator?.topics ?? []
    return sources.contains { topics.contains($0.topic) }
      || door?.position.map { topics.contains($0.source.topic) } == true
  }

  package var obstructions: [Indicator] { door?.obstructions ?? [] }

  package var scene: Scene? {
    if case .scene(let scene) = role { scene } else { nil }
  }

  package var unit: String? {
    switch role {
    case .sensor(let sensor): sensor.unit
    case .slider(let slider): slider.unit
    default: nil
    }
  }

  package var commandTopic: Topic? {
    switch role {
    case .door(let door): door.actuator?.topic
    case .sensor, .scene, .agent: nil
    case .switch(let control): control.commandTopic
    case .slider(let control): control.commandTopic
    case .button(let control): control.press.topic
    }
  }

  /// Every link that reading or commanding the device needs.
  package var links: Set<LinkID> {
    let topics =
      (sources + (availability + obstructions).map(\.source)).map(\.topic)
      + [commandTopic, request?.topic, door?.position?.source.topic]
      + (door?.closeWarnings ?? []).map(\.signal.topic)
    return Set(topics.compactMap { $0?.link })
  }

  /// The links that knowing its state needs: a relay that is away must not hide a door's state.
  package var sensingLinks: Set<LinkID> {
    sources.isEmpty ? links : links.filter { !$0.has(.pushButton) }
  }

  /// The state that a payload stands for, or nil if it is none of this device's.
  package func value(of text: String) -> StateValue? {
    switch role {
    case .door(let door) where door.sense == .position:
      door.position?.percent(of: text).map {
        .door($0 == 0 ? .closed : $0 < 100 ? .stopped : .open)
      }
    case .door(let door): door.states.meaning(of: text).map(StateValue.door)
    case .sensor(let sensor): sensor.value(of: text).map(StateValue.text)
    case .switch(let control): control.states.meaning(of: text).map(StateValue.power)
    case .slider(let control): control.value(of: text).map(StateValue.number)
    case .button, .scene, .agent: nil
    }
  }

  /// The state whose `text` this is.
  package func value(named text: String) -> StateValue? {
    switch role {
    case .door: DoorState(rawValue: text).map(StateValue.door)
    case .switch: .power(isOn: text == StateValue.power(isOn: true).text)
    case .slider: Double(decimal: text).map(StateValue.number)
    case .agent: .online
    case .sensor, .button, .scene: .text(text)
    }
  }

  /// What to change when a value is none of its words.
  var payloadAdvice: String {
    switch role {
    case .door(let door) where door.sense == .position:
      "it must be a number from position_closed to position_open"
        + (door.position.map { " (\($0.closed.plainText) to \($0.open.plainText))" } ?? "")
    case .door: "if that is its state, set state_open and state_closed to its words"
    case .switch: "set payload_on and payload_off to its words"
    case .slider(let slider):
      "it must be a number from \(slider.range.lowerBound.plainText)"
        + " to \(slider.range.upperBound.plainText) (min, max)"
    case .sensor, .button, .scene, .agent: "it must be text"
    }
  }
}
