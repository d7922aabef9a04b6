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
  private var reported: DoorMotor.Motion?

  /// From the ceiling, a door that is not overhead passes for closed.
  private var sensed: DoorMotor.Motion {
    mode == .ceiling && motor.motion != .open ? .closed : motor.motion
  }

  override var reportTopics: [String] { ["STATUS", "STATE", "JSON"].map { "\(id)/OUT/\($0)" } }
  override var commandTopics: [String] { ["\(id)/IN/STATE"] }

  override func connected() {
    retain("online", on: "\(id)/OUT/STATUS")
    motionChanged()
  }

  override func motionChanged() { if sensed != reported { report() } }

  private func report() {
    let codes: [DoorMotor.Motion] = [.closed, .open, .stopped, .closing, .opening]
    (reportCount, reported) = (reportCount + 1, sensed)
    var report: JSONValue = [
      "dist": motor.motion == .open ? 42 : 180, "secv": mode == .ceiling ? 0 : 1,
      "door": JSONValue(codes.firstIndex(of: sensed)), "vehicle": 1, "rcnt": JSONValue(reportCount),
    ]
    if mode != .ceiling { report["obstruct"] = 0 }
    // The real one drops JSON that outgrows its 256 bytes.
    if mode != .bare { say(report.compact, on: "\(id)/OUT/JSON") }
    wire?.after(15) { [weak self, reportCount] in
      guard let self, reportCount == self.reportCount else { return }
      if sensed != .opening, sensed != .closing {
        say(sensed.rawValue.uppercased(), on: "\(id)/OUT/STATE")
      }
      self.report()
    }
  }

  override func receive(_ payload: String, on topic: String) {
    switch (payload, sensed) {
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

/// Garadget's laser sees the door only at the bottom. Its other states follow from its own clicks
/// and a timer.
final class Garadget: Firmware {
  private var status = DoorMotor.Motion.closed
  private var changeCount = 0

  override var reportTopics: [String] { ["garadget/\(id)/status", "garadget/\(id)/LWT"] }
  override var commandTopics: [String] { ["garadget/\(id)/command"] }

  override func connected() {
    retain("Online", on: "garadget/\(id)/LWT")
    report()
  }

  override func reedChanged() {
    if motor.isShut || status == .closed { change(to: motor.isShut ? .closed : .opening) }
  }

  override func receive(_ payload: String, on topic: String) {
    switch (payload.hasPrefix("close") ? "close" : payload, status) {
    case ("open", .closed), ("open", .closing): click(1, for: .opening)
    case ("open", .stopped): click(2, for: .opening)
    case ("close", .open), ("close", .stopped): click(1, for: .closing)
    case ("close", .opening): click(2, for: .closing)
    case ("stop", .opening): click(1, for: .stopped)
    case ("stop", .closing): click(2, for: .stopped)
    case ("get-status", _): report()
    default: break
    }
  }

  private func click(_ count: Int, for next: DoorMotor.Motion) {
    change(to: next)
    motor.press()
    if count == 2 { wire?.after(1) { [motor] in motor.press() } }
  }

  private func change(to next: DoorMotor.Motion) {
    (status, changeCount) = (next, changeCount + 1)
    report()
    guard next == .opening || next == .closing else { return }
    wire?.after(motor.travelTime + 0.2) { [weak self, changeCount] in
      guard let self, changeCount == self.changeCount else { return }
      // It announces the arrival first, and only then looks.
      for state in next == .opening ? [DoorMotor.Motion.open] : [.closed, .opening, .stopped] {
        change(to: state)
      }
    }
  }

  private func report() {
    let report: JSONValue = [
      "status": .string(status.rawValue), "time": "0s", "sensor": motor.isShut ? 87 : 0,
      "bright": 12, "signal": -58,
    ]
    retain(mode == .bare ? status.rawValue : report.compact, on: "garadget/\(id)/status")
  }
}
