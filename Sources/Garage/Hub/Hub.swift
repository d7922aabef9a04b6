import GarageCore
import JSON
import TextKit

/// The config's `publish`: which doors a hub sees, on which topics, and what it may ask.
package struct Hub: Equatable, Sendable {
  package enum Verb: String, CaseIterable, Sendable {
    case open, close, stop, hold
  }

  /// A door's topics, under `PREFIX/NAME`.
  package enum Part: String, CaseIterable, Sendable {
    case state, availability, set, result, hold
    case setHold = "hold/set"
  }

  /// A message for the broker to keep.
  package typealias Retained = (topic: String, payload: String)

  package static let defaultPrefix: String = "garagectl/home"
  /// Where Home Assistant says that it has started.
  static let birthTopic = "homeassistant/status"

  package let prefix: String
  package let doors: [String]
  package var allowed: Set<Verb> = []
  /// What the config allows in vain, since the user check covers it.
  package var guarded: Set<Verb> = []
  package var announces: Bool = true
  /// The door of each topic that takes commands.
  let inboxes: [String: String]

  package init(prefix: String, doors: [String]) {
    self.prefix = prefix
    self.doors = doors
    inboxes = doors.reduce(into: [:]) { inboxes, door in
      for part in [Part.set, .setHold] { inboxes[Self.topic(part, of: door, under: prefix)] = door }
    }
  }

  /// The topics of Home Assistant or the lease that the prefix holds, or lies among.
  package var clash: String? {
    let taken = LeaseTopic.Kind.allCases.map { LeaseTopic.root + $0.rawValue }
    return ([Self.birthTopic, "homeassistant/device"] + taken).first {
      isUnderPrefix("\($0)/") || prefix.utf8.starts(with: "\($0)/".utf8)
    }
  }

  package var statusTopic: String { "\(prefix)/status" }
  /// Holds the `PublisherRecord` of the watcher that leads.
  package var publisherTopic: String { "\(prefix)/publisher" }

  package func topic(_ part: Part, of door: String) -> String {
    Self.topic(part, of: door, under: prefix)
  }

  package func announcementTopic(of door: String) -> String {
    "homeassistant/device/\(id(of: door))/config"
  }

  /// The topics on which the broker keeps something.
  package var retainedTopics: [String] {
    doors.flatMap { door in [Part.state, .availability, .hold].map { topic($0, of: door) } }
      + [statusTopic, publisherTopic] + (announces ? doors.map(announcementTopic) : [])
  }

  package var allTopics: [String] {
    retainedTopics + inboxes.keys.sorted() + doors.map { topic(.result, of: $0) }
  }

  /// What a Mosquitto ACL must allow the watcher.
  package var aclLines: [String] {
    ["topic readwrite \(prefix)/#"]
      + (announces
        ? ["topic readwrite homeassistant/device/+/config", "topic read \(Self.birthTopic)"] : [])
  }

  /// Whether a watcher with this prefix may have written to `topic`, whatever its doors.
  package func owns(_ topic: String) -> Bool {
    let isAnnouncement = topic.utf8.starts(with: "homeassistant/device/\(id(of: ""))".utf8)
    return Topic.fault(in: topic) == nil && (isUnderPrefix(topic) || isAnnouncement)
  }

  package func isUnderPrefix(_ topic: String) -> Bool { topic.utf8.starts(with: "\(prefix)/".utf8) }

  /// The state comes first, so that a door which is back never shows its old one.
  package func mirror(of status: DeviceStatus, isReached: Bool, isHeld: Bool) -> [Retained] {
    let isOffline = status.state == .offline || (!isReached && status.state.value == nil)
    return [
      (topic(.state, of: status.name), status.word),
      (topic(.availability, of: status.name), isOffline ? "offline" : "online"),
      (topic(.hold, of: status.name), isHeld ? "ON" : "OFF"),
    ]
  }

  package func result(_ result: CommandResult, of verb: Verb?, to door: String) -> Publication {
    let json: JSONValue = [
      "verb": JSONValue(verb?.rawValue), "exit": JSONValue(Int(result.code.rawValue)),
      "message": .string(result.message),
    ]
    return Publication(json.compact, to: Topic(topic(.result, of: door)))
  }

  /// Home Assistant takes only letters, digits, `_` and `-`. No two doors get the same.
  func id(of door: String) -> String {
    let levels = prefix.unicodeScalars.split(separator: "/", omittingEmptySubsequences: false)
    let words = (["garagectl"] + levels.map { String($0) } + [door]).map { word in
      Self.escape(word, with: "_") {
        $0.isASCII && ($0.properties.isAlphabetic || ("0"..."9").contains($0))
      }
    }
    return words.joined(separator: "-")
  }

  private static func topic(_ part: Part, of door: String, under prefix: String) -> String {
    let level = escape(door, with: "%") {
      $0 != "/" && $0 != "%" && Topic.fault(in: String($0)) == nil
    }
    return "\(prefix)/\(level)/\(part.rawValue)"
  }

  /// Spells all that is not plain as its bytes, each after `mark`.
  private static func escape(
    _ text: String, with mark: String, isPlain: (Unicode.Scalar) -> Bool
  ) -> String {
    text.unicodeScalars.map { scalar in
      isPlain(scalar)
        ? String(scalar)
        : scalar.utf8.map { mark + $0.padded(to: 2, radix: 16).uppercased() }.joined()
    }.joined()
  }
}
