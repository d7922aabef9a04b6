import JSON

// A relay across the wall button and a reed switch. None of them retains the door's state.

/// Tasmota reports the relay and the reed switch on one topic, both as `ON` and `OFF`.
final class Tasmota: Firmware {
  private var reed: JSONValue { motor.isShut ? "ON" : "OFF" }
  private var readings: JSONValue {
    ["Time": "2021-01-01T00:00:00", "Switch1": reed, "DS18B20": ["Temperature": 19.7]]
  }

  override var reportTopics: [String] {
    ["tele/\(id)/LWT", "tele/\(id)/SENSOR"]
      + ["RESULT", "POWER", "STATUS10"].map { "stat/\(id)/\($0)" }
  }
  override var commandTopics: [String] { ["POWER", "STATUS", "STATE"].map { "cmnd/\(id)/\($0)" } }

  override func connected() {
    retain("Online", on: "tele/\(id)/LWT")
    wire?.every(300) { [unowned self] in say(readings.compact, on: "tele/\(id)/SENSOR") }
  }

  override func reedChanged() {
    say((["Switch1": ["Action": reed]] as JSONValue).compact, on: "stat/\(id)/RESULT")
  }

  override func receive(_ payload: String, on topic: String) {
    if topic.hasSuffix("/STATUS") {
      guard payload == "10" || payload == "8" else { return }
      say((["StatusSNS": readings] as JSONValue).compact, on: "stat/\(id)/STATUS10")
    } else if topic.hasSuffix("/STATE") {
      say(#"{"Time":"2021-01-01T00:00:00","POWER":"OFF"}"#, on: "stat/\(id)/RESULT")
    } else if ["ON", "1", "TOGGLE"].contains(payload.uppercased()) {
      echo("ON")
      motor.press()
      wire?.after(0.7) { [unowned self] in echo("OFF") }
    } else {
      echo("OFF")
    }
  }

  private func echo(_ power: String) {
    say(#"{"POWER":"\#(power)"}"#, on: "stat/\(id)/RESULT")
    say(power, on: "stat/\(id)/POWER")
  }
}

/// A first-generation Shelly publishes its relay and input every 30 s, and on `update`.
final class Shelly1: Firmware {
  override var reportTopics: [String] { ["online", "input/0", "relay/0"].map { "\(id)/\($0)" } }
  override var commandTopics: [String] { ["\(id)/relay/0/command", "\(id)/command"] }

  override func connected() {
    say("true", on: "\(id)/online")
    update()
    wire?.every(30) { [unowned self] in update() }
  }

  override func reedChanged() { say(motor.isShut ? "1" : "0", on: "\(id)/input/0") }

  override func receive(_ payload: String, on topic: String) {
    if topic == "\(id)/command" {
      if payload == "update" { update() }
    } else if payload == "on" || payload == "toggle" {
      say("on", on: "\(id)/relay/0")
      motor.press()
      wire?.after(1) { [unowned self] in say("off", on: "\(id)/relay/0") }
    }
  }

  private func update() {
    say("off", on: "\(id)/relay/0")
    reedChanged()
  }
}

/// A Shelly Plus notifies only what changed, and replies on the topic named by a call's `src`.
final class ShellyPlus: Firmware {
  private var isRelayOn = false
  private var input: JSONValue { ["id": 0, "state": .bool(motor.isShut)] }

  override var reportTopics: [String] {
    ["online", "events/rpc", "status/input:0", "status/switch:0"].map { "\(id)/\($0)" }
  }
  override var commandTopics: [String] { ["\(id)/rpc"] }

  override func connected() { retain("true", on: "\(id)/online") }

  override func reedChanged() { notify("input:0", input) }

  override func receive(_ payload: String, on topic: String) {
    guard let call = try? JSONValue(parsing: Array(payload.utf8)), let number = call["id"],
      let caller = call["src"]?.string, !caller.contains(where: "+#".contains)
    else { return }
    var reply: JSONValue = ["id": number, "src": .string(id), "dst": .string(caller)]
    switch call["method"]?.string {
    case "Input.GetStatus": reply["result"] = input
    case "Switch.GetStatus": reply["result"] = ["id": 0, "output": .bool(isRelayOn)]
    case "Shelly.GetStatus":
      reply["result"] = [
        "input:0": input,
        "switch:0": ["id": 0, "output": .bool(isRelayOn), "temperature": ["tC": 41.5]],
      ]
    case "Switch.Set":
      reply["result"] = ["was_on": .bool(isRelayOn)]
      setRelay(call["params"]?["on"] == true)
      // Without this the relay stays closed, and the next `on` is no press.
      if let delay = call["params"]?["toggle_after"]?.double {
        wire?.after(delay) { [unowned self] in setRelay(false) }
      }
    default: reply["error"] = ["code": 404, "message": "No handler"]
    }
    say(reply.compact, on: "\(caller)/rpc")
  }

  private func setRelay(_ isOn: Bool) {
    guard isOn != isRelayOn else { return }
    isRelayOn = isOn
    notify("switch:0", ["id": 0, "output": .bool(isOn)])
    if isOn { motor.press() }
  }

  private func notify(_ component: String, _ change: JSONValue) {
    if mode == .topics { return say(change.compact, on: "\(id)/status/\(component)") }
    let event: JSONValue = [
      "src": .string(id), "method": "NotifyStatus",
      "params": ["ts": 1_700_000_000, component: change],
    ]
    say(event.compact, on: "\(id)/events/rpc")
  }
}
