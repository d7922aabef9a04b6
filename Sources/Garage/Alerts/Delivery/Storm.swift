import GarageCore
import TextKit

/// One notice for many: when a bridge takes 70 devices with it, nobody wants 70 messages. A notice
/// passes at once, unless many devices have just caused the same. Those are gathered until it is calm.
package struct Storms {
  private struct Gathering {
    var notices: [Notice] = []
    var threads: Set<[String]> = []
    let start: Seconds
    var due: Seconds
  }

  /// Up to this many devices within `window` are told one by one.
  private static let mostApart = 10
  private static let window: Seconds = 10

  /// For each cause, the latest devices that had it.
  private var recent: [[String]: [(name: String, time: Seconds)]] = [:]
  private var gatherings: [[String]: Gathering] = [:]

  package init() {}

  /// The uptime at which `pass` has something to give.
  package var deadline: Seconds { gatherings.values.map(\.due).min() ?? .infinity }

  /// What has been gathered so far, which a restart must not lose.
  package var held: [Notice] { keys(dueBy: .infinity).compactMap(summary) }

  /// Returns the notices to send now.
  package mutating func pass(_ fresh: [Notice], at now: Seconds) -> [Notice] {
    let causes = fresh.map { $0.cause + [$0.priority.rawValue] + $0.notifiers }
    for (notice, cause) in zip(fresh, causes) {
      let others = (recent[cause] ?? []).filter {
        $0.name != notice.name && now - $0.time < Self.window
      }
      recent[cause] = Array(others.suffix(Self.mostApart)) + [(name: notice.name, time: now)]
    }
    var passing: [Notice] = []
    for (notice, cause) in zip(fresh, causes) {
      // An all-clear must not overtake its alert.
      for key in keys(dueBy: .infinity)
      where key != cause && gatherings[key]?.threads.contains(notice.thread) == true {
        passing += release(key)
      }
      let latest = recent[cause] ?? []
      guard latest.count > Self.mostApart || gatherings[cause] != nil else {
        passing.append(notice)
        continue
      }
      var gathering = gatherings.removeValue(forKey: cause) ?? Gathering(start: now, due: now)
      gathering.notices.append(notice)
      gathering.threads.insert(notice.thread)
      // The slower they come, the longer a pause must be to mean anything.
      let pace = (now - (latest.first?.time ?? now)) / Seconds(Self.mostApart)
      gathering.due = min(
        now + max(0.5, 4 * pace), gathering.start + (notice.priority == .urgent ? 2 : 30))
      gatherings[cause] = gathering
    }
    for key in keys(dueBy: now) { passing += release(key) }
    return passing
  }

  private func keys(dueBy time: Seconds) -> [[String]] {
    gatherings.filter { $0.value.due <= time }
      .sorted { ($0.value.start, $0.key.joined()) < ($1.value.start, $1.key.joined()) }.map(\.key)
  }

  private func summary(_ key: [String]) -> Notice? {
    gatherings[key].map { $0.notices.count == 1 ? $0.notices[0] : Notice(summing: $0.notices) }
  }

  private mutating func release(_ key: [String]) -> [Notice] {
    defer { gatherings[key] = nil }
    return summary(key).map { [$0] } ?? []
  }
}

extension Notice {
  private static let mostNamed = 8

  /// Notices that came together for one cause have the same.
  var cause: [String] { [kind.rawValue, condition] }

  /// An alert, its reminders and its all-clear have the same.
  var thread: [String] { [alert, condition] + names }

  /// `parts` have one kind or one thread, and are not empty.
  init(summing parts: [Notice]) {
    let last = parts[parts.count - 1]
    let names: [String] = parts.flatMap(\.names).uniqued { $0 }
    let count = parts.reduce(0) { $0 + $1.count }
    let isOneCause = parts.allSatisfy { $0.condition == last.condition }
    let shown = names.prefix(Self.mostNamed).joined(separator: ", ")
    let more = names.count > Self.mostNamed ? " and \(names.count - Self.mostNamed) more" : ""
    let subject = "\(names.count) devices"
    let message =
      if names.count == 1 {
        "\(count) notices about \(shown) were held up; the last is: \(last.message)"
      } else if last.kind == .change {
        "\(subject) have changed: \(shown)\(more)"
      } else if last.kind == .blind || last.kind == .seeing {
        "the alerts of \(subject) \(last.kind == .blind ? "are blind" : "see again"): \(shown)\(more)"
      } else if last.kind == .rule {
        "rules could not act on \(subject): \(shown)\(more)"
      } else if isOneCause, !last.condition.isEmpty {
        "\(subject) are \(last.kind == .clear ? "no longer " : "")\(last.condition): \(shown)\(more)"
      } else {
        "\(subject) have \(last.kind == .clear ? "an all-clear" : "an alert"): \(shown)\(more)"
      }
    self.init(
      last.kind, alert: last.alert, name: names.count == 1 ? shown : subject,
      state: parts.allSatisfy { $0.state == last.state } || names.count == 1
        ? last.state : "various",
      message: message, time: last.time)
    condition = isOneCause ? last.condition : ""
    priority = parts.filter { $0.kind == last.kind }.map(\.priority).max() ?? priority
    notifiers = last.notifiers
    members = Members(names: names, count: count)
  }
}
