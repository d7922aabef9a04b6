import TextKit

extension Door {
  /// Where a door takes its commands, and what they are.
  package struct Actuator: Equatable, Sendable {
    package var commands: [DoorVerb: Publication]
    /// Where it can be sent to a position.
    package var positionTopic: Topic?
    /// Its command topic, or else the first of the others.
    package let topic: Topic
    /// What it moves the door by, in one spelling.
    package var relay: String
    /// One for each of its topics whose make is known.
    package var rules: [Topic: PressRules] = [:]
    /// What lets go a relay that stays on, `pulseTime` after each press.
    package var release: Payload?
    package var pulseTime: Seconds = 0.5
    /// Set if other doors take their commands on the same topic.
    package var board: Board?

    package init(topic: Topic, payloads: [DoorVerb: Payload]) {
      self.topic = topic
      relay = topic.name
      commands = payloads.mapValues { Publication($0, to: topic) }
    }

    package var payloads: [DoorVerb: Payload] { commands.mapValues(\.payload) }

    package var isOfKnownMake: Bool { rules[topic] != nil }

    /// Each topic on which a message may move it.
    package var topics: [Topic] {
      let all = [topic] + DoorVerb.allCases.compactMap { commands[$0]?.topic } + [positionTopic]
      return all.reduce(into: []) { if let topic = $1, !$0.contains(topic) { $0.append(topic) } }
    }

    /// How long a press holds the button down, where that is known.
    var pressTime: Seconds {
      if case .pulse(let time) = commands[.trigger]?.payload {
        time
      } else {
        release == nil ? 0 : pulseTime
      }
    }
  }

  /// A door's place among the doors that share its command topic.
  package struct Board: Equatable, Sendable {
    /// Tells this door from the others, whatever it is called.
    package let key: String
    private let ownCommands: Set<Publication>
    /// The commands of every door here. The doors share one copy, and one hash of it.
    private let allCommands: Set<Publication>
    private let digest: Int

    /// One place for each door, given its key and its commands.
    package static func places(for doors: [(key: String, commands: Set<Publication>)]) -> [Board] {
      let all = Set(doors.lazy.flatMap(\.commands))
      let digest = all.hashValue
      return doors.map {
        Board(key: $0.key, ownCommands: $0.commands, allCommands: all, digest: digest)
      }
    }

    func isForAnotherDoor(_ command: Publication) -> Bool {
      allCommands.contains(command) && !ownCommands.contains(command)
    }

    package static func == (left: Board, right: Board) -> Bool {
      left.key == right.key && left.digest == right.digest && left.ownCommands == right.ownCommands
    }
  }
}

extension Door.Actuator {
  /// Where a press can be heard.
  package var filters: [Topic] {
    let all = topics.flatMap { own in rules[own]?.filters.map { Topic($0, on: own.link) } ?? [own] }
    return all.reduce(into: []) { if !$0.contains($1) { $0.append($1) } }
  }

  /// What a message does to this door. Unless its make is known, anything but another door's
  /// command may move it.
  package func meaning(of payload: String, on heard: Topic) -> PressRules.Meaning {
    guard heard.link == topic.link else { return .harmless }
    let message = Publication(payload, to: heard)
    if commands.values.contains(message) { return .press }
    if message.payload == release, topics.contains(heard) { return .harmless }
    if board?.isForAnotherDoor(message) == true { return .harmless }
    return topics.map { own in
      rules[own]?.meaning(heard.name, payload) ?? (heard == own ? .press : .harmless)
    }.min() ?? .harmless
  }

  /// Whether sending this is for the door's own commands alone.
  package func isReached(by publication: Publication) -> Bool {
    topics.contains(publication.topic)
      || meaning(of: publication.payload.text, on: publication.topic) == .press
  }

  /// Whether a message is on a command topic, or is a press or a sign of one.
  package func concerns(_ message: Message) -> Bool {
    if topics.contains(message.topic), rules[message.topic]?.isHubs != true { return true }
    let meaning = meaning(of: String(decoding: message.payload, as: UTF8.self), on: message.topic)
    return meaning == .press || (meaning == .pulseReport && !message.isRetained)
  }
}
