import GarageCore
import SystemKit
import TextKit

/// A device as the history knows it, which may have left the config.
package struct HistoryDevice: Hashable, Sendable {
  /// What alerts on the broker are filed under.
  package static let broker: HistoryDevice = HistoryDevice(name: "broker", kind: "broker")

  package var name: String
  package var kind: String
  package var unit: String?
  /// A digest of its topics, by which it is known again under a new name.
  package var source: String
  /// How long after a press a door may first report it.
  var travelTime: Seconds = Door().travelTime
  var settleTime: Seconds = 0

  package init(name: String, kind: String, unit: String? = nil, source: String = "") {
    self.name = name
    self.kind = kind
    self.unit = unit
    self.source = source
  }

  package init(_ device: Device) {
    var parts = [device.readingKey { $0.endpoint?.description ?? "" }]
    if let topic = device.commandTopic {
      parts += [topic.link.endpoint?.description ?? "", topic.name]
    }
    if case .button(let button) = device.role { parts.append(button.press.payload.text) }
    parts += device.scene?.devices.map(\.name) ?? []
    self.init(
      name: device.name, kind: device.kind.rawValue, unit: device.unit,
      source: Path.digest(of: parts.joined(separator: "\n")))
    travelTime = device.door?.travelTime ?? travelTime
    settleTime = device.door?.settleTime ?? 0
  }

  package var isDoor: Bool { kind == DeviceKind.door.rawValue }

  /// For each of `current`, its place in `stored`. The same topics count for more than the same
  /// name, so the history follows a rename, and even a swap of two names.
  package static func match(_ current: [HistoryDevice], to stored: [HistoryDevice]) -> [Int?] {
    let keys: [(HistoryDevice) -> [String]] = [
      { [$0.kind, $0.source, $0.name.lowercased()] }, { [$0.kind, $0.source] },
      { [$0.kind, $0.name.lowercased()] },
    ]
    var places = [Int?](repeating: nil, count: current.count)
    for key in keys where places.contains(nil) {
      let taken = Set(places)
      var free = Dictionary(grouping: stored.indices.filter { !taken.contains($0) }) {
        key(stored[$0])
      }
      for index in current.indices where places[index] == nil {
        places[index] = free[key(current[index])]?.popLast()
      }
    }
    return places
  }
}
