import GarageSimulator
import JSON
import Testing

/// Each preset against the simulator of its controller, which shares nothing with it.
@Suite(.endToEnd) struct PresetTests {
  /// Starts the simulator, and makes its door the home's `main`.
  private func simulate(
    _ preset: String, travel: String = "0.5", _ flags: [String] = [], in home: Home
  ) throws -> Child {
    let simulator = try home.start(
      ["simulate", try home.broker.url, "--preset", preset, "--travel-time", travel]
        + ["--timeout", "60"] + flags)
    try simulator.expect(text: "Simulating")
    let door = try #require(try waitFor("its config") { try? simulator.json }["doors"]?[0])
    try home.configure(["doors": [door.merging(["settle_time": 0.1])]])
    return simulator
  }

  private func configure(_ home: Home, _ list: String, _ entry: JSONValue) throws {
    try home.configure([list: [entry.merging(["name": "main"])]])
  }

  private func state(_ home: Home, exits code: Int32 = 0) throws -> String {
    String(try home.run("status", "main", "--timeout", "60", exits: code).output.dropLast())
  }

  static let setUps: [(String, [String])] =
    SimulatedController.all.flatMap { make in
      ([[]] + make.modes.map { ["--mode", $0.rawValue] }).map { (make.name, $0) }
    }
    // Without its JSON, OpenGarage takes 15 s for each report, and from the ceiling it confirms no
    // close, so those have tests of their own.
    .filter { $0.0 != "opengarage" || $0.1.isEmpty }
    + [("zwave-js", ["--id", "zwave/G/barrier_operator"])]

  @Test(arguments: setUps)
  func opensAndClosesItsController(preset: String, flags: [String]) throws {
    let home = try Home()
    _ = try simulate(preset, flags, in: home)
    try home.run("broker", "--lease", "off")
    try home.run("open", "--timeout", "60")
    // With one reed switch the door counts as moving for its travel time; its ledger goes with it.
    letPass(1)
    try Child.run(["rm", "-r", home.stateFolder])
    let closed = try home.run("close", "--timeout", "60")
    #expect(closed.output.contains("closed") && closed.errors.isEmpty, "\(closed)")
  }

  @Test func everyDoorPresetHasASimulator() throws {
    let listed = try #require(try Home().run("presets", "--json").json["presets"]?.array)
    let doors = listed.filter { $0["kind"] == "door" }.compactMap { $0["name"]?.string }
    // Adafruit IO's are tested against a simulator of the service, not on a Mosquitto.
    let onMosquitto = Set(doors).subtracting(["adabox", "adafruit"])
    #expect(onMosquitto == Set(SimulatedController.all.map(\.name)))
  }

  @Test func ratgdoIsNeverQueriedAndItsBeamCounts() throws {
    let home = try Home()
    try configure(home, "doors", ["preset": "ratgdo", "id": "g"])
    let board = try home.broker.client()
    try board.subscribe("g/command/#")
    try home.retain("g/status/door", "open")
    try home.retain("g/status/obstruction", "obstructed")
    #expect(try state(home) == "open")
    try home.run("close", exits: 5)
    try board.settle()
    #expect(board.received.isEmpty)
  }

  @Test(arguments: [[], ["--mode", "json"]])
  func anESPHomeDoorThatHaltsMidwayIsStopped(flags: [String]) throws {
    let home = try Home()
    _ = try simulate("esphome", travel: "600", flags, in: home)
    let watcher = try home.watch()
    try home.run("open", "--no-wait")
    try watcher.expect("main", "opening")
    try home.run("stop")
    try watcher.expect("main", "stopped")
    #expect(try watcher.states(of: "main") == ["closed", "opening", "stopped"])
    #expect(try state(home) == "stopped")
  }

  @Test func anESPHomeDoorThatSetsOffIsNotStopped() throws {
    let home = try Home()
    try configure(home, "doors", ["preset": "esphome", "id": "g/d"])
    try home.retain("g/cover/d/state", "open")
    let watcher = try home.watch()
    try watcher.expect("main", "open")
    try home.publish("g/cover/d/position/state", "98")
    try home.publish("g/cover/d/state", "closing")
    try watcher.expect("main", "closing")
    #expect(try watcher.states(of: "main") == ["open", "closing"])
  }

