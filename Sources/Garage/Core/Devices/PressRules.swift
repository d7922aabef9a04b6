/// What a make of controller does with the messages on and around its command topic.
package struct PressRules: Equatable, Sendable {
  package enum Meaning: Sendable {
    case press
    /// The controller says that its relay has closed.
    case pulseReport
    case harmless
  }

  /// The topics that matter, as MQTT filters. No two match one topic, and one matches the command
  /// topic.
  package let filters: [String]
  let meaning: @Sendable (_ topic: String, _ payload: String) -> Meaning

  package init(
    filters: [String], meaning: @escaping @Sendable (_ topic: String, _ payload: String) -> Meaning
  ) {
    self.filters = filters
    self.meaning = meaning
  }

  /// Rules follow from a door's command topic and payloads, which are compared beside them.
  package static func == (left: PressRules, right: PressRules) -> Bool {
    left.filters == right.filters
  }
}

extension Door.Actuator {
  /// Where a press can be heard.
  package var filters: [Topic] { rules?.filters.map { Topic($0, on: topic.link) } ?? [topic] }

  /// What a message does to this door. Unless its make is known,
  /// anything but another door's command may move it.
  package func meaning(of payload: String, on heard: Topic) -> PressRules.Meaning {
    guard heard.link == topic.link else { return .harmless }
    if heard == topic {
      if payloads.values.contains(.text(payload)) { return .press }
      if board?.isForAnotherDoor(.text(payload)) == true { return .harmless }
    }
    return rules?.meaning(heard.name, payload) ?? (heard == topic ? .press : .harmless)
  }

  /// Whether sending this is for the door's own commands alone.
  package func isReached(by publication: Publication) -> Bool {
    publication.topic == topic
      || meaning(of: publication.payload.text, on: publication.topic) == .press
  }

  /// Whether a message is on the command topic, or is a press or a sign of one.
  func concerns(_ message: Message) -> Bool {
    if message.topic == topic { return true }
    let meaning = meaning(of: String(decoding: message.payload, as: UTF8.self), on: message.topic)
    return meaning == .press || (meaning == .pulseReport && !message.isRetained)
  }
}
