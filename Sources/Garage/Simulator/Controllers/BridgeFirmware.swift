import JSON

// Doors behind a gateway or a convention.

/// A Tuya opener, with `retain: true` set. Each message repeats every cached value.
class ZigbeeOpener: Firmware {
  private var trigger = false
  /// The key that it takes commands in. It ignores any other.
  var key: String { "trigger" }

  override var reportTopics: [String] {
    ["", "/garage_door_contact", "/linkquality", "/\(key)"].map { "zigbee2mqtt/\(id)\($0)" }
      + ["zigbee2mqtt/bridge/state"]
  }
  override var commandTopics: [String] { ["zigbee2mqtt/\(id)/set"] }

  override func connected() {
    retain(#"{"state":"online"}"#, on: "zigbee2mqtt/bridge/state")
    reedChanged()
  }

  override func reedChanged() {
    let report: JSONValue = [
      "garage_door_contact": .bool(motor.isShut), "linkquality": 120, key: .bool(trigger),
    ]
    guard mode == .topics else { return retain(report.compact, on: "zigbee2mqtt/\(id)") }
    for member in report.members ?? [] {
      retain(member.value.compact, on: "zigbee2mqtt/\(id)/\(member.key)")
    }
  }

  override func receive(_ payload: String, on topic: String) {
    guard let wantsOpen = (try? JSONValue(parsing: Array(payload.utf8)))?[key]?.bool
    else { return }
    trigger = wantsOpen
    reedChanged()
    if wantsOpen == motor.isShut { motor.press() }
  }
}

final class ZigbeeTS0603: ZigbeeOpener {
  override var key: String { "state" }
}

/// Every target but 0 opens the door, even the 253 that its gateway announces as "stop".
final class ZWaveBarrier: Firmware {
  /// An id that ends in the name of the command class stands for a gateway with named topics.
  private var node: Substring {
    id.dropLast(id.hasSuffix("/barrier_operator") ? "/barrier_operator".count : 0)
  }
  private var barrier: String { node == id ? "\(id)/102/0" : "\(id)/endpoint_0" }

  override var reportTopics: [String] { ["\(barrier)/currentState", "\(node)/status"] }
  override var commandTopics: [String] { ["\(barrier)/targetState/set"] }

  override func connected() {
    let alive = #"{"time":1700000000000,"value":true,"status":"Alive","nodeId":7}"#
    retain(mode == .bare ? "true" : alive, on: reportTopics[1])
    motionChanged()
  }

  override func motionChanged() {
    let codes: [DoorMotor.Motion: Int] = [.closing: 252, .stopped: 253, .opening: 254, .open: 255]
    let value = JSONValue(codes[motor.motion] ?? 0)
    let report: JSONValue =
      switch mode {
      case .bare: value
      case .object:
        [
          "id": "7-102-0-currentState", "nodeId": 7, "commandClass": 102, "max": 255,
          "value": value,
        ]
      default: ["time": 1_700_000_000_000, "value": value]
      }
    retain(report.compact, on: reportTopics[0])
  }

  override func receive(_ payload: String, on topic: String) {
    let value = try? JSONValue(parsing: Array(payload.utf8))
    guard let target = (value?["value"] ?? value)?.int else { return }
    if target == 0 { motor.close() } else { motor.open() }
  }
}

/// A door as a Homie enum property. Commands must match its `$format`, including case.
final class HomieDoor: Firmware {
  private var levels: [Substring] { ("homie/" + id).split(separator: "/").suffix(4) }
  private var property: String { levels.joined(separator: "/") }
  private var attributes: [(topic: String, value: String)] {
    let (device, node) = (levels.prefix(2), levels.prefix(3))
    return [
      (device, "$homie", "4.0.0"), (device, "$name", "Simulated garage"),
      (device, "$nodes", String(node.last ?? "")), (node, "$properties", String(levels.last ?? "")),
      (levels[...], "$datatype", "enum"), (levels[...], "$settable", "true"),
      (levels[...], "$format", "open,closed,opening,closing,stopped"), (device, "$state", "ready"),
    ].map { (($0 + [$1]).joined(separator: "/"), $2) }
  }

  override var reportTopics: [String] { [property] + attributes.map(\.topic) }
  override var commandTopics: [String] { ["\(property)/set"] }

  override func connected() {
    for (topic, value) in attributes { retain(value, on: topic) }
    motionChanged()
  }

  override func motionChanged() { retain(motor.motion.rawValue, on: property) }

  override func receive(_ payload: String, on topic: String) {
    if payload == "open" { motor.open() }
    if payload == "closed" { motor.close() }
  }
}
