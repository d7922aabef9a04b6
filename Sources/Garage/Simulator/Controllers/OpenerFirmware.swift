import JSON

// Controllers that were made for garage doors.

/// ratgdo: every command presses the button, unless the last known state makes it needless.
final class Ratgdo: Firmware {
  private var isStateKnown = true
  private var state: String { "\(id)/status/door" }
  private var announcement: String {
    "homeassistant/cover/\(id.filter { $0.isLetter || $0.isNumber })/config"
  }

  override var reportTopics: [String] {
    [state, "\(id)/status/availability", "\(id)/status/obstruction", announcement]
  }
  override var commandTopics: [String] { ["\(id)/command/door"] }

  override func connected() {
    let cover: JSONValue = [
      "~": .string(id), "name": "Door", "device_class": "garage", "state_topic": "~/status/door",
      "availability_topic": "~/status/availability", "command_topic": "~/command/door",
      "payload_open": "open", "payload_close": "close", "payload_stop": "stop",
      "device": ["name": "Simulated garage", "identifiers": .string(id), "model": "ratgdo"],
    ]
    retain(cover.compact, on: announcement)
    retain("online", on: "\(id)/status/availability")
    retain("clear", on: "\(id)/status/obstruction")
    motionChanged()
  }

  override func motionChanged() {
    isStateKnown = true
    retain(motor.motion.rawValue, on: state)
  }

  override func receive(_ payload: String, on topic: String) {
    switch (payload, isStateKnown ? motor.motion : nil) {
    case ("open", .open), ("open", .opening), ("close", .closed), ("close", .closing): break
    case ("open", _), ("close", _), ("toggle", _), ("stop", .opening), ("stop", .closing):
      motor.press()
    case ("query", _):
      isStateKnown = false
      retain("unknown", on: state)
    default: break
    }
  }
}

/// ESPHome has no stopped state: a door stopped midway reports its position, and then `open`.
final class ESPHomeCover: Firmware {
  private var node: String { id.split(separator: "/").dropLast().joined(separator: "/") }
  private var cover: String { "\(node)/cover/\(id.split(separator: "/").last ?? "")" }

  override var reportTopics: [String] {
    ["\(node)/status", "\(cover)/state", "\(cover)/position/state"]
  }
  override var commandTopics: [String] { ["\(cover)/command"] }

  override func connected() {
    retain("online", on: "\(node)/status")
    motionChanged()
  }

  override func motionChanged() {
    let percent = Int((motor.height * 100).rounded())
    let isMidway = motor.motion == .stopped
    let position = isMidway ? min(99, max(1, percent)) : percent
    let state = isMidway ? "open" : motor.motion.rawValue
    if mode == .json {
      retain(#"{"state":"\#(state)","position":\#(position)}"#, on: "\(cover)/state")
    } else {
      retain(String(position), on: "\(cover)/position/state")
      retain(state, on: "\(cover)/state")
    }
  }

  override func receive(_ payload: String, on topic: String) {
    switch payload.uppercased() {
    case "OPEN": motor.open()
    case "CLOSE": motor.close()
    case "STOP": motor.stop()
    case "TOGGLE": motor.press()
    default: break
    }
  }
}

/// OpenGarage retains no state, publishes `OUT/STATE` only after 15 s without a change, and sounds
/// a 5 s alarm before it moves the door.
final class OpenGarage: Firmware {
  private var reportCount = 0

  override var reportTopics: [String] { ["STATUS", "STATE", "JSON"].map { "\(id)/OUT/\($0)" } }
  override var commandTopics: [String] { ["\(id)/IN/STATE"] }

  override func connected() {
    retain("online", on: "\(id)/OUT/STATUS")
    motionChanged()
  }

  override func motionChanged() {
    let codes: [DoorMotor.Motion] = [.closed, .open, .stopped, .closing, .opening]
    reportCount += 1
    let report: JSONValue = [
      "dist": motor.isShut ? 180 : 42, "secv": 1,
      "door": JSONValue(codes.firstIndex(of: motor.motion)), "vehicle": 1,
      "rcnt": JSONValue(reportCount), "obstruct": 0,
    ]
    // The real one drops JSON that outgrows its 256 bytes.
    if mode != .bare { say(report.compact, on: "\(id)/OUT/JSON") }
    wire?.after(15) { [weak self, reportCount] in
      guard let self, reportCount == self.reportCount else { return }
      if !motor.isMoving { say(motor.motion.rawValue.uppercased(), on: "\(id)/OUT/STATE") }
      motionChanged()
    }
  }

  override func receive(_ payload: String, on topic: String) {
    switch (payload, motor.motion) {
    case ("click", _), ("Button", _), ("open", .closed), ("open", .closing), ("close", .open),
      ("close", .stopped):
      wire?.after(5) { [motor] in motor.press() }
    default: break
    }
  }
}

/// GarHAge: `OPEN` and `CLOSE` pulse the same relay, whatever the door's state.
final class GarHAge: Firmware {
  override var reportTopics: [String] { ["garage/door/\(id)/status", "GarHAge/availability"] }
  override var commandTopics: [String] { ["garage/door/\(id)/action"] }

  override func connected() {
    retain("online", on: "GarHAge/availability")
    reedChanged()
  }

  override func reedChanged() { retain(motor.isShut ? "closed" : "open", on: reportTopics[0]) }

  override func receive(_ payload: String, on topic: String) {
    if payload == "OPEN" || payload == "CLOSE" { motor.press() }
    if payload == "STATE" { connected() }
  }
}

/// Garadget reports its state as JSON, and its availability as `Online`.
final class Garadget: Firmware {
  override var reportTopics: [String] { ["garadget/\(id)/status", "garadget/\(id)/LWT"] }
  override var commandTopics: [String] { ["garadget/\(id)/command"] }

  override func connected() {
    retain("Online", on: "garadget/\(id)/LWT")
    motionChanged()
  }

  override func motionChanged() {
    let report: JSONValue = [
      "status": .string(motor.motion.rawValue), "time": "0s", "sensor": motor.isShut ? 87 : 0,
      "bright": 12, "signal": -58,
    ]
    retain(mode == .bare ? motor.motion.rawValue : report.compact, on: "garadget/\(id)/status")
  }

  override func receive(_ payload: String, on topic: String) {
    if payload == "open" { motor.open() }
    if payload.hasPrefix("close") { motor.close() }
    if payload == "stop" { motor.stop() }
    if payload == "get-status" { motionChanged() }
  }
}
