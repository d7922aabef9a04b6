import JSON

/// A device that announced itself, as an entry for the config.
package struct Finding: Equatable, Sendable {
  /// Where it was announced.
  package let topic: String
  package let list: ConfigList
  /// What its owner calls it.
  package let title: String
  /// Its config keys, but for `name` and `title`.
  package var keys: JSONValue
  /// Why it is added only when it is asked for by name.
  package var caution: String?
  /// Its name in the config, or the one that it would get.
  package var name: String = ""
  /// Whether the config has it already.
  package var isConfigured: Bool = false

  /// The whole entry.
  package var entry: JSONValue {
    (["name": .string(name), "title": .string(title)] as JSONValue).adding(keys)
  }

  /// Holds back a part of a door's controller, if it is one that could move the door.
  mutating func holdBackBesideDoor() {
    let words = "\(title) \(keys["command_topic"]?.string ?? "")".lowercased().split {
      !$0.isLetter
    }
    guard list == .sliders ? words.contains("position") : list != .doors && list != .sensors else {
      return
    }
    caution = "it is part of a door's controller, and may move the door with none of the door rules"
  }
}

/// An announcement that gives no device.
package struct Skipped: Error, Equatable, Sendable {
  package let topic: String
  package let reason: String

  package init(topic: String, reason: String) {
    self.topic = topic
    self.reason = reason
  }
}

/// What a reader made of the announcements.
package struct Survey: Equatable, Sendable {
  package var findings: [Finding] = []
  package var skipped: [Skipped] = []
}
