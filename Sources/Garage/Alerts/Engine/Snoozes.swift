import GarageCore
import JSON
import TextKit

/// The rules that are to keep quiet for now, by their names.
package struct Snoozes: Equatable {
  private struct Snooze: Equatable {
    let start: Instant
    let length: Seconds
    /// The rule's key, so that another which is given its name is not snoozed. Release 1.0 has none.
    let rule: String?
  }

  private var snoozes: [String: Snooze] = [:]

  package init() {}

  /// With a clock that is behind, a snooze of an earlier boot may be long over, and so does not count.
  package init(json: JSONValue?, coder: InstantCoder) {
    snoozes = .init(json: json) { entry in
      guard let start = coder.decode(entry["from"]), !coder.isAhead(start),
        let length = entry["for"]?.double
      else { return nil }
      return Snooze(start: start, length: length, rule: entry["rule"]?.string)
    }
  }

  package func json(coder: InstantCoder) -> JSONValue {
    snoozes.json {
      ["from": coder.encode($0.start), "for": JSONValue($0.length), "rule": JSONValue($0.rule)]
    }
  }

  /// A length of 0 wakes the rules.
  package mutating func snooze(_ rules: [AlertRule], for length: Seconds, at now: Instant) {
    for rule in rules { snoozes[rule.id] = Snooze(start: now, length: length, rule: rule.key) }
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
