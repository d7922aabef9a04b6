import GarageCore
import JSON
import TextKit

/// What the alerts remember between runs. Rules go by their keys, and devices by their names.
package struct AlertMemory: Equatable {
  var incidents: [String: Incident] = [:]
  var states: [String: String] = [:]
  var flapping: [String: Instant] = [:]

  package init() {}

  package init(json: JSONValue?, coder: InstantCoder) {
    incidents = .init(json: json?["episodes"]) { entry in
      coder.decode(entry["since"]).map {
        Incident(
          since: $0, previous: entry["previous"]?.string, state: entry["state"]?.string,
          told: coder.decode(entry["told"]))
      }
    }
    states = .init(json: json?["states"], decode: \.string)
    flapping = .init(json: json?["flapping"], decode: coder.decode)
  }

  package func json(coder: InstantCoder) -> JSONValue {
    [
      "episodes": incidents.json {
        [
          "since": coder.encode($0.since), "previous": JSONValue($0.previous),
          "state": JSONValue($0.state), "told": coder.encode($0.told),
        ]
      },
      "states": states.json(JSONValue.string), "flapping": flapping.json(coder.encode),
    ]
  }

  /// Since when the condition of an alert that went out has held; nil once it is clear.
  package func raised(_ rule: AlertRule) -> Instant? {
    incidents[rule.key].flatMap { $0.told == nil ? nil : $0.since }
  }
}

/// The rules that are to keep quiet for now, by their names.
package struct Snoozes: Equatable {
  private struct Snooze: Equatable {
    let start: Instant
    let length: Seconds
  }

  private var snoozes: [String: Snooze] = [:]

  package init() {}

  package init(json: JSONValue?, coder: InstantCoder) {
    snoozes = .init(json: json) { entry in
      guard let start = coder.decode(entry["from"]), let length = entry["for"]?.double
      else { return nil }
      return Snooze(start: start, length: length)
    }
  }

  package func json(coder: InstantCoder) -> JSONValue {
    snoozes.json { ["from": coder.encode($0.start), "for": JSONValue($0.length)] }
  }

  /// A length of 0 wakes the rules.
  package mutating func snooze(_ rules: [AlertRule], for length: Seconds, at now: Instant) {
    for rule in rules { snoozes[rule.name] = Snooze(start: now, length: length) }
    snoozes = snoozes.filter { $1.start.age(at: now) < $1.length }
  }

  /// The uptime until which `rule` keeps quiet.
  package func end(for rule: AlertRule) -> Seconds {
    if snoozes.isEmpty { return -.infinity }
    return snoozes[rule.name].map { $0.start.uptime + $0.length } ?? -.infinity
  }
}

extension Dictionary where Key == String {
  fileprivate init(json: JSONValue?, decode: (JSONValue) -> Value?) {
    self.init()
    for member in json?.members ?? [] { self[member.key] = decode(member.value) }
  }

  fileprivate func json(_ encode: (Value) -> JSONValue) -> JSONValue {
    .object(sorted { $0.key < $1.key }.map { JSONMember($0.key, encode($0.value)) })
  }
}
