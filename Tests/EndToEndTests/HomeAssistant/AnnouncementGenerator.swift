import JSON

/// A made-up device: its announcement, and what it has reported.
struct Announcement {
  let name: String
  var platform = ""
  var keys: JSONValue = [:]
  var messages: [(topic: String, payload: String)] = []
  /// Our words for Home Assistant's states, where docs/devices.md says that they differ.
  var words: [String: String] = [:]
}

/// Makes up devices of each kind that has a state, in each form that an announcement can take.
struct AnnouncementGenerator: Dice {
  private static let abbreviations = [
    "state_topic": "stat_t", "command_topic": "cmd_t", "value_template": "val_tpl",
    "device_class": "dev_cla", "payload_on": "pl_on", "payload_off": "pl_off",
    "state_on": "stat_on", "state_off": "stat_off", "state_open": "stat_open",
    "state_closed": "stat_clsd", "state_opening": "stat_opening", "state_closing": "stat_closing",
    "state_locked": "stat_locked", "state_unlocked": "stat_unlocked", "state_jammed": "stat_jam",
    "payload_home": "pl_home", "payload_not_home": "pl_not_home", "position_topic": "pos_t",
    "position_template": "pos_tpl", "position_open": "pos_open", "position_closed": "pos_clsd",
    "availability": "avty", "availability_topic": "avty_t", "availability_mode": "avty_mode",
    "payload_available": "pl_avail", "enabled_by_default": "en",
    "state_value_template": "stat_val_tpl",
  ]

  var seed: UInt64
  private var device = Announcement(name: "")

  init(seed: UInt64) { self.seed = seed }

  mutating func announcement(named name: String) -> Announcement {
    device = Announcement(name: name)
    device.platform = pick([
      "cover", "cover", "cover", "sensor", "binary_sensor", "binary_sensor", "switch", "light",
      "number", "lock", "select", "text", "device_tracker",
    ])
    describe()
    if !["sensor", "binary_sensor", "device_tracker"].contains(device.platform) {
      device.keys["command_topic"] = topic("set")
    }
    addAvailability()
    if below(15) == 0 { device.keys["enabled_by_default"] = false }
    announce()
    return device
  }

