import GarageKeys
import TextKit

/// The config's `history`.
package struct HistorySettings: Equatable, Sendable {
  package static let keys: [ConfigKey] = [
    ConfigKey(
      "enabled", .flag, #"Whether to record; "history": false is short for this"#, default: "true"),
    ConfigKey("keep", .duration, "Drop whatever is older than this", default: "for ever"),
  ]

  package var isOn: Bool = true
  package var keep: Seconds?

  init() {}

  init(in root: Entry) throws(ConfigProblem) {
    let entry = root.entries("history").first
    isOn = root.flag("history") ?? entry?.flag("enabled") ?? true
    keep = entry?.duration("keep")
    if let entry, keep == 0 {
      throw entry.problem(
        "keep", #"must be above 0; leave it out to keep all, or set "history": false"#)
    }
  }
}
