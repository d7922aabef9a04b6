import GarageCore
import JSON
import TextKit

/// The rules that are to keep quiet for now, by their names.
package struct Snoozes: Equatable {
  private struct Snooze: Equatable {
    let start: Instant
    let length: Seconds
    /// The rule's key, so that another which is given its name is not snoozed. Release 1.0 has none.
    var rule: String?
    let origin: String?
  }

  private var snoozes: [String: Snooze] = [:]

  package init() {}

  /// With a clock that is behind, a snooze of an earlier boot may be long over, and so does not count.
  package init(json: JSONValue?, coder: InstantCoder) {
    snoozes = .init(json: json) { entry in
      guard let start = coder.decode(entry["from"]), !coder.isAhead(start),
        let length = entry["for"]?.double
      else { return nil }
      return Snooze(
        start: start, length: length, rule: entry["rule"]?.string, origin: entry["origin"]?.string)
    }
  }

  package func json(coder: InstantCoder) -> JSONValue {
    snoozes.json {
      [
        "from": coder.encode($0.start), "for": JSONValue($0.length), "rule": JSONValue($0.rule),
        "origin": JSONValue($0.origin),
      ]
    }
  }

  /// The same, under the names that the devices of `rules` have now.
  package func following(_ rules: [AlertRule]) -> Snoozes {
    guard !snoozes.isEmpty else { return self }
    let slots = rules.compactMap { rule in
      rule.origin.map { Slot(name: rule.id, key: rule.key, origin: $0) }
    }
    let heirs = Slot.heirs(of: snoozes.compactMapValues(\.origin), among: slots) {
      snoozes[$0]?.rule == $1.key
    }
    var new = self
    new.snoozes = snoozes.moved(to: heirs)
    for heir in heirs.values { new.snoozes[heir.name]?.rule = heir.key }
    return new
  }

  /// A length of 0 wakes the rules.
  package mutating func snooze(_ rules: [AlertRule], for length: Seconds, at now: Instant) {
    for rule in rules {
      snoozes[rule.id] = Snooze(start: now, length: length, rule: rule.key, origin: rule.origin)
    }
    snoozes = snoozes.filter { $1.start.age(at: now) < $1.length }
  }

  /// The uptime until which `rule` keeps quiet.
  package func end(for rule: AlertRule) -> Seconds {
    guard !snoozes.isEmpty, let snooze = snoozes[rule.id], snooze.rule ?? rule.key == rule.key
    else {
      return -.infinity
    }
    return snooze.start.uptime + snooze.length
  }
}
