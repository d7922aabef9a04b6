import GarageDevices
import JSON
import Testing

func survey(_ messages: [(String, String)], config: JSONValue = [:], takesDisabled: Bool = false)
  -> Survey
{
  var discovery = Discovery(takesDisabled: takesDisabled)
  for (topic, payload) in messages { discovery.hear(topic: topic, payload: Array(payload.utf8)) }
  return discovery.survey(beside: ConfiguredDevices(config: config)) { _ in nil }
}

/// An announcement on `homeassistant/PLACE/config`.
private func at(_ place: String, _ payload: JSONValue) -> (String, String) {
  ("homeassistant/\(place)/config", payload.compact)
}

private func keys(_ place: String, _ payload: JSONValue) throws -> JSONValue {
  try #require(survey([at(place, payload)]).findings.first).keys
}

private let garage: JSONValue = ["name": "Garage", "ids": "g1"]
private let ratgdo = at(
  "cover/Garage",
  [
    "~": "home/Garage", "name": "Door", "availability_topic": "~/status/availability",
    "device_class": "garage", "command_topic": "~/command/door", "payload_open": "open",
    "payload_close": "close", "payload_stop": "stop", "state_topic": "~/status/door",
    "device": ["name": "Garage", "identifiers": ["g1"]],
  ])

