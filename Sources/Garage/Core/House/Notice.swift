import JSON
import TextKit

/// One thing to tell the user.
package struct Notice: Equatable, Sendable {
  package enum Kind: String, Sendable {
    case change, alert, reminder, clear
    /// An alert cannot be judged, or can be again. A hook must not take these for the alert itself.
    case blind, seeing
    /// A rule has failed, or could not act.
    case rule
  }

  package enum Priority: String, CaseIterable, Comparable, Sendable {
    case low, `default`, high, urgent

    /// From 0 for `low`.
    package var rank: Int { Self.allCases.firstIndex(of: self) ?? 0 }

    package static func < (left: Priority, right: Priority) -> Bool { left.rank < right.rank }
  }

  /// What a notice that stands for several is about.
  package struct Members: Equatable, Sendable {
    package let names: [String]
    package let count: Int

    package init(names: [String], count: Int) {
      self.names = names
      self.count = count
    }
  }

  package var kind: Kind
  /// The rule's name.
  package var alert: String
  /// The device's name, or `broker`.
  package var name: String
  package var state: String
  /// Whether nothing has measured that state.
  package var isAssumed: Bool = false
  package var previous: String?
  /// One line for people, with control characters escaped.
  package var message: String
  package var time: Instant
  /// When the condition began.
  package var since: Instant?
  package var notifiers: [String] = []
  package var isTest: Bool = false
  package var priority: Priority
  /// Its rule's condition in a few words, such as `offline`.
  package var condition: String = ""
  package var members: Members?

  package init(
    _ kind: Kind, alert: String, name: String, state: String, message: String, time: Instant
  ) {
    self.kind = kind
    self.alert = alert
    self.name = name
    self.state = state
    self.message = message.escaped
    self.time = time
    priority = [.alert, .reminder, .rule].contains(kind) ? .high : .default
  }

  /// The devices that it is about.
  package var names: [String] { members?.names ?? [name] }
  /// How many notices it stands for.
  package var count: Int { members?.count ?? 1 }

  package var isUrgent: Bool { kind == .alert || kind == .reminder }

  /// The line for the log and for `watch`.
  package var line: String {
    kind == .rule ? message : "\(kind == .clear ? "all clear" : kind.rawValue): \(message)"
  }

  package var title: String {
    let lead: String =
      switch kind {
      case .change: "Change"
      case .alert: "Alert"
      case .reminder: "Reminder"
      case .clear: "All clear"
      case .blind: "Blind"
      case .seeing: "Seeing again"
      case .rule: "Rule"
      }
    return "\(isTest ? "Test" : lead): \(name.escaped)"
  }

  /// The message, which says so if it comes late.
  package func text(at now: Instant) -> String {
    let age = time.age(at: now)
    return age < 60 ? message : "\(message) (as of \(age.ageText) ago)"
  }

  /// The notice as a hook reads it.
  package var event: JSONValue {
    [
      "time": .string(Timestamp(time.wall).iso), "event": .string(kind.rawValue),
      "name": .string(name),
      "state": .string(state), "previous": JSONValue(previous),
      "since": JSONValue(since.map { Timestamp($0.wall).iso }), "alert": .string(alert),
      "message": .string(message), "test": .bool(isTest), "priority": .string(priority.rawValue),
      "names": .array(names.map(JSONValue.string)), "assumed": .bool(isAssumed),
    ]
  }
}

extension Notice {
  package init?(json: JSONValue, coder: InstantCoder) {
    guard let kind = json["kind"]?.string.flatMap(Kind.init), let alert = json["alert"]?.string,
      let name = json["name"]?.string, let state = json["state"]?.string,
      let message = json["message"]?.string, let time = coder.decode(json["time"])
    else { return nil }
    self.init(kind, alert: alert, name: name, state: state, message: message, time: time)
    previous = json["previous"]?.string
    isAssumed = json["assumed"] == true
    since = coder.decode(json["since"])
    priority = json["priority"]?.string.flatMap(Priority.init) ?? priority
    condition = json["condition"]?.string ?? ""
    members = json["names"]?.array.map {
      Members(names: $0.compactMap(\.string), count: json["count"]?.int ?? $0.count)
    }
  }

  package func json(coder: InstantCoder) -> JSONValue {
    [
      "kind": .string(kind.rawValue), "alert": .string(alert), "name": .string(name),
      "state": .string(state), "previous": JSONValue(previous), "message": .string(message),
      "time": coder.encode(time), "since": coder.encode(since),
      "priority": .string(priority.rawValue), "condition": .string(condition),
      "names": members.map { .array($0.names.map(JSONValue.string)) } ?? .null,
      "count": JSONValue(count), "assumed": .bool(isAssumed),
    ]
  }
}
