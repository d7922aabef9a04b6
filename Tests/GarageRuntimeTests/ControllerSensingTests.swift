import GarageCore
import JSON
import SimulatedWorld
import Testing

/// What a controller's `closed` rests on, and whose message is whose. A comment names the public
/// report that a case comes from.
@Suite struct ControllerSensingTests {
  private let home = Household()

  private func openGarage(_ keys: JSONValue = [:]) {
    var entry = keys
    (entry["name"], entry["preset"], entry["id"]) = ("left", "opengarage", "og")
    home.configure(["doors": [entry]])
  }

  @Test(arguments: [
    (#"{"door":0,"secv":0}"#, "assumed-closed"), (#"{"door":0}"#, "assumed-closed"),
    (#"{"door":0,"secv":2}"#, "closed"), ("", "assumed-closed"),
  ])
  func anOpenGarageMeasuresClosedOnlyThroughItsOpener(json: String, word: String) throws {
    openGarage()
    // Each heartbeat is the bare state, and the JSON a moment later.
    func beat() {
      home.broker.publish("og/OUT/STATE", "CLOSED", retain: false)
      guard !json.isEmpty else { return }
      home.world.after(0.1) { home.broker.publish("og/OUT/JSON", json, retain: false) }
    }
    home.world.after(2, beat)
    #expect(try home.status()?.word == word)
    try home.watch()
    beat()
    home.pass(1)
    #expect(try home.status()?.word == word)
  }

  @Test(
    arguments: [(nil, ["open", "closing", "closed"]), ("bottom", ["open", "closed"])]
      as [(String?, [String])])
  func anOpenGarageThatLeavesTheTopIsClosing(place: String?, states: [String]) throws {
    openGarage(["sensor_at": JSONValue(place)])
    let watcher = try home.watch()
    for door in [1, 0] { home.say("og/OUT/JSON", #"{"door":\#(door),"secv":0}"#, retain: false) }
    home.pass(35)
    #expect(watcher.states(of: "left") == states)
    #expect(try home.status()?.isAssumed == (place == nil))
  }

  @Test func aGaradgetsOpenComesByATimerSoItMayStillRise() throws {
    home.configure(["doors": [["name": "left", "preset": "garadget", "id": "g"]]])
    let presses = home.listen(to: "garadget/g/command")
    try home.watch()
    for word in ["closed", "opening"] { home.say("garadget/g/status", word) }
    home.pass(10)
    home.say("garadget/g/status", "open")
    #expect(try home.run(.close, "left") == .refused && presses() == [])
  }

  /// esphome-ratgdo#361
  @Test func aClosedThatLastsASecondConfirmsNothing() throws {
    home.configure(["doors": [home.door("left", "open", ["travel_time": 25])]])
    home.world.after(15) { home.broker.publish("left/state", "closed", retain: true) }
    home.world.after(16) { home.broker.publish("left/state", "open", retain: true) }
    #expect(try home.run(.close, "left") == .unconfirmed)
  }

  /// Tasmota#3971
  @Test(arguments: [
    (#"{"idx":92,"nvalue":1,"svalue":"","Battery":100,"RSSI":10}"#, false),
    (#"{"command":"switchlight","idx":"8","switchcmd":"Toggle"}"#, true), ("nonsense", true),
  ])
  func aHubsInboxHasOnlyOneIndexForTheDoor(message: String, isPress: Bool) throws {
    let press = #"{"command":"switchlight","idx":8,"switchcmd":"On"}"#
    home.broker.retained["hub/in"] = #"{"idx":12,"svalue":"21.5"}"#
    let keys: JSONValue = ["command_topic": "hub/in", "payload_toggle": .string(press)]
    home.configure(["doors": [home.door("left", "open", keys)]])
    try home.watch()
    home.say("hub/in", message, retain: false)
    #expect(try home.run(.close, "left", waits: false) == (isPress ? .refused : .done))
    #expect(!home.log.contains { $0.contains("retained") || $0.contains("Toggle") })
  }

  /// shelly-homekit#1205
  @Test(arguments: [
    (
      "tasmota", "t/POWER2", "stat/t/RESULT", #"{"Switch2":{"Action":"ON"}}"#, "cmnd/t/POWER2", "ON"
    ),
    ("shelly1", "s/relay/1", "s/input/1", "1", "s/relay/1/command", "on"),
    ("shelly2", "p/switch:1", "p/status/input:1", #"{"state":true}"#, "p/rpc", #"{"id":1,"on""#),
  ])
  func aBoardsSecondDoorHasItsOwnRelayAndInput(
    preset: String, id: String, topic: String, report: String, relay: String, press: String
  ) throws {
    let closed = ["tasmota": "ON", "shelly1": "1"][preset] ?? "true"
    let doors = [("a", String(id.prefix(1))), ("b", id)].map { name, id -> JSONValue in
      [
        "name": .string(name), "preset": .string(preset), "id": .string(id),
        "state_closed": .string(closed),
      ]
    }
    home.configure(["doors": .array(doors)])
    let (watcher, sent) = (try home.watch(), home.listen(to: relay))
    home.say(topic, report, retain: false)
    #expect(watcher.states(of: "a") == [] && watcher.states(of: "b") == ["closed"])
    #expect(try home.run(.trigger, "b") == .done)
    #expect(sent().count { $0.firstRange(of: press) != nil } == 1)
  }

  /// OpenMQTTGateway#390, espurna#2338
  @Test func aBurstIsOneEventHoweverLongAndThroughAnyGateway() throws {
    home.configure([
      "sensors": [
        ["name": "bell", "state_topic": "home/+/433", "json_path": "value", "event": true]
      ],
      "alerts": [["device": "bell"]], "notifiers": [Household.hook],
    ])
    try home.watch()
    for presses in 1...2 {
      for frame in 0..<20 {
        let report = #"{"value":8895854,"delay":\#(300 + frame)}"#
        home.broker.publish("home/gateway\(frame % 2)/433", report, retain: false)
        home.pass(0.1)
      }
      home.pass(0.6)
      #expect(home.told.count == presses)
    }
  }

  /// Tasmota#3356
  @Test func aRadioContactIsADoorAmongItsNeighbours() throws {
    let contact: JSONValue = [
      "name": "reed", "state_topic": "rf", "json_path": "RfReceived.Data",
      "payload_on": "8D0B0A", "payload_off": "8D0B0E",
    ]
    home.configure([
      "sensors": [contact], "doors": [["name": "left", "sensor": "reed", "state_open": "on"]],
    ])
    let watcher = try home.watch()
    for code in ["8D0B0E", "11AA22", "8D0B0A"] {
      home.say("rf", #"{"RfReceived":{"Data":"\#(code)"}}"#, retain: false)
    }
    #expect(watcher.states(of: "left") == ["closed", "open"] && watcher.warnings == [])
  }

  /// homebridge-mqttthing#19
  @Test func twoContactsWithSeveralTopicsEachAreADoor() throws {
    let sensors = ["low", "high"].map { name -> JSONValue in
      ["name": .string(name), "preset": "zigbee2mqtt", "id": .string(name)]
    }
    home.configure([
      "sensors": .array(sensors),
      "doors": [["name": "left", "sensor": "low", "top_sensor": "high"]],
    ])
    let watcher = try home.watch()
    for (name, isNear) in [("high", false), ("low", true), ("low", false), ("high", true)] {
      home.say("zigbee2mqtt/\(name)", #"{"contact":\#(isNear)}"#)
    }
    #expect(watcher.states(of: "left") == ["closed", "opening", "open"])
  }

  /// ha-shellies-discovery#59, Shelly_MQTT#39
  @Test(arguments: ["shellies/shellydw2-A4", "shellies/shellydw2-A4/sensor/state"])
  func aShellyContactKeepsItsStateWhileItSleeps(id: String) throws {
    home.broker.retained["shellies/shellydw2-A4/sensor/state"] = "close"
    home.broker.retained["shellies/shellydw2-A4/online"] = "false"
    home.configure(["sensors": [["name": "left", "preset": "shelly1", "id": .string(id)]]])
    #expect(try home.status()?.word == "closed")
  }

  @Test(
    arguments: [
      (#"{"state":"ajar"}"#, "it did report"), (#"{"door":"open"}"#, "lacks what json_path"),
      (nil, "check the topic"),
    ] as [(String?, String)])
  func onlyASilentDeviceIsToldToCheckItsTopic(payload: String?, advice: String) throws {
    home.configure(["doors": [home.door("left", payload, ["json_path": "state"])]])
    #expect(try home.status()?.absence?.firstRange(of: advice) != nil)
    let run = try home.begin(.door(DoorCommand(.close)), ["left"])
    home.pass(10)
    #expect(run.results.first?.message.firstRange(of: advice) != nil)
  }
}
