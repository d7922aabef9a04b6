import JSON
import SimulatedWorld
import SimulationJudge

/// The doors of one home, and the config that its owner wrote, drawn at random.
struct Household {
  struct Door {
    let firmware: Firmware
    /// The first has all the keys. A second one leaves the safeguards to it.
    var names: [String]
    var facts: DoorRecord
    /// How long it really takes.
    let travelTime: Time
    var buzzer: String?
    var bounceRate: Double = 0

    /// The longest travel that its `travel_time` covers.
    var longestHealthyTravel: Time { facts.travelTime - firmware.alarmTime - 1 }
  }

  typealias Step = (verb: Command.Verb, name: String)

  private(set) var doors: [Door] = []
  private(set) var config: JSONValue = ["broker": ["url": "mqtt://broker"]]
  private(set) var scene: [Step] = []
  /// The switches, sliders and buttons, with their lists.
  private(set) var controls: [(list: String, name: String)] = []
  let isOnAdafruit: Bool
  private let isHealthy: Bool

  var needsLease: Bool { config["broker"]?["lease"] == "required" }

  /// In a healthy one, no door is slower than its `travel_time`, and no hook moves one.
  init(isHealthy: Bool = false, _ random: inout SeededRandom) {
    self.isHealthy = isHealthy
    isOnAdafruit = random.chance(0.05)
    var makers = isOnAdafruit ? Firmware.adafruitMakers : Firmware.makers
    makers.shuffle(using: &random)
    if isOnAdafruit {
      config["broker"] = ["url": "mqtt://broker", "service": "adafruit"]
      config["account"] = ["username": "ada"]
    } else if random.chance(0.12) {
      makers = [Firmware.onOneBoard, Firmware.onOneBoard]
    } else {
      makers = makers.map {
        random.pick([$0, $0, Firmware.homemade, random.pick(Firmware.sensingMakers)])
      }
    }
    if !isOnAdafruit, let lease = random.pick([nil, nil, "on", "on", "off", "off", "required"]) {
      config["broker"] = ["url": "mqtt://broker", "lease": .string(lease)]
    }
    let count = makers.count == 2 ? 2 : random.pick([1, 1, 1, 2, 2, 3])
    for (name, maker) in zip(["left", "right", "shed"], makers.prefix(count)) {
      addDoor(name, maker(name, &random), &random)
    }
    if !isOnAdafruit, random.chance(0.3) { config["publish"] = Episode.publishing(doors, &random) }
    if random.chance(0.4) { addScene(&random) }
    if random.chance(0.6) { addAlerts(&random) }
  }

  func door(named name: String) -> Int? { doors.firstIndex { $0.names.contains(name) } }

  /// The config with a new title on some doors, and perhaps one more sensor.
  func edited(_ random: inout SeededRandom) -> JSONValue {
    var edited = self
    edited.config["doors"] = .array(
      (config["doors"]?.array ?? []).map {
        var entry = $0
        if random.chance(0.5) { entry["title"] = "Door \(random.next() % 100)" }
        return entry
      })
    if random.chance(0.5) {
      edited.add(["name": "frost", "state_topic": "ada/feeds/frost"], to: "sensors")
    }
    return edited.config
  }

  private mutating func add(_ entry: JSONValue, to list: String) {
    config[list] = .array((config[list]?.array ?? []) + [entry])
  }

  private mutating func addDoor(_ name: String, _ firmware: Firmware, _ random: inout SeededRandom)
  {
    var entry = firmware.entry
    entry["name"] = .string(name)
    let travel = random.time(11, 17)
    var facts = DoorRecord(name: name, travelTime: entry["preset"] == "opengarage" ? 30 : 25)
    if random.chance(0.35) {
      // Its owner has timed it, and some doors have grown slower since.
      let spare = !isHealthy && random.chance(0.3) ? random.time(-4, -1) : random.time(1, 4)
      facts.travelTime = (travel + firmware.alarmTime + spare).rounded(.up)
      entry["travel_time"] = JSONValue(facts.travelTime)
    }
    facts.settleTime = 2
    if random.chance(0.2) {
      facts.settleTime = random.pick([0.5, 1])
      entry["settle_time"] = JSONValue(facts.settleTime)
    }
    if firmware.sensing == .topSwitch, random.chance(0.5) {
      (facts.assumesClosed, entry["assume_closed"]) = (true, true)
    }
    facts.namesMovement =
      entry["state_opening"] != nil
      || (firmware.sensing == .words
        && ["opengarage", "zwave-js"].contains(entry["preset"]?.string))
    facts.isDirectional =
      firmware.entry["directional"] == true || firmware.entry["preset"] == "zwave-js"
    (facts.sensing, facts.canBeAsked) = (firmware.sensing, firmware.canBeAsked)
    (facts.expiry, facts.isReplyStored) = (firmware.expiry, firmware.storedStateTopic != nil)
    var door = Door(firmware: firmware, names: [name], facts: facts, travelTime: travel)
    if ![.words, .position].contains(firmware.sensing), random.chance(0.3) {
      door.bounceRate = 0.3
    }
    var alias = entry
    if random.chance(0.15) {
      door.buzzer = isOnAdafruit ? "ada/feeds/\(name)-buzzer" : "buzzer/\(name)"
      door.facts.warningDelay = 5
      entry["close_warning"] = ["topic": JSONValue(door.buzzer), "payload_off": "OFF"]
    }
    add(entry, to: "doors")
    if random.chance(0.2) {
      door.names.append("\(name)-too")
      alias["name"] = "\(name)-too"
      if alias["preset"] == nil || alias["preset"] == "ratgdo" {
        for key in ["obstruction_topic", "availability_topic"] {
          alias[key] = alias["preset"] == nil ? nil : .null
        }
      }
      add(alias, to: "doors")
    }
    for (list, keys) in firmware.relayControls where random.chance(0.5) {
      var control = keys
      control["name"] = "\(name)-relay"
      add(control, to: list)
      controls.append((list, "\(name)-relay"))
    }
    doors.append(door)
  }

  private mutating func addScene(_ random: inout SeededRandom) {
    for _ in 0..<random.pick([1, 2, 3]) {
      scene.append((random.pick([.open, .close, .close]), random.pick(random.pick(doors).names)))
    }
    add(
      ["name": "night", "steps": .array(scene.map { "\($0.verb.rawValue) \($0.name)" })],
      to: "scenes")
  }

  /// The hook `tell` only takes note. The hook `shut` runs `garagectl close`. The sensor `mode` says
  /// `away` or nothing, and neither may silence an alert.
  private mutating func addAlerts(_ random: inout SeededRandom) {
    add(["name": "tell", "type": "command", "command": "tell"], to: "notifiers")
    let limit = JSONValue(random.pick([1, 2, 4, 30]))
    add(["name": "shut", "type": "command", "command": "shut", "timeout": limit], to: "notifiers")
    let hasMode = !isOnAdafruit && random.chance(0.3)
    if hasMode { add(["name": "mode", "state_topic": "mode"], to: "sensors") }
    for index in doors.indices where random.chance(0.8) {
      let delay: Time = random.pick([0, 2, 10, 30])
      doors[index].facts.alertDelay = delay
      var alert: JSONValue = [
        "device": .string(doors[index].names[0]), "state": "open", "for": JSONValue(delay),
        "notify": ["tell"],
      ]
      if !isHealthy, random.chance(0.3) {
        alert["notify"] = ["tell", "shut"]
        alert["repeat"] = JSONValue(random.pick([10, 20]))
      }
      if hasMode, random.chance(0.5) { alert["if"] = ["mode away"] }
      add(alert, to: "alerts")
    }
  }
}
