import GarageCore
import JSON
import TextKit

/// What the alerts remember between runs. Rules go by their keys, and devices by their names.
package struct AlertMemory: Equatable {
  var incidents: [String: Incident] = [:]
  var states: [String: String] = [:]
  var flapping: [String: Instant] = [:]
  /// For each of those keys and names, what a rename leaves as it is. Files from before 2.0 have none.
  var origins: [String: String] = [:]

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
    origins = .init(json: json?["origins"], decode: \.string)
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
      "origins": origins.filter { key, _ in has(key) }.json(JSONValue.string),
    ]
  }

  /// The same, under the names that the devices of `rules` have now.
  package func following(_ rules: [AlertRule]) -> AlertMemory {
    var (slots, taken) = ([Slot](), Set<String>())
    for rule in rules + rules.compactMap(\.lookout) {
      guard let origin = rule.origin else { continue }
      if taken.insert(rule.device).inserted {
        let place = String(rule.place.utf8.digest, radix: 16)
        slots.append(Slot(name: rule.device, key: rule.device, origin: place))
      }
      let name = taken.insert(rule.key).inserted ? rule.key : rule.twinKey
      slots.append(Slot(name: name, key: rule.key, origin: origin))
    }
    let heirs = Slot.heirs(of: origins.filter { key, _ in has(key) }, among: slots) {
      $0 == $1.key || $0.hasPrefix($1.key + "\t")
    }
    var new = AlertMemory()
    new.incidents = incidents.moved(to: heirs)
    new.states = states.moved(to: heirs)
    new.flapping = flapping.moved(to: heirs)
    new.origins = Dictionary(slots.map { ($0.name, $0.origin) }) { first, _ in first }
    return new
  }

  private func has(_ key: String) -> Bool {
    incidents[key] != nil || states[key] != nil || flapping[key] != nil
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