  @Test func openGarageIsReadFromItsJSON() throws {
    let home = try Home()
    try configure(
      home, "doors", ["preset": "opengarage", "id": "My OpenGarage", "expire_after": 0])
    try home.retain("My OpenGarage/OUT/JSON", #"{"door":1,"obstruct":1}"#)
    #expect(try home.run("close", exits: 5).errors.contains("obstructed"))
    try home.retain("My OpenGarage/OUT/JSON", #"{"door":5,"obstruct":0}"#)
    #expect(try !home.run("status", "main", exits: 3).errors.contains("warning"))
  }

  @Test func openGarageIsReadWithoutItsJSON() throws {
    let home = try Home()
    try home.configure([
      "doors": [["name": "main", "preset": "opengarage", "id": "og"]],
      "sensors": [["name": "car", "preset": "opengarage", "id": "og"]],
    ])
    let watcher = try home.watch()
    try home.publish("og/OUT/STATE", "CLOSED")
    try watcher.expect("main", "closed")
    try home.publish("og/OUT/JSON", #"{"door":1,"vehicle":1}"#)
    try home.publish("og/OUT/JSON", #"{"door":1,"vehicle":3}"#)
    try home.publish("og/OUT/STATE", "STOPPED")
    try watcher.expect("main", "stopped")
    #expect(try watcher.states(of: "main").suffix(3) == ["closed", "open", "stopped"])
    #expect(try watcher.states(of: "car").suffix(2) == ["present", "unknown"])
  }

  @Test func aZWaveValueThatIsLeftOutIsUnknown() throws {
    let home = try Home()
    try configure(home, "doors", ["preset": "zwave-js", "id": "z/g"])
    let watcher = try home.watch()
    for report in [#"{"value":0}"#, #"{"time":1}"#, "0", "null", "255"] {
      try home.publish("z/g/102/0/currentState", report)
    }
    try watcher.expect("main", "open")
    #expect(
      try watcher.states(of: "main").suffix(5) == [
        "closed", "unknown", "closed", "unknown", "open",
      ])
  }

  /// The device answers each message in `dialogue`, on its topic, with a report.
  @Test(arguments: [
    (
      "tasmota", "t",
      [
        ["cmnd/t/STATE", "", "stat/t/RESULT", #"{"Time":"x","POWER":"OFF"}"#],
        ["cmnd/t/POWER", "ON", "stat/t/POWER", "ON"],
      ]
    ),
    (
      "tasmota", "t/POWER2",
      [
        ["cmnd/t/STATE", "", "stat/t/RESULT", #"{"POWER1":"ON","POWER2":"OFF"}"#],
        ["cmnd/t/POWER2", "ON", "stat/t/RESULT", #"{"POWER2":"ON"}"#],
      ]
    ),
    (
      "shelly1", "shellies/s/relay/1",
      [
        ["shellies/s/command", "update", "shellies/s/relay/1", "overpower"],
        ["shellies/s/relay/1/command", "on", "shellies/s/relay/1", "on"],
      ]
    ),
    (
      "shelly2", "p/switch:1",
      [
        [
          "p/rpc", #"Switch.GetStatus","params":{"id":1}}"#, "garagectl/p/switch:1/rpc",
          #"{"result":{"id":1,"output":false}}"#,
        ],
        [
          "p/rpc", #"Switch.Set","params":{"id":1,"on":true}}"#, "p/events/rpc",
          #"{"params":{"switch:1":{"output":true}}}"#,
        ],
      ]
    ),
    (
      "zigbee2mqtt", "z",
      [
        ["zigbee2mqtt/z/get", #"{"state":""}"#, "zigbee2mqtt/z", #"{"state":"OFF"}"#],
        ["zigbee2mqtt/z/set", #"{"state":"ON"}"#, "zigbee2mqtt/z/state", "ON"],
      ]
    ),
  ])
  func servesSwitches(preset: String, id: String, dialogue: [[String]]) throws {
    let home = try Home()
    try configure(home, "switches", ["preset": .string(preset), "id": .string(id)])
    let device = try home.broker.client()
    device.onMessage { message in
      for line in dialogue where message.topic == line[0] && message.text.hasSuffix(line[1]) {
        device.send(line[2], line[3])
      }
    }
    for topic in Set(dialogue.map { $0[0] }) { try device.subscribe(topic) }
    #expect(try state(home) == "off")
    try home.run("set", "main", "on", "--timeout", "60")
  }

  @Test func garHAgeGetsOnlyItsQuestionWhenTheDoorIsThere() throws {
    let home = try Home()
    _ = try simulate("garhage", in: home)
    let board = try home.broker.client()
    try board.subscribe("garage/door/9/action")
    try home.run("close")
    try board.settle()
    #expect(board.received.map(\.text) == ["STATE"])
    try configure(home, "doors", ["preset": "garhage", "id": 9, "request_payload": "OPEN"])
    try home.run("status", exits: 2)
  }

  @Test func tasmotaHasThreeSourcesAndItsRelayIsNone() throws {
    let home = try Home()
    try configure(home, "doors", ["preset": "tasmota", "id": "t", "state_closed": "OFF"])
    let watcher = try home.watch()
    try home.publish("tele/t/SENSOR", #"{"Time":"x","Switch1":"OFF"}"#)
    try home.publish("stat/t/RESULT", #"{"POWER":"ON"}"#)
    try home.publish("stat/t/RESULT", #"{"Switch1":{"Action":"ON"}}"#)
    try home.publish("stat/t/STATUS10", #"{"StatusSNS":{"Switch1":"OFF"}}"#)
    try home.publish("tele/t/LWT", "Offline")
    try watcher.expect("main", "offline")
    #expect(
      try watcher.states(of: "main").drop { $0 == "unknown" } == [
        "closed", "open", "closed", "offline",
      ])
  }

  @Test(arguments: ["tasmota", "shelly1", "shelly2"])
  func aDoorOfUnknownWiringIsNotMoved(preset: String) throws {
    let home = try Home()
    let id = try #require(try simulate(preset, in: home).json["doors"]?[0]?["id"])
    try configure(home, "doors", ["preset": .string(preset), "id": id])
    #expect(try home.run("open", "--timeout", "60", exits: 3).errors.contains("state_closed"))
  }

  @Test(arguments: [
    ("tasmota", "yes", "closed"), ("shelly1", "no", "open"), ("shelly2", "yes", "closed"),
  ])
  func addAsksHowTheDoorIsWired(preset: String, answer: String, meaning: String) throws {
    let home = try Home()
    let id = try #require(try simulate(preset, in: home).json["doors"]?[0]?["id"]?.string)
    try home.configure([:])
    let words = ["add", "door", "main", "--preset", preset, "--id", id]
    #expect(try home.run(words, exits: 2).errors.contains("--state-closed and --state-open"))
    let add = try home.start(words, terminal: Child.Terminal())
    try add.expect(text: "fully closed now?")
    add.type("\n\(answer)\n")
    try add.expect(exit: 0)
    #expect(try state(home) == meaning)
  }

  @Test func addTakesNoSilenceForAnAnswer() throws {
    let home = try Home()
    try home.configure([:])
    let add = try home.start(
      "add", "door", "main", "--preset", "tasmota", "--id", "t", terminal: Child.Terminal())
    try add.expect(text: "fully closed now?")
    add.type("\u{4}")
    try add.expect(exit: 2)
    #expect(try !read(home.configFile).contains("tasmota"))
  }

  @Test func aSilentZigbeeDeviceIsToldToRetain() throws {
    let home = try Home()
    try home.configure([:])
    let added = try home.run("add", "door", "main", "--preset", "zigbee2mqtt", "--id", "Side door")
    #expect(added.errors.contains("retain: true"))
    #expect(try home.run("status", exits: 3).errors.contains("retain: true"))
    #expect(try home.run("open", exits: 3).errors.contains("retain: true"))
    let report = try home.run("doctor", exits: 1).output
    #expect(report.contains("retain: true"))
    try home.retain("zigbee2mqtt/Side door", #"{"battery":100,"contact":true}"#)
    #expect(try state(home) == "closed")
  }

  @Test func zWaveHasNoStop() throws {
    let home = try Home()
    try configure(home, "doors", ["preset": "zwave-js", "id": "zwave/G"])
    try home.retain("zwave/G/102/0/currentState", "254")
    #expect(try state(home) == "opening")
    try home.run("stop", "--force", exits: 2)
  }

  @Test(arguments: [
    ("ratgdo", "g", "g/status/availability", "offline"), ("esphome", "g/d", "g/status", "offline"),
    ("opengarage", "g", "g/OUT/STATUS", "offline"),
    ("garhage", "1", "GarHAge/availability", "offline"),
    ("garadget", "g", "garadget/g/LWT", "Offline"), ("shelly1", "g", "g/online", "false"),
    ("shelly2", "g", "g/online", "false"),
    ("zigbee2mqtt", "g", "zigbee2mqtt/bridge/state", #"{"state":"offline"}"#),
    ("zigbee2mqtt", "g", "zigbee2mqtt/g/availability", "offline"),
    ("zwave-js", "z/g", "z/_CLIENTS/ZWAVE_GATEWAY-zwave-js-ui/status", #"{"value":false}"#),
    ("zwave-js", "z/g", "z/g/status", "false"),
    ("zwave-js", "z/g/barrier_operator", "z/g/status", #"{"value":false}"#),
    ("homie", "homie/5/g/n/p", "homie/5/g/$state", "lost"),
    ("homie", "g/n/p", "homie/g/$state", "lost"), ("homie", "g/n/p", "homie/g/$state", "sleeping"),
  ])
  func knowsWhenItIsOffline(preset: String, id: String, topic: String, payload: String) throws {
    let home = try Home()
    try configure(home, "doors", ["preset": .string(preset), "id": .string(id)])
    try home.retain(topic, payload)
    #expect(try state(home, exits: 3) == "offline")
  }

  @Test func servesSensors() throws {
    let sensors: [(preset: String, id: String, path: String?, topic: String, payload: String)] = [
      ("esphome", "e/heat", nil, "e/sensor/heat/state", "7"),
      ("esphome", "e/binary_sensor/motion", nil, "e/binary_sensor/motion/state", "7"),
      ("opengarage", "o", "dist", "o/OUT/JSON", #"{"dist":7}"#),
      ("garadget", "g", nil, "garadget/g/status", #"{"bright":7}"#),
      ("tasmota", "t", "DS.Temp", "stat/t/STATUS10", #"{"StatusSNS":{"DS":{"Temp":7}}}"#),
      ("shelly1", "shellies/s/ext_humidity/0", nil, "shellies/s/ext_humidity/0", "7"),
      ("shelly2", "p", "t:100.tC", "p/events/rpc", #"{"params":{"t:100":{"tC":7}}}"#),
      ("shelly2", "q", "t:100.tC", "q/status/t:100", #"{"id":100,"tC":7}"#),
      ("zigbee2mqtt", "y", "battery", "zigbee2mqtt/y/battery", "7"),
      ("zwave-js", "w/m/49/0/Air", nil, "w/m/49/0/Air", "7"),
      ("zigbee2mqtt", "z", "battery", "zigbee2mqtt/z", #"{"battery":7,"contact":true}"#),
      ("zwave-js", "w/n/49/0/Air", nil, "w/n/49/0/Air", #"{"time":1,"value":7}"#),
      ("homie", "h/n/p", nil, "homie/h/n/p", "7"),
    ]
    let home = try Home()
    let entries = sensors.map { sensor -> JSONValue in
      var entry: JSONValue = [
        "name": .string(sensor.id), "preset": .string(sensor.preset), "id": .string(sensor.id),
      ]
      entry["json_path"] = sensor.path.map(JSONValue.string)
      return entry
    }
    try home.configure(["sensors": .array(entries)])
    for sensor in sensors { try home.retain(sensor.topic, sensor.payload) }
    let states = try home.run("status", "--json").json["devices"]?.array?.map { $0["state"] }
    #expect(states == sensors.map { _ in "7" })
  }
}