  private mutating func describe() {
    switch device.platform {
    case "cover": describeCover()
    case "sensor":
      report(pick([21.5, -3, "idle", true]))
      // As a Bluetooth gateway announces it.
      if below(2) == 0 { device.keys["state_topic"] = "+/\(device.name)/state" }
    case "binary_sensor":
      let (kind, on, off) = pick([
        ("door", "open", "closed"), ("motion", "detected", "clear"), ("power", "on", "off"),
      ])
      (device.keys["device_class"], device.words) = (.string(kind), ["on": on, "off": off])
      report(oneOf: ["payload_on": "ON", "payload_off": "OFF"])
    case "switch":
      let side = pick(["payload", "state"])
      report(oneOf: ["\(side)_on": "ON", "\(side)_off": "OFF"])
    case "light" where below(2) == 0:
      (device.keys["schema"], device.keys["state_topic"]) = ("json", topic("state"))
      publish(#"{"state":"\#(pick(["ON", "OFF"]))"}"#, on: "state")
    case "light": report(pick(["ON", "OFF"]), through: "state_value_template")
    case "number": report(pick([1, 40, 100]))
    case "lock":
      report(oneOf: [
        "state_locked": "LOCKED", "state_unlocked": "UNLOCKED", "state_jammed": "JAMMED",
      ])
    case "select":
      device.keys["options"] = ["eco", "Full power"]
      report(pick(["eco", "Full power"]))
    case "text": report(pick(["hello", "Tür zu"]))
    default:
      device.words = ["not_home": "away"]
      report(oneOf: ["payload_home": "home", "payload_not_home": "not_home"])
    }
  }

  private mutating func describeCover() {
    device.keys["device_class"] = pick(["garage", "gate"])
    guard below(3) == 0 else {
      return report(oneOf: [
        "state_open": "open", "state_closed": "closed", "state_opening": "opening",
        "state_closing": "closing",
      ])
    }
    let (bottom, top) = pick([(0, 100), (100, 0), (0, 255)])
    if (bottom, top) != (0, 100) {
      device.keys["position_closed"] = JSONValue(bottom)
      device.keys["position_open"] = JSONValue(top)
    }
    let position = pick([bottom, top, 40])
    if position == 40 { device.words = ["open": "stopped"] }
    report(JSONValue(position), on: "position_topic", through: "position_template")
  }

  /// Reports one of these words, after announcing others in their place or not.
  private mutating func report(oneOf defaults: KeyValuePairs<String, String>) {
    var values = defaults.map { JSONValue.string($0.value) }
    if below(3) > 0 {
      let sets: [[JSONValue]] = [
        ["A", "b", "c c", "D"], [255, 0, 7, 8], [false, true, "x", "y"],
      ]
      values = Array(pick(sets).prefix(defaults.count))
      for (entry, value) in zip(defaults, values) { device.keys[entry.key] = value }
    }
    report(pick(values))
  }

  private mutating func report(
    _ value: JSONValue, on key: String = "state_topic", through reader: String = "value_template"
  ) {
    let forms: [(template: String?, payload: String)] = [
      (nil, value.bool.map { $0 ? "True" : "False" } ?? value.scalarText ?? ""),
      ("{{ value_json.v }}", #"{"v":\#(value.compact),"rssi":-60}"#),
      ("{{value_json['a:0'].v[-1]}}", #"{"a:0":{"v":[0,\#(value.compact)]}}"#),
      ("{% if value_json.ok %} {{ value_json.v }} {% endif %}", #"{"ok":1,"v":\#(value.compact)}"#),
      ("{{ value_json.get('v') | default('') }}", #"{"v":\#(value.compact)}"#),
    ]
    let form = pick(forms)
    device.keys[key] = topic("state")
    device.keys[reader] = form.template.map(JSONValue.string)
    if below(12) > 0 { publish(form.payload, on: "state") }
  }

  private mutating func addAvailability() {
    let word = pick(["online", "online", "online", "offline"])
    switch below(5) {
    case 0:
      device.keys["availability_topic"] = topic("lwt")
      device.keys["payload_available"] = "up"
      publish(word == "online" ? "up" : word, on: "lwt")
    case 1:
      device.keys["availability"] = [
        ["topic": topic("lwt")], ["t": topic("bridge"), "val_tpl": "{{ value_json.state }}"],
      ]
      // A door is offline as soon as one topic says so.
      device.keys["availability_mode"] = device.platform == "cover" ? "all" : pick(["all", "any"])
      publish(word, on: "lwt")
      publish(#"{"state":"\#(pick(["online", "online", "offline"]))"}"#, on: "bridge")
    default: break
    }
  }

  private mutating func topic(_ last: String) -> JSONValue {
    guard below(2) == 0 else { return "things/\(device.name)/\(last)" }
    device.keys["~"] = "things/\(device.name)"
    return "~/\(last)"
  }

  private mutating func publish(_ payload: String, on last: String) {
    device.messages.append(("things/\(device.name)/\(last)", payload))
  }

  private mutating func announce() {
    let name = JSONValue.string(device.name)
    var entity: JSONValue = ["unique_id": name]
    for member in device.keys.members ?? [] {
      let short = below(2) == 0 ? Self.abbreviations[member.key] : nil
      entity[short ?? member.key] = member.value
    }
    var place = pick([device.platform, "\(device.platform)/node", "device"])
    entity["name"] = place == "device" ? .null : name
    if place == "device" {
      entity["p"] = .string(device.platform)
      entity = ["dev": ["ids": name, "name": name], "o": ["name": "test"], "cmps": ["a": entity]]
    }
    place += "/\(device.name)"
    device.messages.append(("homeassistant/\(place)/config", entity.compact))
  }
}
