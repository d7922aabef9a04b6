import GarageKeys
import TextKit

/// The config's `history`.
package struct HistorySettings: Equatable, Sendable {
  static let keys: [ConfigKey] = [
    ConfigKey(
      "enabled", .flag, #"Whether to record; "history": false is short for this"#, default: "true"),
    ConfigKey(
      "keep", .text, "Drop whatever is older than this: a day or more, such as 90d or 2y",
      default: "for ever"),
  ]

  package var isOn: Bool = true
  package var keep: Seconds?

  init() {}

  init(in root: Entry, warnings: inout [ConfigProblem]) throws(ConfigProblem) {
    let entry = root.entries("history").first
    isOn = root.flag("history") ?? entry?.flag("enabled") ?? true
    guard let entry, let text = entry.choice("keep") else { return }
    let hasUnit = Double(decimal: text) == nil
    guard let age = hasUnit ? Self.age(text) : 0 else {
      throw entry.problem("keep", "cannot be \(text.quoted); use days or years, such as 90d or 2y")
    }
    if age >= 86400 { keep = age }
    guard keep == nil else { return }
    let fault = hasUnit ? "is \(age.durationText), which is under a day" : "has no unit"
    warnings.append(
      entry.problem("keep", "\(fault), so everything is kept; write it as 90d or 2y"))
  }

  /// A duration, which may start with years.
  private static func age(_ text: String) -> Seconds? {
    let parts = text.split(separator: "y", maxSplits: 1, omittingEmptySubsequences: false)
    guard parts.count == 2 else { return Seconds(duration: text) }
    guard let years = Double(decimal: parts[0].trimmed()), years >= 0,
      let rest = parts[1].isEmpty ? 0 : Seconds(duration: String(parts[1]))
    else { return nil }
    return years * 365 * 86400 + rest
  }
}
