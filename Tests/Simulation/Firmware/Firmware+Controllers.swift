import JSON
import SimulatedWorld
import SimulationJudge

// Controllers that were made for garage doors.
extension Firmware {
  static func ratgdo(_ name: String, _ random: inout SeededRandom) -> Firmware {
    let base = "home/\(name)"
    var firmware = Firmware(
      ["preset": "ratgdo", "id": .string(base)], drive: .guarded, sensing: .words,
      listensOn: "\(base)/command/door",
      for: ["open": .open, "close": .close, "stop": .stop, "toggle": .toggle]
    ) { [Report("\(base)/status/door", "\($0.state)", retain: true, .state($0.state))] }
    firmware.announce(on: "\(base)/status/availability", "online", "offline")
    firmware.will = Report("\(base)/status/availability", "offline", .online(false))
    firmware.obstruction = {
      let word = $0.isObstructed ? "obstructed" : "clear"
      return [
        Report("\(base)/status/obstruction", word, retain: true, .obstructed($0.isObstructed))
      ]
    }
    firmware.deafTime = 10
    return firmware
  }

  /// It has no word for `stopped`: that is `open` at a position midway.
  static func esphome(_ name: String, _ random: inout SeededRandom) -> Firmware {
    let (cover, isDirectional) = ("\(name)/cover/door", random.chance(0.5))
    var firmware = Firmware(
      ["preset": "esphome", "id": "\(name)/door", "directional": .bool(isDirectional)],
      drive: isDirectional ? .directional : .guarded, sensing: .words,
      listensOn: "\(cover)/command",
      for: ["OPEN": .open, "CLOSE": .close, "STOP": .stop, "toggle": .toggle]
    ) {
      let isHalted = $0.state == .stopped
      let percent =
        isHalted ? min(99, max(1, Int($0.position * 100))) : Int($0.position * 100 + 0.5)
      let isMidway = percent > 0 && percent < 100
      let place = Meaning(.position, allows: .anything.subtracting(isMidway ? .open : .stopped))
      let said: States = isHalted || $0.state == .open ? [.open, .stopped] : $0.state
      return [
        Report("\(cover)/position/state", "\(percent)", retain: true, place),
        Report("\(cover)/state", isHalted ? "open" : "\($0.state)", retain: true, .state(said)),
      ]
    }
    firmware.announce(on: "\(name)/status", "online", "offline")
    return firmware
  }

  /// Without Security+ it looks down from the ceiling, unless its owner has wired a switch.
  static func openGarage(_ name: String, _ random: inout SeededRandom) -> Firmware {
    let sensing: Sensing = random.pick([.words, .words, .topSwitch, .bottomSwitch])
    let isSecurityPlus = sensing == .words
    func reading(_ sensed: Sensed) -> (word: States, meaning: Meaning) {
      sensing == .topSwitch && sensed.state != .open
        ? (.closed, .state(.known.subtracting(.open))) : (sensed.state, .state(sensed.state))
    }
    let report = { (sensed: Sensed) -> [Report] in
      let (word, meaning) = reading(sensed)
      let code = [States.closed, .open, .stopped, .closing, .opening].firstIndex(of: word)
      let isObstructed = isSecurityPlus && sensed.isObstructed
      let opener = isSecurityPlus ? #"2,"obstruct":\#(isObstructed ? 1 : 0)"# : "0"
      let json = #"{"dist":42,"door":\#(code ?? 5),"vehicle":2,"secv":\#(opener)}"#
      return [Report("\(name)/OUT/JSON", json, meaning, .obstructed(isObstructed))]
    }
    var firmware = Firmware(
      ["preset": "opengarage", "id": .string(name), "directional": .bool(isSecurityPlus)],
      drive: isSecurityPlus ? .directional : .guarded, sensing: sensing,
      listensOn: "\(name)/IN/STATE", for: ["open": .open, "close": .close, "click": .toggle],
      state: report)
    if sensing == .bottomSwitch { firmware.entry["sensor_at"] = "bottom" }
    firmware.repeatsItself = sensing != .topSwitch
    firmware.announce(on: "\(name)/OUT/STATUS", "online", "offline")
    firmware.alsoTake(.toggle, from: [(name, "Button")])
    firmware.relayControls = [
      ("buttons", ["command_topic": .string(name), "payload_press": "Button"])
    ]
    firmware.heartbeat = (
      15,
      {
        let (word, meaning) = reading($0)
        let bare = Report("\(name)/OUT/STATE", "\(word)".uppercased(), meaning)
        return (States.resting.contains(word) ? [bare] : []) + report($0)
      }
    )
    firmware.expiry = 45
    firmware.alarmTime = random.pick([0, 5])
    return firmware
  }

  static func garHAge(_ name: String, _ random: inout SeededRandom) -> Firmware {
    var firmware = Firmware(
      ["preset": "garhage", "id": "1"], drive: .pulse, sensing: .bottomSwitch,
      listensOn: "garage/door/1/action", for: ["OPEN": .open, "CLOSE": .close]
    ) { [Report("garage/door/1/status", "\($0.state)", retain: true, .state($0.state))] }
    firmware.announce(on: "GarHAge/availability", "online", "offline")
    firmware.answer(("garage/door/1/action", "STATE")) { [firmware] in
      firmware.birth($0) + firmware.state($0)
    }
    return firmware
  }

  /// Its laser sees only the bottom. This one's timer is so short that it says `open` at once.
  static func garadget(_ name: String, _ random: inout SeededRandom) -> Firmware {
    let base = "garadget/\(name)"
    var firmware = Firmware(
      ["preset": "garadget", "id": .string(name)], drive: .guarded, sensing: .bottomSwitch,
      listensOn: "\(base)/command", for: ["open": .open, "close": .close, "stop": .stop]
    ) {
      let json = #"{"status":"\#($0.state)","time":"0s","sensor":\#(Int($0.time) % 100)}"#
      return [Report("\(base)/status", json, retain: true, .state($0.state))]
    }
    firmware.announce(on: "\(base)/LWT", "Online", "Offline")
    firmware.answer(("\(base)/command", "get-status"), with: firmware.state)
    firmware.canBeAsked = false
    return firmware
  }

  static func adaBox(_ name: String, _ random: inout SeededRandom) -> Firmware {
    let button = "ada/feeds/left-open-close"
    var firmware = Firmware(
      ["preset": "adabox", "id": "left"], drive: .pulse, sensing: .bottomSwitch, listensOn: button,
      for: ["1": .toggle]
    ) { [Report("ada/feeds/left-reed", $0.isClosed ? "Closed" : "Open", .state($0.state))] }
    firmware.order = { topic, _ in topic == button ? .toggle : nil }
    firmware.heartbeat = (10, firmware.state)
    firmware.expiry = 30
    return firmware
  }

  static func adafruitFeed(_ name: String, _ random: inout SeededRandom) -> Firmware {
    let feed = "ada/feeds/\(name)"
    var firmware = Firmware(
      ["preset": "adafruit", "id": .string(name), "command_topic": "\(feed)-set"], drive: .pulse,
      sensing: .bottomSwitch, listensOn: "\(feed)-set", for: ["OPEN": .open, "CLOSE": .close]
    ) { [Report(feed, "\($0.state)", .state($0.state))] }
    firmware.storedStateTopic = "\(feed)/get"
    firmware.canBeAsked = true
    return firmware
  }
}
