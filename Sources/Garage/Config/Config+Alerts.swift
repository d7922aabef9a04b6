import GarageAlerts
import GarageCore
import GarageNotifiers
import TextKit

extension Config {
  /// The rules of the alert of this name, or else all those about the device of this name. Failing
  /// both, the name may be a pattern for either.
  package func alerts(named name: String) throws(Failure) -> [AlertRule] {
    let wanted = name.trimmed().lowercased()
    if let entry = alertEntries.first(where: { $0.name.lowercased() == wanted }) {
      let rules = alerts.filter { $0.name == entry.name }
      return rules.isEmpty ? [entry] : rules
    }
    var rules = alerts.filter { $0.device.lowercased() == wanted }
    if rules.isEmpty, let pattern = NamePattern(name) {
      rules = alerts.filter { pattern.matches($0.device) || pattern.matches($0.name) }
    }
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
