import GarageCore
import TextKit

/// The devices' states in Prometheus's text format. What is not known has no sample, and no label
/// holds a payload.
package struct PrometheusText {
  private typealias Labels = [(name: String, value: String)]

  package private(set) var text: String = ""

  package init(_ read: [DeviceStatus], isConnected: Bool, at now: Instant) {
    let statuses = read.map { $0.isOnlyAssumedClosed ? $0.with(.unknown) : $0 }
    let doors = statuses.filter { $0.device.kind == .door }
    add("up", "Whether the broker and all other links answered.", [([], isConnected.number)])
    add(
      "read_timestamp_seconds", "When these readings were taken.", [([], now.wall.rounded(.down))])
    add("device_known", "Whether the device has a current state.", statuses) {
      ($0.state.value != nil).number
    }
    add("device_online", "What the device's availability topic says.", statuses) {
      $0.isOnline?.number
    }
    add("state_since_timestamp_seconds", "When the current state was first seen.", statuses) {
      $0.since?.wall.rounded(.down)
    }
    add("door_open", "Whether the door is anything but closed.", doors) {
      $0.doorState.isKnown ? ($0.doorState != .closed).number : nil
    }
    add("door_assumed_closed", "1 while closed is only assumed; see assume_closed.", read) {
      $0.cannotMeasureClosed && $0.doorState.isKnown ? $0.isOnlyAssumedClosed.number : nil
    }
    add("door_obstructed", "Whether the door reports an obstruction.", read) {
      $0.doorState.isKnown ? $0.obstruction?.number : nil
    }
    add(
      "door_state", "1 for the state that the door is in.",
      doors.flatMap { Self.oneOf(DoorState.allCases.map(\.rawValue), for: $0) })
    add(
      "sensor_state", "1 for the word of its map that the sensor shows.",
      statuses.flatMap { status -> [(Labels, Double)] in
        guard case .sensor(let sensor) = status.device.role, status.state.value != nil
        else { return [] }
        return Self.oneOf(Set(sensor.words.entries.map(\.meaning)).sorted(), for: status)
      })
    add(
      "value", "The number of a sensor or slider. On, open and true are 1, their opposites 0.",
      statuses.filter { $0.device.kind != .door }.compactMap { status in
        let unit = status.device.unit.map { [("unit", $0)] } ?? []
        return (status.state.value?.text).flatMap(Self.number).map {
          (Self.labels(status) + unit, $0)
        }
      })
  }

  private static func labels(_ status: DeviceStatus) -> Labels {
    [("name", status.name), ("kind", status.device.kind.rawValue)]
  }

  private static func oneOf(_ states: [String], for status: DeviceStatus) -> [(Labels, Double)] {
    states.map { (labels(status) + [("state", $0)], ($0 == status.state.text).number) }
  }

  private static func number(_ value: String) -> Double? {
    Double(reading: value)
      ?? ["on": 1, "open": 1, "true": 1, "off": 0, "closed": 0, "false": 0][value.lowercased()]
  }

  private mutating func add(
    _ name: String, _ help: String, _ statuses: [DeviceStatus], value: (DeviceStatus) -> Double?
  ) {
    add(
      name, help, statuses.compactMap { status in value(status).map { (Self.labels(status), $0) } })
  }

  private mutating func add(_ name: String, _ help: String, _ samples: [(Labels, Double)]) {
    guard !samples.isEmpty else { return }
    text += "# HELP garagectl_\(name) \(help)\n# TYPE garagectl_\(name) gauge\n"
    for (labels, value) in samples {
      let list = labels.map { "\($0)=\"\(Self.quoting($1))\"" }.joined(separator: ",")
      text += "garagectl_\(name)\(list.isEmpty ? "" : "{\(list)}") \(value.plainText)\n"
    }
  }

  private static func quoting(_ value: String) -> String {
    value.escaped.unicodeScalars.map { $0 == "\\" || $0 == "\"" ? "\\\($0)" : String($0) }.joined()
  }
}

extension Bool {
  fileprivate var number: Double { self ? 1 : 0 }
}
