import GarageCore
import TextKit

/// One notice for many: when a bridge takes 70 devices with it, nobody wants 70 messages.
extension Notice {
  /// Up to this many notices of one cause are told one by one.
  private static let mostApart = 10
  private static let mostNamed = 8

  /// Notices that came together for one cause have the same.
  var cause: [String] { [kind.rawValue, condition] }

  /// Puts one notice in the place of each large group that has one cause.
  package static func summingStorms(in notices: [Notice]) -> [Notice] {
    guard notices.count > mostApart else { return notices }
    let key = { (notice: Notice) in notice.cause + [notice.priority.rawValue] + notice.notifiers }
    var groups = Dictionary(grouping: notices, by: key)
    return notices.compactMap { notice in
      guard let group = groups[key(notice)] else { return nil }
      guard group.count > mostApart, Set(group.map(\.name)).count > mostApart else { return notice }
      groups[key(notice)] = nil
      return Notice(summing: group)
    }
  }

  /// `parts` have one kind, and are not empty.
  init(summing parts: [Notice]) {
    let last = parts[parts.count - 1]
    var seen: Set<String> = []
    let names = parts.flatMap(\.names).filter { seen.insert($0).inserted }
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
    priority = parts.map(\.priority).max() ?? priority
    notifiers = last.notifiers
    members = Members(names: names, count: count)
  }
}
