import JSON

extension Entity {
  func finding() throws(Skipped) -> Finding {
    func finding(_ list: ConfigList, _ keys: JSONValue) -> Finding {
      Finding(topic: topic, list: list, title: title, keys: keys)
    }
    var found: Finding
    switch platform {
    case "cover": found = try door()
    case "sensor", "select", "text": found = finding(.sensors, try sensor())
    case "binary_sensor": found = finding(.sensors, try binarySensor())
    case "event": found = finding(.sensors, try event())
    case "lock": found = finding(.sensors, try lock())
    case "device_tracker": found = finding(.sensors, try tracker())
    case "switch": found = finding(.switches, try toggle(reading: "value_template"))
    case "light": found = finding(.switches, try light())
    case "number": found = finding(.sliders, try slider())
    case "button": found = finding(.buttons, try press("payload_press", default: "PRESS"))
    case "scene": found = finding(.scenes, try press("payload_on", default: "ON"))
    case "": throw skip("it names no platform")
    default: throw skip("garagectl has no kind of device for \(platform.quoted)")
    }
    if found.list == .switches { found.keys = found.keys.adding(zigbeeRequest(for: found.keys)) }
    if found.list != .scenes { found.keys = found.keys.adding(try availability()) }
    return found
  }

  func state(reading templateKey: String = "value_template") throws(Skipped) -> JSONValue {
    guard let topic = try topic("state_topic") else { return [:] }
    var result: JSONValue = ["state_topic": topic]
    result["value_template"] = try template(templateKey)
    result["unit_of_measurement"] = keys["unit_of_measurement"]?.string.map(JSONValue.string)
    return result
  }

  /// Zigbee2MQTT retains nothing, and tells a switch's state when it is asked.
  private func zigbeeRequest(for entry: JSONValue) -> JSONValue {
    let key = ConfiguredDevices.plainPath(entry["value_template"]?.string ?? "state")
    guard let base = entry["state_topic"]?.string, key.hasPrefix("state"),
      key.allSatisfy({ $0.isLetter || $0.isNumber || $0 == "_" }),
      entry["command_topic"]?.string?.hasPrefix(base + "/") == true,
      ([base] + deviceIdentifiers).contains(where: { $0.hasPrefix("zigbee2mqtt") })
    else { return [:] }
    return [
      "request_topic": .string(base + "/get"), "request_payload": .string(#"{"\#(key)":""}"#),
    ]
  }

  private func toggle(reading templateKey: String) throws(Skipped) -> JSONValue {
    var result = try state(reading: templateKey)
    result["command_topic"] = try requiredTopic("command_topic")
    for (side, fallback) in [("on", "ON"), ("off", "OFF")] {
      let word = payload("payload_\(side)") ?? fallback
      let (sent, heard) = (try command(word), JSONValue.string(payload("state_\(side)") ?? word))
      result["payload_\(side)"] = sent
      result["state_\(side)"] = heard == sent ? nil : heard
    }
    return result
  }

  private func light() throws(Skipped) -> JSONValue {
    switch keys["schema"]?.string {
    case "json":
      var result = try state().adding([
        "command_topic": requiredTopic("command_topic"), "payload_on": #"{"state":"ON"}"#,
        "payload_off": #"{"state":"OFF"}"#, "state_on": "ON", "state_off": "OFF",
      ])
      result["value_template"] = nil
      if result["state_topic"] != nil { result["json_path"] = "state" }
      return result
    case "template":
      guard keys["command_on_template"] != nil, keys["command_off_template"] != nil else {
        throw skip("it has no command templates")
      }
      return try state(reading: "state_template").adding([
        "command_topic": requiredTopic("command_topic"), "state_on": "on", "state_off": "off",
        "payload_on": command("", through: "command_on_template"),
        "payload_off": command("", through: "command_off_template"),
      ])
    default: return try toggle(reading: "state_value_template")
    }
  }

  private func slider() throws(Skipped) -> JSONValue {
    guard ["{{value}}", ""].contains((payload("command_template") ?? "").filter { $0 != " " })
    else { throw skip("a number with a command_template is not supported") }
    var result = try state()
    result["command_topic"] = try requiredTopic("command_topic")
    for key in ["min", "max", "step"] { result[key] = keys[key] == .null ? nil : keys[key] }
    return result
  }

  private func press(_ key: String, default fallback: String) throws(Skipped) -> JSONValue {
    [
      "command_topic": try requiredTopic("command_topic"),
      "payload_press": try command(payload(key) ?? fallback),
    ]
  }
}
