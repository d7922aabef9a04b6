import JSON
import Testing

@Suite(.endToEnd) struct DiscoverTests {
  private func announce(_ place: String, _ entity: JSONValue, in home: Home) throws {
    try home.retain("homeassistant/\(place)/config", entity.compact)
  }

  /// A home with a door, its controller's button and light, and a Zigbee contact.
  private func furnishedHome() throws -> (Home, ScriptedDoor) {
    let home = try Home()
    try home.configure([:])
    let door = try home.door("left", state: "closed")
    let device: JSONValue = ["name": "Garage", "ids": "g"]
    let topics = door.entry()
    try announce(
      "cover/g/door",
      [
        "name": "Door", "dev_cla": "garage", "dev": device, "ret": true,
        "stat_t": try #require(topics["state_topic"]),
        "cmd_t": try #require(topics["command_topic"]),
      ], in: home)
    try announce("button/g/toggle", ["name": "Toggle", "cmd_t": "g/t", "dev": device], in: home)
    try announce(
      "light/g/light", ["schema": "json", "stat_t": "g/l", "cmd_t": "g/l/set", "dev": device],
      in: home)
    try announce(
      "binary_sensor/side",
      [
        "name": "Side door", "dev_cla": "door", "stat_t": "zigbee2mqtt/side", "pl_on": false,
        "pl_off": true, "val_tpl": #"{{ value_json["contact"] }}"#,
      ], in: home)
    try home.retain("g/l", #"{"state":"ON"}"#)
    try home.retain("zigbee2mqtt/side", #"{"contact":true}"#)
    return (home, door)
  }

  private func words(_ text: String) -> [String] {
    text.split(separator: "\n").map { $0.split(separator: " ").joined(separator: " ") }
  }

  @Test func showsWhatItFindsAndChangesNothing() throws {
    let (home, door) = try furnishedHome()
    let before = try read(home.configFile)
    let listener = try home.broker.client()
    try listener.subscribe("#")
    let retained = listener.received.count
    #expect(
      try words(home.run("discover").output) == [
        "NAME KIND STATE NOTE", "garage-door door Closed", "side-door sensor closed",
        "garage-light switch On only by name", "garage-toggle button - only by name",
      ])
    try listener.settle()
    #expect(try listener.received.count == retained && door.presses.isEmpty)
    #expect(try read(home.configFile) == before)
  }

  @Test func whatItAddsWorksAndIsNotAddedTwice() throws {
    let (home, door) = try furnishedHome()
    #expect(try words(home.run("discover", "--add").output).count == 2)
    let saved = try read(home.configFile)
    #expect(try home.run("discover", "--add").output.isEmpty)
    #expect(try read(home.configFile) == saved && !saved.contains("garage-toggle"))
    try home.run("open")
    #expect(try door.presses == ["OPEN"])
    let late = try home.broker.client()
    try late.subscribe(try #require(door.entry()["command_topic"]?.string))
    #expect(late.received.isEmpty)
  }

  @Test func aControllersButtonIsAddedByNameWithAWarning() throws {
    let (home, _) = try furnishedHome()
    let typo = try home.run("discover", "--add", "garage-door", "garage-togle", exits: 2)
    #expect(typo.errors.contains("did you mean garage-toggle?"))
    let run = try home.run("discover", "--add", "garage-toggle")
    #expect(run.output == "added button garage-toggle\n")
    #expect(run.errors.contains("may move the door"))
  }

  @Test func theControlsThatItAddsSendWhatWasAnnounced() throws {
    let (home, _) = try furnishedHome()
    try announce("scene/night", ["cmd_t": "c/scene", "pl_on": "dark"], in: home)
    try announce("button/bell", ["cmd_t": "c/bell"], in: home)
    try announce("number/fan", ["cmd_t": "c/fan", "stat_t": "fan", "max": 3], in: home)
    try home.retain("fan", "0")
    let listener = try home.broker.client()
    for filter in ["c/+", "g/l/set"] { try listener.subscribe(filter) }
    let added = try home.run("discover", "--add")
    try home.run("discover", "--add", "garage-light")
    #expect(added.output.contains("added scene night") && !added.errors.contains("warning"))
    try home.run("trigger", "night")
    try home.run("trigger", "bell")
    try home.run("set", "fan", "2", "--no-wait")
    try home.run("set", "garage-light", "off", "--no-wait")
    try listener.settle()
    #expect(listener.received.map(\.text) == ["dark", "PRESS", "2", #"{"state":"OFF"}"#])
  }

  @Test func aSceneCannotBeAimedAtADoor() throws {
    let home = try Home()
    try home.configure([
      "doors": [["name": "left", "command_topic": "c"]],
      "scenes": [["name": "night", "command_topic": "c"]],
    ])
    #expect(try home.run("trigger", "night", exits: 2).errors.contains("the door left"))
  }

  @Test func initOffersWhatItFinds() throws {
    let (home, door) = try furnishedHome()
    try Child.run(["rm", home.configFile])
    let setUp = try home.start("init", terminal: Child.Terminal())
    try setUp.answer("broker's host", "127.0.0.1:\(try home.broker.port)")
    for question in ["User name", "announce themselves?", "Add the new ones?", "Name of a door"] {
      try setUp.answer(question, "")
    }
    try setUp.expect(exit: 0)
    #expect(try home.run("status", "garage-door").output == "closed\n" && door.presses.isEmpty)
  }

  @Test func aBadAnnouncementCostsOnlyItself() throws {
    let (home, _) = try furnishedHome()
    try announce("switch/wild", ["stat_t": "a/#", "cmd_t": "w"], in: home)
    try announce("sensor/odd", ["name": "\u{1B}[2J", "stat_t": "o", "avty_t": "\u{1B}"], in: home)
    try announce("number/flat", ["cmd_t": "n", "min": 3, "max": 3], in: home)
    try announce("sensor/huge", ["name": .string(String(repeating: "x", count: 300_000))], in: home)
    try home.retain("homeassistant/sensor/cut/config", #"{"stat_t":"#)
    let run = try home.run("discover", "--add")
    for reason in ["wildcard", "control character", "above min", "too large", "not JSON"] {
      #expect(run.errors.contains(reason), "\(run)")
    }
    #expect(words(run.output).count == 2 && !run.errors.contains("\u{1B}"))
  }

  @Test(arguments: [("all", "offline"), ("any", "7")])
  func followsTheAvailabilityMode(mode: String, state: String) throws {
    let home = try Home()
    try home.configure([:])
    try announce(
      "sensor/s", ["stat_t": "s", "avty": [["t": "a"], ["t": "b"]], "avty_mode": .string(mode)],
      in: home)
    for (topic, text) in ["s": "7", "a": "online", "b": "offline"] { try home.retain(topic, text) }
    #expect(try home.run("discover", "--json").json["devices"]?[0]?["state"]?.string == state)
  }

  @Test func hearsABluetoothSensorThroughAnyGateway() throws {
    let home = try Home()
    try home.configure([:])
    try announce(
      "sensor/tag", ["stat_t": "+/+/BTtoMQTT/AA", "val_tpl": "{{ value_json.t }}"], in: home)
    try home.retain("home/attic/BTtoMQTT/AA", #"{"t":4.5}"#)
    #expect(try home.run("discover", "--add", "--json").json["devices"]?[0]?["state"] == "4.5")
    #expect(try home.run("status", "tag").output == "4.5\n")
  }

  @Test func aMotionSensorThatItAddsClearsByItself() throws {
    let home = try Home()
    try home.configure([:])
    try announce(
      "binary_sensor/m", ["dev_cla": "motion", "stat_t": "rf", "pl_on": "A1", "off_dly": 1],
      in: home)
    try home.run("discover", "--add")
    let watcher = try home.watch()
    try home.publish("rf", "A1")
    for state in ["detected", "clear"] { try watcher.expect("motion", state) }
  }

  @Test func saysHowToGetWhatIsDisabled() throws {
    let home = try Home()
    try home.configure([:])
    try announce("sensor/signal", ["stat_t": "s", "en": false], in: home)
    let plain = try home.run("discover", "--add")
    #expect(plain.output.isEmpty && plain.errors.contains("1 disabled by default; add --disabled"))
    #expect(try home.run("discover", "--disabled", "--add").output == "added sensor signal\n")
  }

  @Test func findsAndReadsAHomie5DoorBehindABridge() throws {
    let home = try Home()
    try home.configure([:])
    let door: JSONValue = ["datatype": "enum", "format": "open,closed", "settable": true]
    let description: JSONValue = [
      "homie": "5.0", "root": "hub", "nodes": ["n": ["properties": ["door": door]]],
    ]
    let retained = [
      "garage/$description": description.compact, "garage/$state": "ready",
      "garage/n/door": "closed", "hub/$state": "ready",
    ]
    for (topic, text) in retained { try home.retain("homie/5/\(topic)", text) }
    try home.run("discover", "--add")
    #expect(try home.run("status", "garage-door").output == "closed\n")
    try home.retain("homie/5/hub/$state", "lost")
    #expect(try home.run("status", "garage-door", exits: 3).output == "offline\n")
  }

  @Test func addsALargeHomeWhole() throws {
    let home = try Home()
    try home.configure([:])
    let bridge = try home.broker.client()
    for index in 0..<1500 {
      bridge.send(
        "homeassistant/sensor/s\(index)/config", #"{"name":"Heat","stat_t":"s/\#(index)"}"#,
        retain: true)
      bridge.send("s/\(index)", "7", retain: true)
    }
    try bridge.settle()
    let found = try home.run("discover", "--add", "--json", "--timeout", "60").json["devices"]
    #expect(found?.array?.count { $0["state"] == "7" && $0["added"] == true } == 1500)
    #expect(try home.run("status", "heat-1500").output == "7\n")
  }

  @Test func leavesAdafruitIOAlone() throws {
    let home = try Home()
    try home.configure(["account": ["username": "u"], "broker": ["service": "adafruit"]])
    #expect(try home.run("discover", exits: 2).errors.contains("has no discovery"))
  }
}
