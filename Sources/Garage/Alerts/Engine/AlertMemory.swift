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
          told: coder.decode(entry["told"]),
          notified: entry["notified"]?.array?.compactMap(\.string),
          missed: entry["missed"]?.array?.compactMap(\.string) ?? [])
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
          "notified": $0.notified.map { JSONValue.array($0.map(JSONValue.string)) } ?? .null,
          "missed": JSONValue.array($0.missed.map(JSONValue.string)),
        ]
      },
      "states": states.json(JSONValue.string), "flapping": flapping.json(coder.encode),
    ]
  }

  package mutating func follow(_ succession: Succession) {
    for (key, incident) in incidents {
      // A notifier that lost the alert and has been mended is a newcomer, and so gets it.
      let heirs = { (id: String) -> [String] in
        succession.heirs(of: id).filter {
          !incident.missed.contains(id) || Recipient(id: $0).address == Recipient(id: id).address
        }
      }
      incidents[key]?.notified = incident.notified?.flatMap(heirs)
      incidents[key]?.missed = incident.missed.flatMap(heirs)
    }
  }

  /// Since when the condition of an alert that went out has held; nil once it is clear.
  package func raised(_ rule: AlertRule) -> Instant? {
    incidents[rule].flatMap { $0.told == nil ? nil : $0.since }
  }
}

extension Dictionary where Key == String {
  init(json: JSONValue?, decode: (JSONValue) -> Value?) {
    self.init()
    for member in json?.members ?? [] { self[member.key] = decode(member.value) }
  }

  /// A file from 1.0 has one entry for all the rules with one key.
  subscript(rule: AlertRule) -> Value? { self[rule.twinKey] ?? self[rule.key] }

  func json(_ encode: (Value) -> JSONValue) -> JSONValue {
    .object(sorted { $0.key < $1.key }.map { JSONMember($0.key, encode($0.value)) })
  }
}
