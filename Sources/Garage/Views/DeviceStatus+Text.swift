import GarageCore
import JSON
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
    let marks = [
      midwayText, isAssumed && !isOnlyAssumedClosed ? "assumed" : nil, isStuck ? "stuck" : nil,
      isObstructed ? "obstructed" : nil,
    ].compactMap { $0 }
    let state = state.value == nil ? word.capitalizedFirst : device.display(word)
    return marks.isEmpty ? state : "\(state) (\(marks.joined(separator: ", ")))"
  }

  /// Where to look, for a line that has no room for `caveat`.
  package var hint: String? { isOnlyAssumedClosed ? "see assume_closed" : nil }

  /// `40%`, for a door between its ends.
  package var midwayText: String? {
    position.flatMap { $0 > 0 && $0 < 100 ? "\(min(max($0.rounded(), 1), 99).plainText)%" : nil }
  }

  /// What JSON says of a door beyond its state.
  var doorMembers: [JSONMember] {
    guard device.kind == .door else { return [] }
    let percent = position.map { ($0 * 100).rounded() / 100 }
    return [JSONMember("position", JSONValue(percent)), JSONMember("assumed", .bool(isAssumed))]
  }

  /// `Open (saved, 3 h ago)`, for a device that has no current state.
  func savedText(from formatter: TimeFormatter) -> String? {
    guard let last, let savedWord else { return nil }
    return "\(device.display(savedWord)) (saved, \(formatter.age(last.time)) ago)"
  }

  /// `live`, `retained` or `watcher`; nil without a current state.
  var sourceName: String? {
    switch origin {
    case .live: "live"
    case .retained: "retained"
    case .watcher: "watcher"
    case nil: nil
    }
  }
}
