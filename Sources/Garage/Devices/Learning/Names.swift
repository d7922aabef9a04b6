// What the names of topics and payloads suggest. They only rank what the door's moves have shown.
extension String {
  /// The runs of letters, in lower case and parted at humps: `currentState` has two.
  var words: [String] {
    var words: [String] = []
    var previous: Character = " "
    for character in self {
      defer { previous = character }
      guard character.isLetter else { continue }
      if !previous.isLetter || (previous.isLowercase && character.isUppercase) { words.append("") }
      words[words.count - 1] += character.lowercased()
    }
    return words
  }

  var levels: [Substring] { split(separator: "/") }

  /// Whole levels count, so that `garage-control/state` is none. In the last, a word is enough.
  var isCommandTopic: Bool {
    let marks = ["set", "cmd", "cmnd", "command", "commands"]
    let last = String(levels.last ?? "")
    if levels.contains(where: { $0 == "IN" || marks.contains($0.lowercased()) }) { return true }
    if last.words.contains(where: marks.contains) { return true }
    return ["action", "trigger", "press", "toggle", "rpc"].contains(last.lowercased())
      ? !isReportTopic : levels.contains("control") && !last.isReportTopic
  }

  var isReportTopic: Bool {
    let reports = ["state", "status", "stat", "tele", "event", "events", "out", "log", "debug"]
    return words.contains(where: reports.contains)
  }

  /// How many levels two topics have in common, which is a sign of one device.
  func sharedLevels(with other: String) -> Int { Set(levels).intersection(other.levels).count }
}

enum Names {
  static let door: Set<String> = [
    "door", "garage", "garagedoor", "gate", "cover", "barrier", "shutter", "roller", "reed",
    "contact", "tilt", "angle", "dist", "distance", "position", "tor",
  ]

  static let position: Set<String> = ["position", "pos", "lift", "percent"]

  /// Things that follow a door, or change by chance, and are not its state.
  static let bystander: Set<String> = [
    "light", "lamp", "bulb", "led", "motion", "occupancy", "presence", "pir", "power", "relay",
    "voltage", "energy", "temperature", "temp", "humidity", "lux", "illuminance", "bright",
    "brightness", "rssi", "signal", "linkquality", "battery", "heap", "load", "uptime", "time",
    "count", "vehicle", "car", "trigger", "target", "obstruction", "lock",
  ]

  static let closed: Set<String> = ["closed", "shut", "down", "zu", "geschlossen"]
  static let open: Set<String> = ["open", "opened", "up", "auf", "offen"]
  static let binary: Set<String> = ["on", "off", "true", "false", "0", "1", "high", "low"]
}
