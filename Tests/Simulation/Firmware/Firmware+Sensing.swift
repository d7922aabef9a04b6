import JSON
import SimulatedWorld
import SimulationJudge

// Doors whose sensors do not name a state, so that garagectl has to work it out.
extension Firmware {
  static let sensingMakers: [Maker] = [endSwitches, topSwitch, distance, positionAlone, motor]

  static func endSwitches(_ name: String, _ random: inout SeededRandom) -> Firmware {
    let keys: JSONValue = [
      "closed_sensor": ["topic": "\(name)/bottom"], "open_sensor": ["topic": "\(name)/top"],
    ]
    return built(name, keys, sensing: .endSwitches, &random) {
      let isUp = $0.state == .open
      let top = Meaning(.position, allows: isUp ? [.open, .clear] : .anything.subtracting(.open))
      return [
        endSwitch("\(name)/bottom", at: .closed, $0),
        Report("\(name)/top", isUp ? "ON" : "OFF", retain: true, top),
      ]
    }
  }

  static func topSwitch(_ name: String, _ random: inout SeededRandom) -> Firmware {
    built(name, ["open_sensor": ["topic": "\(name)/top"]], sensing: .topSwitch, &random) {
      [endSwitch("\(name)/top", at: .open, $0)]
    }
  }

  /// A sonar on the ceiling. No two readings are quite alike, and some fail.
  static func distance(_ name: String, _ random: inout SeededRandom) -> Firmware {
    let keys: JSONValue = [
      "state_topic": "\(name)/cm",
      "value_template": "{{ 'open' if value | float < 100 else 'closed' }}",
    ]
    var firmware = built(name, keys, sensing: .bottomSwitch, &random) {
      let reading = ($0.isClosed ? 240 : 30) + Int($0.time * 10) % 9
      return [Report("\(name)/cm", "\(reading)", retain: true, .state($0.state))]
    }
    firmware.failedReading = Report("\(name)/cm", "nan", retain: true, .state([]))
    return firmware
  }

  /// It counts from 0 to 1000.
  static func positionAlone(_ name: String, _ random: inout SeededRandom) -> Firmware {
    let keys: JSONValue = ["position_topic": "\(name)/at", "position_open": 1000]
    var firmware = built(name, keys, sensing: .position, &random) {
      let isAtAnEnd = $0.state == .open || $0.isClosed
      let meaning = Meaning.state(isAtAnEnd ? $0.state : [.moving, .stopped])
      return [Report("\(name)/at", "\($0.percent * 10)", retain: true, meaning)]
    }
    firmware.travelInterval = random.pick([0.3, 1])
    firmware.failedReading = Report("\(name)/at", "-1", retain: true, .state([]))
    guard random.chance(0.7) else { return firmware }
    firmware.entry["set_position_topic"] = "\(name)/to"
    for percent in [0, 50, 100] {
      firmware.alsoTake(.goTo(Double(percent) / 100), from: [("\(name)/to", "\(percent * 10)")])
    }
    return firmware
  }

  /// It says `stop` at either end, and its position just before or after that.
  static func motor(_ name: String, _ random: inout SeededRandom) -> Firmware {
    let keys: JSONValue = [
      "state_topic": "\(name)/motor", "state_opening": "up", "state_closing": "down",
      "state_stopped": "stop", "position_topic": "\(name)/at",
    ]
    let isPositionFirst = random.chance(0.5)
    var firmware = built(name, keys, sensing: .words, &random) { sensed in
      let (motor, place, percent) = ("\(name)/motor", "\(name)/at", "\(sensed.percent)")
      guard States.resting.contains(sensed.state) else {
        let way = sensed.state == .opening ? "up" : "down"
        return [Report(motor, way, retain: true, .state(sensed.state))]
      }
      // Only the two together tell an end.
      let both = Meaning.state([sensed.state, .stopped])
      return isPositionFirst
        ? [
          Report(place, percent, retain: true, .state([sensed.state, .stopped, .moving])),
          Report(motor, "stop", retain: true, both),
        ]
        : [
          Report(motor, "stop", retain: true, .state(.resting)),
          Report(place, percent, retain: true, both),
        ]
    }
    firmware.repeatsItself = true
    return firmware
  }

  private static func endSwitch(_ topic: String, at end: States, _ sensed: Sensed) -> Report {
    let isOn = sensed.state == end
    return Report(
      topic, isOn ? "ON" : "OFF", retain: true, .state(isOn ? end : .known.subtracting(end)))
  }

  /// Gives such sensors a relay or a motor, with one command topic or one for each command.
  private static func built(
    _ name: String, _ keys: JSONValue, sensing: Sensing, _ random: inout SeededRandom,
    state: @escaping (Sensed) -> [Report]
  ) -> Firmware {
    let drive: Drive = random.pick([.pulse, .directional])
    var firmware = Firmware(
      keys, drive: drive, sensing: sensing, listensOn: "\(name)/set",
      for: ["OPEN": .open, "CLOSE": .close, "STOP": .stop], state: state)
    firmware.repeatsItself = false
    firmware.entry["directional"] = .bool(drive == .directional)
    firmware.entry["payload_stop"] = "STOP"
    if random.chance(0.6) {
      firmware.entry["command_topic"] = "\(name)/set"
    } else {
      firmware.hubPresses = []
      for (verb, order) in [("open", Order.open), ("close", .close), ("stop", .stop)] {
        let packet = ("\(name)/\(verb)", verb.uppercased())
        firmware.entry["\(verb)_command_topic"] = .string(packet.0)
        firmware.alsoTake(order, from: [packet])
        firmware.hubPresses.append(packet)
      }
    }
    if random.chance(0.5) {
      firmware.entry["availability_topic"] = "\(name)/link"
      firmware.announce(on: "\(name)/link", "online", "offline")
    }
    if random.chance(0.4) { firmware.addLightBeam(on: "\(name)/beam", retain: true) }
    return firmware
  }
}
