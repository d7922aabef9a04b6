import GarageAlerts
import GarageCore
import GarageNotifiers
import TextKit

extension Config {
  /// The alert of this name, or else all the alerts about the device of this name.
  package func alerts(named name: String) throws(Failure) -> [AlertRule] {
    let wanted = name.trimmed().lowercased()
    if let rule = alerts.first(where: { $0.name.lowercased() == wanted }) { return [rule] }
    let rules = alerts.filter { $0.device.lowercased() == wanted }
    guard rules.isEmpty else { return rules }
    let hint = name.nearest(in: alerts.map(\.name) + alerts.map(\.device))
    throw Failure(
      .usage,
      "there is no alert \(name.quoted), nor one about such a device; "
        + (hint.map { "did you mean \($0.escaped)?" } ?? "see `garagectl alert list`"))
  }

  package func notifier(named name: String) -> Notifier? {
    notifiers.first { $0.name.lowercased() == name.trimmed().lowercased() }
  }
}
