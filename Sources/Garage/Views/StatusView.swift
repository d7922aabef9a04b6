import GarageCore
import JSON
import TextKit

/// What `status` prints.
package struct StatusView {
  private let statuses: [DeviceStatus]
  private let formatter: TimeFormatter
  /// Whether saved readings were asked for, and so stand as the state.
  private let isCached: Bool
  /// For each device, the names of its alerts that are raised.
  package var raised: [String: [String]] = [:]
  package var holds: [String: Hold] = [:]

  package init(_ statuses: [DeviceStatus], from formatter: TimeFormatter, isCached: Bool = false) {
    self.statuses = statuses
    self.formatter = formatter
    self.isCached = isCached
  }

  /// The bare states, for scripts.
  package var words: [String] {
    statuses.map { ((isCached ? $0.savedWord : nil) ?? $0.word).escaped }
  }

  package var rows: [[String]] {
    [["NAME", "STATE", "DETAILS"]]
      + statuses.map { status in
        let saved = status.savedText(from: formatter)
        if isCached, let saved { return [status.name, saved] }
        let alert = raised[status.name].map { "! alert " + $0.joined(separator: ", ").escaped }
        let held = holds[status.name].map { "held " + $0.term(at: formatter.now) }
        let notes = [alert, held, saved.map { "was " + $0 } ?? details(of: status)].compactMap {
          $0
        }
        return [
          status.name, status.stateText, notes.filter { !$0.isEmpty }.joined(separator: "; "),
        ]
      }
  }

  package func lines(_ format: LineFormat) -> [String] {
    statuses.map { format.line(for: $0, saved: isCached ? $0.last : nil, from: formatter) }
  }

  package var json: JSONValue { ["devices": .array(statuses.map(json))] }

  private func details(of status: DeviceStatus) -> String {
    guard let origin = status.origin else { return "" }
    let freshness = origin.updated.map { "updated \(formatter.age($0)) ago" } ?? "retained"
    guard let since = status.since, status.isSinceExact || since.age(at: formatter.now) >= 60
    else { return freshness }
    return "for \(status.isSinceExact ? "" : "at least ")\(formatter.age(since)), \(freshness)"
  }

  private func json(_ status: DeviceStatus) -> JSONValue {
    let cached = isCached ? status.last : nil
    let common: JSONValue = [
      "name": .string(status.name), "kind": .string(status.device.kind.rawValue),
      "state": .string(cached?.value ?? status.state.text),
      "source": JSONValue(cached == nil ? status.sourceName : "saved"),
      "online": JSONValue(status.isOnline),
      "updated": formatter.json(status.origin?.updated ?? cached?.updated),
      "since": formatter.json(status.since ?? cached?.since),
      "last": status.last.map { ["state": .string($0.value), "time": formatter.json($0.time)] }
        ?? .null,
    ]
    let shown = cached.flatMap { status.device.value(named: $0.value) }.map(DeviceState.known)
    var members = (common.members ?? []) + status.with(shown ?? status.state).doorMembers
    if status.device.kind == .door {
      members.append(JSONMember("obstructed", JSONValue(status.obstruction)))
      members.append(JSONMember("hold", formatter.json(hold: holds[status.name])))
    }
    members.append(JSONMember("title", .string(status.device.title ?? status.name)))
    members.append(JSONMember("unit", JSONValue(status.device.unit)))
    if let alerts = raised[status.name] {
      members.append(JSONMember("alerts", .array(alerts.map(JSONValue.string))))
    }
    return .object(members)
  }
}
