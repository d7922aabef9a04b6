import GarageCore
import TextKit

extension Device {
  /// A state for people: `Closed`, `19.5°C`, `40 W`.
  package func display(_ value: String) -> String {
    if kind == .door || kind == .switch { return value.capitalizedFirst }
    guard let unit, !unit.isEmpty, Double(decimal: value) != nil else { return value.escaped }
    return value + (unit.hasPrefix("°") || unit == "%" ? "" : " ") + unit.escaped
  }
}

extension DeviceStatus {
  /// The current state for people, with what is amiss: `Closing (stuck)`.
  package var stateText: String {
    let marks = [isStuck ? "stuck" : nil, isObstructed ? "obstructed" : nil].compactMap { $0 }
    let state = state.value.map { device.display($0.text) } ?? state.text.capitalizedFirst
    return marks.isEmpty ? state : "\(state) (\(marks.joined(separator: ", ")))"
  }

  /// `Open (saved, 3 h ago)`, for a device that has no current state.
  package func savedText(from formatter: TimeFormatter) -> String? {
    last.map { "\(device.display($0.value)) (saved, \(formatter.age($0.time)) ago)" }
  }

  /// `live`, `retained` or `watcher`; nil without a current state.
  package var sourceName: String? {
    switch origin {
    case .live: "live"
    case .retained: "retained"
    case .watcher: "watcher"
    case nil: nil
    }
  }
}
