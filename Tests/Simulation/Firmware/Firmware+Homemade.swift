import JSON
import SimulatedWorld
import SimulationJudge

// Sketches that people write themselves, and describe to garagectl key by key.
extension Firmware {
  private enum Presence: CaseIterable {
    case none, retained, unretained, onlyWillRetained, onlyBirthRetained, inTheStateMessage
  }

  static func homemade(_ name: String, _ random: inout SeededRandom) -> Firmware {
    homemade(name, commandTopic: "\(name)/set", suffix: "", &random)
  }

  /// One of several doors on a board, which tells them apart by their payloads.
  static func onOneBoard(_ name: String, _ random: inout SeededRandom) -> Firmware {
    homemade(name, commandTopic: "board/set", suffix: " \(name)", &random)
  }

  private static func homemade(
    _ name: String, commandTopic: String, suffix: String, _ random: inout SeededRandom
  ) -> Firmware {
    let (topic, retain) = ("\(name)/state", random.chance(0.75))
    let drive: Drive = random.pick([.pulse, .pulse, .guarded, .directional, .directional])
    let presence = random.pick(Presence.allCases)
    let isJSON = presence == .inTheStateMessage
    func report(_ sensed: Sensed, retain: Bool) -> [Report] {
      guard isJSON else {
        return [Report(topic, "\(sensed.state)", retain: retain, .state(sensed.state))]
      }
      let json = #"{"link":"online","door":"\#(sensed.state)"}"#
      return [Report(topic, json, retain: retain, .online(true), .state(sensed.state))]
    }
    let (open, close, stop, toggle) = (
      "OPEN" + suffix, "CLOSE" + suffix, "STOP" + suffix, "GO" + suffix
    )
    var firmware = Firmware(
      [
        "state_topic": .string(topic), "command_topic": .string(commandTopic),
        "directional": .bool(drive == .directional),
      ], drive: drive, sensing: random.chance(0.4) ? .bottomSwitch : .words,
      listensOn: commandTopic,
      for: [open: .open, close: .close, stop: .stop, toggle: .toggle]
    ) { report($0, retain: retain) }
    if drive == .pulse, random.chance(0.5) {
      firmware.entry["payload_toggle"] = .string(toggle)
    } else {
      firmware.entry["payload_open"] = .string(open)
      firmware.entry["payload_close"] = .string(close)
    }
    if random.chance(0.7) { firmware.entry["payload_stop"] = .string(stop) }
    firmware.isReadable = retain
    firmware.add(presence, name: name, retainsState: retain)
    if random.chance(0.4) { firmware.addLightBeam(on: "\(name)/beam", retain: random.chance(0.8)) }
    if random.chance(0.25) {
      firmware.entry["request_topic"] = "\(name)/get"
      firmware.answer(("\(name)/get", "")) { report($0, retain: false) }
      firmware.isReadable = true
    }
    if random.chance(0.3) {
      firmware.entry["expire_after"] = 20
      firmware.expiry = 20
      firmware.heartbeat = (8, firmware.state)
    }
    if !retain, !isJSON, random.chance(0.7) {
      // It retains the state that it starts with, and no later one.
      firmware.birth = { [birth = firmware.birth] in birth($0) + report($0, retain: true) }
      firmware.leavesStaleStore = true
    }
    return firmware
  }

  private mutating func add(_ presence: Presence, name: String, retainsState: Bool) {
    let topic = "\(name)/link"
    switch presence {
    case .none: return
    case .inTheStateMessage:
      entry["json_path"] = "door"
      entry["availability"] = [["topic": "\(name)/state", "json_path": "link"]]
      will = Report("\(name)/state", #"{"link":"offline"}"#, retain: retainsState, .online(false))
    default:
      entry["availability_topic"] = .string(topic)
      announce(
        on: topic, "online", "offline",
        retain: presence == .retained || presence == .onlyBirthRetained)
      will = Report(
        topic, "offline", retain: presence == .retained || presence == .onlyWillRetained,
        .online(false))
      leavesStaleStore = presence == .onlyWillRetained
    }
  }

  mutating func addLightBeam(on topic: String, retain: Bool) {
    entry["obstruction_topic"] = .string(topic)
    obstruction = {
      let word = $0.isObstructed ? "obstructed" : "clear"
      return [Report(topic, word, retain: retain, .obstructed($0.isObstructed))]
    }
  }
}
