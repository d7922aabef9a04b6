/// What a make of controller does with the messages on and around its command topic.
package struct PressRules: Equatable, Sendable {
  /// From the gravest to the least.
  package enum Meaning: Comparable, Sendable {
    case press
    /// The controller says that its relay has closed.
    case pulseReport
    case harmless
  }

  /// One name for all the spellings of the relay.
  package let relay: String
  /// The topics that matter, as MQTT filters. No two match one topic, and one matches the command
  /// topic.
  package let filters: [String]
  /// Whether the topic is a hub's, on which most messages are for other devices.
  package var isHubs: Bool = false
  let meaning: @Sendable (_ topic: String, _ payload: String) -> Meaning

  package init(
    relay: String, filters: [String],
    meaning: @escaping @Sendable (_ topic: String, _ payload: String) -> Meaning
  ) {
    self.relay = relay
    self.filters = filters
    self.meaning = meaning
  }

  /// Rules follow from a door's command topic and payloads, which are compared beside them.
  package static func == (left: PressRules, right: PressRules) -> Bool {
    left.filters == right.filters
  }
}
