import GarageAlerts
import GarageCore
import GarageNotifiers
import JSON
import TextKit

/// What `alert list` prints.
package struct AlertListView {
  private let rules: [AlertRule]
  /// For each entry's name, its rule for each device.
  private let members: [String: [AlertRule]]
  private let memory: AlertMemory
  private let snoozes: Snoozes
  private let undelivered: [Undelivered]
  private let formatter: TimeFormatter

  package init(
    _ entries: [AlertRule], rules: [AlertRule], memory: AlertMemory, snoozes: Snoozes,
    outbox: Outbox, from formatter: TimeFormatter
  ) {
    undelivered = outbox.undelivered(at: formatter.now)
    self.rules = entries
    members = Dictionary(grouping: rules, by: \.name)
    self.memory = memory
    self.snoozes = snoozes
    self.formatter = formatter
  }

  package var rows: [[String]] {
    [["NAME", "WHEN", "NOTIFY", "NOW"]]
      + rules.map { rule in
        let when =
          [
            "\(rule.device) \(rule.condition)"
              + (rule.delay > 0 ? " for \(rule.delay.durationText)" : ""),
            rule.repeatInterval.map { "every \($0.durationText)" },
          ] + rule.provisos
        let devices = raised(rule)
        let names =
          devices.prefix(3).map(\.name).joined(separator: ", ")
          + (devices.count > 3 ? " and \(devices.count - 3) more" : "")
        let now = [
          devices.first.map {
            "raised, for \(formatter.age($0.since))" + (rule.pattern == nil ? "" : " (\(names))")
          },
          blindSince(rule).map { "blind, for \(formatter.age($0))" },
          rule.flaw.map { _ in "can never go out" },
          snoozeLeft(rule).map { "snoozed for \($0.rounded(.up).durationText)" },
        ]
        return [[rule.name], when, rule.notifiers.isEmpty ? ["(the log)"] : rule.notifiers, now]
          .map { $0.compactMap { $0 }.joined(separator: ", ").escaped }
      }
  }

  /// The lines below the table.
  package var notes: [String] { undelivered.map { "not delivered: " + $0.text(at: formatter.now) } }

  package var json: JSONValue {
    let alerts = rules.map { rule -> JSONValue in
      [
        "name": .string(rule.name), "device": .string(rule.device),
        "condition": .string(rule.condition), "for": JSONValue(rule.delay),
        "repeat": JSONValue(rule.repeatInterval),
        "notify": .array(rule.notifiers.map(JSONValue.string)),
        "raised_since": formatter.json(raised(rule).first?.since),
        "devices": .array((members[rule.name] ?? []).map { .string($0.device) }),
        "if": .array(rule.conditions.map { .string($0.text) }),
        "between": JSONValue(rule.window?.text),
        "priority": JSONValue(rule.priority?.rawValue),
        "blind_after": JSONValue(rule.blindTime), "blind_since": formatter.json(blindSince(rule)),
        "snoozed_until": formatter.json(snoozeLeft(rule).map { formatter.now + $0 }),
      ]
    }
    let missing = undelivered.map { notice -> JSONValue in
      [
        "notifier": .string(Recipient(id: notice.notifier).name),
        "message": .string(notice.message),
        "reason": JSONValue(notice.reason), "time": formatter.json(notice.time),
        "lost": .bool(notice.isLost),
      ]
    }
    var json: JSONValue = ["alerts": .array(alerts)]
    if !missing.isEmpty { json["undelivered"] = .array(missing) }
    return json
  }

  private func blindSince(_ entry: AlertRule) -> Instant? {
    (members[entry.name] ?? []).compactMap { $0.lookout.flatMap(memory.raised) }.min {
      $0.uptime < $1.uptime
    }
  }

  /// The devices for which it is raised, the earliest first.
  private func raised(_ entry: AlertRule) -> [(name: String, since: Instant)] {
    (members[entry.name] ?? []).compactMap { rule in memory.raised(rule).map { (rule.device, $0) } }
      .sorted { $0.1.uptime < $1.1.uptime }
  }

  /// For a pattern, the time for which all of its devices are snoozed.
  private func snoozeLeft(_ entry: AlertRule) -> Seconds? {
    let left = ((members[entry.name] ?? [entry]).map(snoozes.end).min() ?? 0) - formatter.now.uptime
    return left > 0 ? left : nil
  }
}
