/// A controller that reports all five states on `ID/state`, and obeys `OPEN`, `CLOSE` and `STOP`
/// on `ID/set`.
final class ReportingDoor: Firmware {
  override var reportTopics: [String] { ["\(id)/state"] }
  override var commandTopics: [String] { ["\(id)/set"] }

  override func connected() { motionChanged() }

  override func motionChanged() { retain(motor.motion.rawValue, on: reportTopics[0]) }

  override func receive(_ payload: String, on topic: String) {
    switch payload {
    case "OPEN": motor.open()
    case "CLOSE": motor.close()
    case "STOP": motor.stop()
    default: break
    }
  }
}

/// One reed switch and a push button. `ID/state` says `open` whenever the door is off the floor,
/// and any message at all on `ID/set` is a press.
final class ReedDoor: Firmware {
  override var reportTopics: [String] { ["\(id)/state"] }
  override var commandTopics: [String] { ["\(id)/set"] }

  override func connected() { reedChanged() }

  override func reedChanged() { retain(motor.isShut ? "closed" : "open", on: reportTopics[0]) }

  override func receive(_ payload: String, on topic: String) { motor.press() }
}
