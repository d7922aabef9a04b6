import JSON
import TextKit

// Only the keys named here reach the config, so `retain`, `qos` and `directional` never do.
extension Entity {
  var mayBeDoor: Bool { platform == "cover" && DeviceClass.mayBeDoor(deviceClass) }

  var isObstructionSensor: Bool {
    platform == "binary_sensor" && keys["value_template"] == nil
      && keys["state_topic"]?.string?.split(separator: "/").contains("obstruction") == true
  }

  /// The keys that make this sensor a door's obstruction source.
  var obstructionKeys: JSONValue {
    guard let topic = try? topic("state_topic"), let word = payload("payload_on", default: "ON")
    else { return [:] }
    var result: JSONValue = ["obstruction_topic": topic, "payload_obstructed": .string(word)]
    result["payload_clear"] = payload("payload_off", default: "OFF").map(JSONValue.string)
    return result
  }

  func door() throws(Skipped) -> Finding {
    let optimism = keys["optimistic"]?.scalarText?.lowercased() ?? ""
    let isAssumed = Bool(setting: optimism) == true || optimism == "enable"
    let caution = try DeviceClass.caution(aboutCover: deviceClass, isAssumed: isAssumed, at: topic)
    var finding = Finding(
      topic: topic, list: .doors, title: title, keys: try doorState().adding(doorCommands()))
    finding.caution = caution
    if isAssumed, finding.keys["state_topic"] != nil {
      finding.keys = finding.keys.adding(["sensor_at": "none", "assume_closed": false])
    }
    return finding
  }

  /// Z-Wave JS UI announces 253 as "stop", and its driver opens the door for it.
  private var isZWaveBarrier: Bool {
    payload("payload_stop") == "253"
      || keys["command_topic"]?.string?.hasSuffix("/targetState/set") == true
  }

  private func doorState() throws(Skipped) -> JSONValue {
    guard let state = try topic("state_topic") else {
      guard let position = try position() else { throw skip("it reports no state") }
      return position
    }
    var result: JSONValue = ["state_topic": state]
    result["value_template"] = try template("value_template")
    for word in ["open", "closed", "opening", "closing", "stopped"] {
      let announced = payload("state_\(word)")
      result["state_\(word)"] = announced == word ? nil : announced.map(JSONValue.string)
    }
    if isZWaveBarrier { return result.adding(["state_stopped": "253"]) }
    // The position only refines the state, so the door can do without one that is unreadable.
    return result.adding((try? position()) ?? [:])
  }

  private func position() throws(Skipped) -> JSONValue? {
    guard let source = try topic("position_topic") else { return nil }
    guard let top = Double(decimal: payload("position_open") ?? "100"),
      let bottom = Double(decimal: payload("position_closed") ?? "0"), top != bottom
    else { throw skip("its position_open and position_closed are not two different numbers") }
    var result: JSONValue = ["position_topic": source]
    result["position_template"] = try template("position_template")
    if top != 100 { result["position_open"] = JSONValue(top) }
    if bottom != 0 { result["position_closed"] = JSONValue(bottom) }
    // garagectl sends the bare number, in the door's own range. `position` is a percentage.
    let sent = (payload("set_position_template") ?? "").filter { $0 != " " }
    let isBare =
      ["", "{{value}}"].contains(sent) || (sent == "{{position}}" && (bottom, top) == (0, 100))
    if isBare, !isZWaveBarrier { result["set_position_topic"] = try topic("set_position_topic") }
    return result
  }

  private func doorCommands() throws(Skipped) -> JSONValue {
    guard let topic = try topic("command_topic"),
      let open = payload("payload_open", default: "OPEN"),
      let close = payload("payload_close", default: "CLOSE")
    else { return [:] }
    var result: JSONValue = ["command_topic": topic]
    if open == close {
      result["payload_toggle"] = .string(open)
    } else {
      (result["payload_open"], result["payload_close"]) = (.string(open), .string(close))
    }
    // Home Assistant assumes STOP, but some controllers take any word as a press.
    if let stop = payload("payload_stop"), !isZWaveBarrier, stop != open, stop != close {
      result["payload_stop"] = .string(stop)
    }
    return result
  }
}
