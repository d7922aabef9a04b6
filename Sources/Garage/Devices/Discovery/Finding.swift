import JSON

/// A device that announced itself, as an entry for the config.
package struct Finding: Equatable, Sendable {
  /// What it is to the device that it belongs to.
  package struct Part: Equatable, Sendable {
    let deviceClass: String
    let device: String

    package init(_ deviceClass: String, of device: String) {
      self.deviceClass = deviceClass
      self.device = device
    }
  }

  /// Where it was announced.
  package let topic: String
  package let list: ConfigList
  /// What its owner calls it.
  package let title: String
  /// Its config keys, except `name` and `title`.
  package var keys: JSONValue
  /// Why it is added only when it is asked for by name.
  package var caution: String?
  /// Whether its maker has switched it off, as of little use to most people.
  package var isDisabled: Bool = false
  /// What a door was taken for, and what follows from that.
  package var assumption: String?
  package var part: Part?
  /// Its name in the config, or the one that it would get.
  package var name: String = ""
  /// Whether the config has it already.
  package var isConfigured: Bool = false

  package init(topic: String, list: ConfigList, title: String, keys: JSONValue) {
    self.topic = topic
    self.list = list
    self.title = title
    self.keys = keys
  }

  /// The whole entry.
  package var entry: JSONValue {
    (["name": .string(name), "title": .string(title)] as JSONValue).adding(keys)
  }

  /// For a part of a door's controller. Any control may pulse its relay: a light may be the relay
  /// itself, and a slider a countdown to a press.
  package mutating func cautionIfItMayMoveDoor() {
    guard list != .doors, list != .sensors else { return }
    caution = "it is part of a door's controller, and may move the door with none of the door rules"
  }
}

/// An announcement that gives no device.
package struct Skipped: Error, Equatable, Sendable {
  package static let disabled: String = "it is disabled by default"

  package let topic: String
  package let reason: String

  package init(topic: String, reason: String) {
    self.topic = topic
    self.reason = reason
  }
}

/// The devices found in a set of announcements, and the announcements that were skipped.
package struct Survey: Equatable, Sendable {
  package var findings: [Finding] = []
  package var skipped: [Skipped] = []

  package init(skipped: [Skipped] = []) { self.skipped = skipped }
}