struct DiscoveryTests {
  @Test func aRatgdoBecomesADoorWithItsBeam() {
    let beam: JSONValue = [
      "name": "Obstruction", "dev_cla": "motion", "stat_t": "home/Garage/status/obstruction",
      "pl_on": "obstructed", "pl_off": "clear", "dev": garage,
    ]
    let found = survey([at("binary_sensor/Garage", beam), ratgdo]).findings
    #expect(found.map(\.name) == ["garage-door", "garage-obstruction"])
    #expect(
      found.first?.entry == [
        "name": "garage-door", "title": "Garage Door", "state_topic": "home/Garage/status/door",
        "command_topic": "home/Garage/command/door", "payload_open": "open",
        "payload_close": "close", "payload_stop": "stop",
        "availability": [["topic": "home/Garage/status/availability"]],
        "obstruction_topic": "home/Garage/status/obstruction", "payload_obstructed": "obstructed",
        "payload_clear": "clear",
      ])
  }

  @Test func anAnnouncementWeakensNoDoorRule() throws {
    let door = try keys(
      "cover/n/door",
      [
        "dev_cla": "gate", "stat_t": "s", "cmd_t": "c", "ret": true, "qos": 2, "directional": true,
        "settle_time": 0, "preset": "zwave-js", "request_topic": "c", "avty_mode": "any",
        "avty": [["t": "a"], ["t": "b"]], "pos_t": "p",
      ])
    #expect(
      door.members?.map(\.key) == [
        "state_topic", "position_topic", "command_topic", "payload_open", "payload_close",
        "availability",
      ])
  }

  @Test func aZWaveBarrierGetsNoStopAndNoPosition() throws {
    let door = try keys(
      "cover/Garage/barrier_state",
      [
        "position_topic": "z/currentState", "state_topic": "z/currentState",
        "command_topic": "z/targetState/set", "value_template": "{{ value_json.value }}",
        "device_class": "garage", "payload_open": 255, "payload_close": 0, "payload_stop": 253,
        "state_open": 255, "state_closed": 0,
      ])
    #expect(door["payload_stop"] == nil && door["position_topic"] == nil)
    #expect(door["state_stopped"] == "253" && door["payload_close"] == "0")
  }

  @Test func oneWordForBothWaysIsAPress() throws {
    let door = try keys(
      "cover/d",
      ["dev_cla": "garage", "stat_t": "s", "cmd_t": "c", "pl_open": 1, "pl_cls": 1, "pl_stop": 1])
    #expect(door == ["state_topic": "s", "command_topic": "c", "payload_toggle": "1"])
  }

  @Test func aZigbeeContactIsClosedWhenTrue() throws {
    let sensor = try #require(
      survey([
        at(
          "binary_sensor/0x15/contact",
          [
            "name": .null, "device": ["name": "Side door"], "device_class": "door",
            "payload_on": false, "payload_off": true, "state_topic": "zigbee2mqtt/Side door",
            "value_template": #"{{ value_json["contact"] }}"#,
          ])
      ]).findings.first)
    #expect(sensor.name == "side-door")
    #expect(sensor.keys["payload_on"] == "False" && sensor.keys["payload_off"] == "True")
    #expect(sensor.keys["map"] == ["False": "open", "True": "closed"])
  }

  @Test func theDeviceFormSharesItsRootAndDropsRemovedParts() {
    let found = survey([
      at(
        "device/g1",
        [
          "dev": garage, "avty_t": "g1/status", "stat_t": "g1/all",
          "cmps": [
            "door": ["p": "cover", "dev_cla": "garage", "stat_t": "g1/door"],
            "heat": ["p": "sensor", "val_tpl": "{{ value_json.t }}"], "old": ["p": "switch"],
          ],
        ])
    ])
    #expect(found.findings.map { $0.keys["state_topic"] } == ["g1/door", "g1/all"])
    #expect(found.findings.allSatisfy { $0.keys["availability"] == [["topic": "g1/status"]] })
    #expect(found.skipped.isEmpty)
  }

  @Test func theBaseTopicGoesOnlyAtAnEnd() throws {
    let found = try keys(
      "switch/s",
      [
        "~": "b/", "stat_t": "a/~", "cmd_t": "x/~/y",
        "avty": ["t": "~online", "pl_avail": true, "pl_not_avail": false],
      ])
    #expect(found["state_topic"] == "a/b/" && found["command_topic"] == "x/~/y")
    #expect(
      found["availability"] == [
        ["topic": "b/online", "payload_available": "True", "payload_not_available": "False"]
      ])
  }

  @Test(arguments: [("any", "any"), (nil, "latest"), ("all", nil)] as [(String?, String?)])
  func keepsTheAvailabilityMode(announced: String?, saved: String?) throws {
    var sensor: JSONValue = ["stat_t": "s", "avty": [["t": "a"], ["t": "b"]]]
    sensor["avty_mode"] = announced.map(JSONValue.string)
    #expect(try keys("sensor/s", sensor)["availability_mode"]?.string == saved)
  }

  @Test func aSensorThatNeverSaysOffKeepsItsDelay() throws {
    #expect(
      try keys("binary_sensor/m", ["stat_t": "s", "off_dly": 30, "exp_aft": "3600"]) == [
        "state_topic": "s", "expire_after": 3600, "payload_on": "ON", "payload_off": "OFF",
        "off_delay": 30,
      ])
  }

  @Test func eachCodeOnARadioTopicIsASensor() {
    let messages = [
      at("binary_sensor/a", ["stat_t": "rf", "pl_on": "A1B2C3", "dev_cla": "motion"]),
      at("binary_sensor/b", ["stat_t": "rf", "pl_on": "D4E5F6"]), at("sensor/c", ["stat_t": "rf"]),
    ]
    let first = survey(messages).findings
    #expect(first.map(\.name) == ["motion", "b", "c"])
    let again = survey(messages, config: ["sensors": .array(first.map(\.entry))]).findings
    #expect(again.map(\.isConfigured) == [true, true, true])
  }

  @Test func knowsWhatReleaseOneSaved() {
    let found = survey(
      [
        at("binary_sensor/a", ["stat_t": "rf", "pl_on": "A1B2C3"]),
        at("cover/g", ["dev_cla": "gate", "pos_t": "p", "pos_tpl": "{{ value_json.p }}"]),
      ],
      config: [
        "sensors": [["name": "hall", "state_topic": "rf", "map": ["A1B2C3": "on", "OFF": "off"]]],
        "doors": [["name": "gate", "state_topic": "p", "value_template": "{{ value_json.p }}"]],
      ])
    #expect(found.findings.filter(\.isConfigured).map(\.name) == ["gate", "hall"])
  }

  @Test func anEventIsReadByItsType() throws {
    #expect(
      try keys("event/a", ["stat_t": "s"]) == [
        "state_topic": "s", "event": true, "json_path": "event_type",
      ])
    let made = try keys("event/a", ["stat_t": "s", "val_tpl": #"{"event_type": "{{ value }}"}"#])
    #expect(made == ["state_topic": "s", "value_template": "{{ value }}", "event": true])
    let ring = homie5(["ring": ["datatype": "boolean", "retained": false]]).findings
    #expect(ring.map { $0.keys["event"] } == [true])
  }

  @Test func aCoverWithOnlyAPositionKeepsItsRange() throws {
    let cover: JSONValue = [
      "dev_cla": "gate", "pos_t": "p", "pos_open": 0, "pos_clsd": 255, "set_pos_t": "to",
    ]
    #expect(
      try keys("cover/g", cover) == [
        "position_topic": "p", "position_open": 0, "position_closed": 255,
        "set_position_topic": "to",
      ])
    let found = survey([at("cover/g", cover), at("number/n", ["cmd_t": "to"])])
    #expect(found.skipped.map(\.reason) == ["it sends to the command topic of the door gate"])
  }

  @Test(arguments: [
    ("{{ position }}", 100, true), ("{{ position }}", 255, false),
    ("{{ 100 - position }}", 100, false),
    (#"{"position":{{ position }}}"#, 100, false),
  ])
  func aPositionIsSetOnlyIfABareNumberDoesIt(template: String, top: Int, isSet: Bool) throws {
    let door = try keys(
      "cover/g",
      [
        "dev_cla": "gate", "stat_t": "s", "pos_t": "p", "pos_open": JSONValue(top),
        "set_pos_t": "to", "set_pos_tpl": .string(template),
      ])
    #expect(door["position_topic"] == "p" && (door["set_position_topic"] != nil) == isSet)
  }

  @Test func inheritedListsAreBounded() {
    let topics = JSONValue.array((0...32).map { ["t": "a/\($0)"] })
    let found = survey([
      at("device/d", ["avty": topics, "cmps": ["s": ["p": "sensor", "stat_t": "s"]]])
    ])
    #expect(found.skipped.map(\.reason) == ["it has more than 32 availability topics"])
  }

  @Test func eachPlatformBecomesItsKind() {
    let found = survey([
      at("light/a", ["schema": "json", "stat_t": "a", "cmd_t": "a/set"]),
      at("number/b", ["cmd_t": "b/set", "min": 5, "step": 0.5]), at("button/c", ["cmd_t": "c"]),
      at("scene/d", ["cmd_t": "d", "pl_on": "night"]),
      at("switch/e", ["cmd_t": "e", "cmd_tpl": #"{"on":"{{ value }}"}"#]),
    ]).findings
    #expect(found.map(\.list) == [.switches, .switches, .sliders, .buttons, .scenes])
    #expect(found.map { $0.keys["payload_on"] }.prefix(2) == [#"{"state":"ON"}"#, #"{"on":"ON"}"#])
    #expect(found[2].keys == ["command_topic": "b/set", "min": 5, "step": 0.5])
    #expect(found[3].keys["payload_press"] == "PRESS")
  }

  @Test func aLockIsOnlyRead() throws {
    let lock: JSONValue = [
      "stat_t": "s", "cmd_t": "c", "stat_locked": "LOCK", "stat_unlocked": "OPEN", "dev": garage,
    ]
    let found = try #require(survey([ratgdo, at("lock/l", lock)]).findings.last)
    #expect(found.list == .sensors && found.caution == nil && found.keys["command_topic"] == nil)
    let words = ["LOCK", "OPEN", "JAMMED", "LOCKED"].map { found.keys["map"]?[$0] }
    #expect(words == ["locked", "unlocked", "jammed", nil])
  }

  @Test(arguments: ["select", "text"])
  func aChoiceOrATextIsOnlyRead(platform: String) throws {
    #expect(try keys("\(platform)/s", ["stat_t": "s", "cmd_t": "c"]) == ["state_topic": "s"])
  }

  @Test func aTrackerIsHomeOrAway() throws {
    let tracker = try keys("device_tracker/car", ["stat_t": "s", "pl_home": 1, "pl_rst": "?"])
    #expect(tracker["map"] == ["?": "unknown", "1": "home", "not_home": "away"])
  }

  @Test func whatIsDisabledIsTakenOnlyOnRequest() {
    let messages = [
      at("sensor/a", ["name": "Signal", "stat_t": "a", "en": false]),
      at("sensor/b", ["name": "Signal", "stat_t": "b"]),
    ]
    let plain = survey(messages)
    #expect(plain.findings.map { $0.keys["state_topic"] } == ["b"])
    #expect(plain.skipped.map(\.reason) == ["it is disabled by default"])
    let all = survey(messages, takesDisabled: true).findings
    #expect(all.map(\.name) == ["signal", "signal-2"] && all[1].keys == ["state_topic": "a"])
    let again = survey(messages, config: ["sensors": [all[1].entry]])
    #expect(again.findings.map(\.isConfigured) == [false, true] && again.skipped.isEmpty)
  }

  @Test func aDisabledDoorStillHoldsBackItsRelay() {
    let found = survey([
      at("cover/d", ["dev_cla": "garage", "stat_t": "s", "en": "false", "dev": garage]),
      at("switch/relay", ["cmd_t": "r", "dev": garage]),
    ]).findings
    #expect(found.map(\.list) == [.switches] && found[0].caution != nil)
  }

  @Test func aChildDeviceIsPartOfItsController() {
    let door: JSONValue = ["p": "cover", "dev_cla": "garage", "stat_t": "s"]
    let child: JSONValue = ["ids": "r", "cmps": ["relay": ["p": "switch", "cmd_t": "r"]]]
    let found = survey([at("device/g", ["dev": garage, "cmps": ["door": door], "cdevs": [child]])])
    #expect(found.findings.map { $0.caution != nil } == [false, true])
  }

  @Test func aDoubtfulCoverIsHeldBackAndSoIsItsRelay() {
    let found = survey([
      at("cover/plain", ["stat_t": "s", "cmd_t": "c", "dev": garage]),
      at("switch/relay", ["cmd_t": "r", "dev": garage]),
      at("cover/hopeful", ["stat_t": "h", "dev_cla": "garage", "opt": "true"]),
    ]).findings
    #expect(found.map { $0.caution != nil } == [true, true, true])
  }

  @Test func whatMayBeTheDoorsOwnButtonIsHeldBack() {
    let opener: JSONValue = ["name": "Opener", "cns": [["mac", "aa"]]]
    let found = survey([
      ratgdo, at("button/toggle", ["cmd_t": "t", "dev": garage]),
      at("light/lamp", ["cmd_t": "l", "dev": garage]),
      at("switch/trigger", ["cmd_t": "z/set/trigger", "dev": opener]),
      at("binary_sensor/contact", ["stat_t": "z", "dev_cla": "garage_door", "dev": opener]),
      at("number/position", ["cmd_t": "n", "dev": garage]),
      at("number/delay", ["cmd_t": "d", "dev": garage]),
      at("switch/pump", ["cmd_t": "p", "dev": ["ids": "other"]]),
    ]).findings
    #expect(
      found.filter { $0.caution != nil }.map(\.name) == [
        "garage-lamp", "opener-trigger", "garage-delay", "garage-position", "garage-toggle",
      ])
    #expect(found.count == 8)
  }

  @Test func theCountdownOfAZigbeeOpenerIsHeldBack() {
    let opener: JSONValue = ["name": "Opener", "ids": "z1"]
    let found = survey([
      at("binary_sensor/contact", ["stat_t": "z/Opener", "dev_cla": "garage_door", "dev": opener]),
      at("number/countdown", ["cmd_t": "z/Opener/set/countdown", "dev": opener]),
    ]).findings
    #expect(found.filter { $0.caution != nil }.map(\.name) == ["opener-countdown"])
  }

  @Test(arguments: [
    ("sensor/a", "{", "it is not JSON"), ("sensor/a", "[]", "it is not an object"),
    ("sensor/a", "{}", "it has no state_topic"), ("sensor/a", #"{"stat_t":7}"#, "is not text"),
    ("sensor/a", #"{"stat_t":"s","val_tpl":"{{ now() }}"}"#, "value_template is not supported"),
    ("cover/a", #"{"dev_cla":"garage","cmd_t":"c"}"#, "it reports no state"),
    ("cover/a", #"{"dev_cla":"gate","pos_t":"p","pos_open":0}"#, "two different numbers"),
    ("event/a", #"{"stat_t":"s","val_tpl":"{{ value_json.e }}"}"#, "is not of the form"),
    ("cover/a", #"{"dev_cla":"blind","stat_t":"s"}"#, "is not a garage door"),
    ("switch/a", #"{"cmd_t":"home/Garage/command/door"}"#, "the door garage-door"),
    ("device/a", #"{"cmps":3}"#, "it has no components"), ("vacuum/a", "{}", "no kind of device"),
  ])
  func skipsABadAnnouncementWithItsReason(place: String, payload: String, reason: String) {
    let found = survey([ratgdo, ("homeassistant/\(place)/config", payload)])
    #expect(found.findings.map(\.name) == ["garage-door"])
    #expect(found.skipped.map { $0.reason.contains(reason) } == [true], "\(found.skipped)")
  }

  @Test(arguments: ["", #"{"migrate_discovery":true}"#])
  func aRemovalLeavesNothing(payload: String) {
    let found = survey([ratgdo, (ratgdo.0, payload)])
    #expect(found.findings.isEmpty && found.skipped.isEmpty)
  }

  @Test func namesAreReadableAndFree() {
    let titles: [JSONValue] = ["Temp", "temp", "Temp 2", "Küche: Tür\u{1B}[2J", "--", "Porch"]
    let found = survey(
      titles.enumerated().map { at("sensor/\($0)", ["name": $1, "stat_t": "t/\($0)"]) },
      config: ["agents": [["name": "PORCH"]]])
    #expect(
      found.findings.map(\.name) == [
        "temp", "temp-2", "temp-2-2", "küche-tür-2j", "sensor", "porch-2",
      ])
  }

  @Test func aSecondRunFindsNothingNew() {
    let messages = [
      ratgdo, at("button/a", ["cmd_t": "c", "pl_prs": "1"]), at("button/b", ["cmd_t": "c"]),
      at("sensor/c", ["stat_t": "s", "val_tpl": "{{value_json.c}}"]),
      at("sensor/d", ["stat_t": "s", "val_tpl": "{{value_json.d}}"]),
      at("number/e", ["cmd_t": "e"]),
    ]
    let first = survey(messages).findings
    let config = Dictionary(grouping: first, by: \.list)
      .map { JSONMember($0.rawValue, .array($1.map(\.entry))) }
    let second = survey(messages, config: .object(config)).findings
    #expect(first.count == 6 && second.map(\.name) == first.map(\.name))
    #expect(!first.contains { $0.isConfigured } && second.allSatisfy { $0.isConfigured })
  }

  @Test func knowsADeviceThatWasAddedByItsPreset() {
    let contact: JSONValue = ["stat_t": "zigbee2mqtt/s", "val_tpl": "{{ value_json['contact'] }}"]
    let found = survey(
      [ratgdo, at("binary_sensor/s", contact)],
      config: [
        "doors": [["name": "main", "preset": "ratgdo", "id": "home/Garage"]],
        "sensors": [["name": "side", "preset": "zigbee2mqtt", "id": "s"]],
      ])
    #expect(found.findings.filter(\.isConfigured).map(\.name) == ["main", "side"])
  }

  @Test func readsHomie() {
    let attributes = [
      "$homie": "4.0.0", "$name": "Garage", "$nodes": "n", "n/$properties": "door,relay,t,fan,bad",
      "n/door/$datatype": "enum", "n/door/$format": "OPEN,CLOSED", "n/door/$settable": "true",
      "n/relay/$datatype": "boolean", "n/relay/$settable": "true", "n/t/$datatype": "float",
      "n/t/$unit": "°C", "n/fan/$datatype": "integer", "n/fan/$settable": "true",
      "n/fan/$format": "0:3",
    ]
    let found = survey(attributes.map { ("devices/g/\($0)", $1) })
    #expect(found.findings.map(\.list) == [.doors, .sensors, .switches, .sliders])
    #expect(found.findings.map { $0.caution != nil } == [false, false, true, true])
    #expect(found.findings[0].keys["command_topic"] == "devices/g/n/door/set")
    #expect(found.findings[0].keys["payload_close"] == "CLOSED")
    #expect(found.skipped == [Skipped(topic: "devices/g/n/bad", reason: "it has no datatype")])
  }

  private func homie5(_ properties: JSONValue, adding root: JSONValue = [:]) -> Survey {
    let description: JSONValue = ["homie": "5.0", "nodes": ["n": ["properties": properties]]]
    let members = (description.members ?? []) + (root.members ?? [])
    return survey([("homie/5/box/$description", JSONValue.object(members).compact)])
  }

  @Test func readsHomie5() {
    let found = homie5(
      [
        "door": ["datatype": "enum", "format": "open,closed", "settable": true],
        "beam": ["datatype": "boolean", "format": "clear,blocked", "name": "Light beam"],
        "delay": ["datatype": "integer", "format": ":10:2", "settable": true, "unit": "s"],
        "fan": ["datatype": "float", "format": "2:6:0.5", "settable": true],
        "press": ["datatype": "boolean", "settable": true, "retained": false], "bad": 3,
      ], adding: ["name": "Garage"])
    let (findings, names) = (found.findings, ["door", "light-beam", "delay", "fan", "press"])
    #expect(findings.map(\.name) == names.map { "garage-\($0)" })
    #expect(findings.map(\.list) == [.doors, .sensors, .sensors, .sliders, .buttons])
    #expect(findings.map { $0.caution != nil } == [false, false, false, true, true])
    #expect(findings[0].keys["command_topic"] == "homie/5/box/n/door/set")
    #expect(findings[1].keys["map"] == ["false": "clear", "true": "blocked"])
    #expect(findings[2].keys["unit_of_measurement"] == "s" && findings[3].keys["step"] == 0.5)
    #expect(found.skipped.map(\.topic) == ["homie/5/box/n/bad"])
  }

  @Test func aHomieSwitchThatOpensSomethingIsHeldBack() {
    let found = homie5(["a": ["datatype": "boolean", "format": "close,open", "settable": true]])
    #expect(found.findings.map { $0.caution != nil } == [true])
  }

  @Test func aHomieChildDiesWithItsBridge() {
    let found = homie5(["t": ["datatype": "float"]], adding: ["root": "hub"]).findings
    let topics = found.first?.keys["availability"]?.array?.map { $0["topic"] }
    #expect(topics == ["homie/5/box/$state", "homie/5/hub/$state"])
  }

  @Test(arguments: [("{", "is not JSON"), (#"{"homie":"6.0"}"#, "6.0"), ("[]", "not supported")])
  func skipsABadHomieDescription(description: String, reason: String) {
    let found = survey([("homie/5/box/$description", description)])
    #expect(found.skipped.map { $0.reason.contains(reason) } == [true])
  }
}
