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

  static let mayBeTheDoor: String =
    "it belongs to a garage door's controller, and may move the door with none of the door rules"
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
