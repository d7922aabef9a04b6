import GarageConfig
import GarageCore
import GarageKeys
import JSON
import TestKit
import Testing

@Suite struct ConfigTests {
  @Test func aDoorGetsTheDefaults() throws {
    let config = try Config(["doors": [["name": "left", "state_topic": "s", "command_topic": "c"]]])
    let door = try #require(config.devices.first?.door)
    #expect(door.actuator?.payloads == [.open: "OPEN", .close: "CLOSE"])
    #expect((door.travelTime, door.settleTime, door.isDirectional) == (25, 2, false))
    #expect(config.warnings == [])
  }

  @Test func valuesAreReadAsPeopleWriteThem() throws {
    let entry: JSONValue = [
      "name": 7, "state_topic": "s", "command_topic": "c", "payload_toggle": 1,
      "state_open": false, "state_closed": [true, "open"], "travel_time": "1m30s",
      "settle_time": "0.5", "hidden": "yes", "report_interval": 10, "title": .null,
    ]
    let device = try Config(["version": "1", "doors": [entry]]).device(named: "7")
    #expect(device.door?.actuator?.payloads == [.open: "1", .close: "1", .trigger: "1"])
    #expect(
      ["false", "true", "open"].map(device.value(of:)) == [
        .door(.open), .door(.closed), .door(.closed),
      ])
    #expect((device.door?.travelTime, device.door?.settleTime) == (90, 0.5))
    #expect(device.isHidden && device.expireAfter == 30)
  }

  @Test(
    arguments: [
      (JSONValue.array([]), "the config must be an object"),
      (["version": 2], "from a newer garagectl"),
      (["doors": [["name": "a"]]], "doors[0] needs a state_topic"),
      (["sensors": [["title": "a"]]], "sensors[0] needs a name"),
      (["sensors": ["a"]], "sensors[0] must be an object"),
      (["sensors": [["name": "a#"]]], "sensors[0].name is also its topic, and has the wildcard #"),
      (["sensors": [["name": "a\nb"]]], "has a control character"),
      (
        ["switches": [["name": "a", "state_topic": ["x", "y/+"]]]],
        "state_topic[1] has the wildcard +"
      ),
      (
        ["sensors": [["name": "a"]], "switches": [["name": "A"]]], "switches[0].name \"A\" is taken"
      ),
      (["sensors": [["name": "a", "name": "b"]]], "is given twice"),
      (
        ["sensors": [["name": "a", "expire_after": "soon"]]],
        "expire_after cannot be \"soon\"; use seconds"
      ),
      (["sliders": [["name": "a", "min": 5, "max": 5]]], "max must be above min"),
      (
        ["doors": [["name": "a", "state_topic": "s", "state_open": 1, "state_closed": "1"]]],
        "must differ"
      ),
      (
        [
          "doors": [
            ["name": "a", "command_topic": "c", "payload_toggle": "x", "directional": true]
          ]
        ], "a toggle has no direction"
      ),
      (["broker": ["url": "mqtt://h", "ca_file": "ca.pem"]], "is not mqtts://"),
      (["broker": ["url": "mqtt://h", "keep_alive": 4]], "from 5 to 65535"),
      (["account": ["username": "u", "password": "p", "password_file": "f"]], "takes one of"),
    ] as [(JSONValue, String)])
  func anErrorNamesThePlaceAndTheFix(json: JSONValue, words: String) {
    let problem = thrown(ConfigProblem.self) { try Config(json) }
    #expect(problem?.text.contains(words) == true, "\(problem?.text ?? "")")
  }

  @Test(
    arguments: [
      ("buttons", ["name": "b", "command_topic": "door/set"]), ("switches", ["name": "door"]),
      ("sliders", ["name": "b", "command_topic": "door/set"]),
      ("sensors", ["name": "b", "request_topic": "door/set"]),
    ] as [(String, JSONValue)])
  func nothingElseMayAimAtADoor(list: String, entry: JSONValue) {
    let json: JSONValue = [
      "doors": [["name": "left", "command_topic": "door/set"]], list: [entry],
    ]
    let problem = thrown(ConfigProblem.self) { try Config(json) }
    #expect(problem?.message.contains("command topic of the door left") == true)
  }

  @Test func anUnknownKeyOrNameGetsTheNearest() throws {
    let config = try Config(["sensors": [["name": "porch", "state_topc": "x", "_note": "mine"]]])
    #expect(
      config.warnings.map(\.text) == [
        "sensors[0].state_topc is not a known key, and is ignored; did you mean state_topic?"
      ])
    #expect(try config.devices(named: ["PORCH", "porch"]).map(\.name) == ["porch"])
    #expect(throws: Failure(.usage, "there is no device \"prch\"; did you mean porch?")) {
      try config.device(named: "prch")
    }
  }

  @Test func alertsThatWouldShareANameAreNumbered() throws {
    let (plain, named): (JSONValue, JSONValue) = (
      ["device": " PORCH"], ["device": "porch", "name": "Porch-changes-3"]
    )
    let config = try Config([
      "sensors": [["name": "porch"]], "alerts": [plain, plain, named, plain, plain],
    ])
    #expect(
      config.alerts.map(\.name) == [
        "porch-changes", "porch-changes-2", "Porch-changes-3", "porch-changes-4", "porch-changes-5",
      ])
  }

  @Test func aScreenHasEachTileOnceAndANameOfItsOwn() throws {
    let screen: JSONValue = ["name": "Yard", "tiles": ["PORCH", "shed", "porch ", "prch"]]
    let house: JSONValue = ["sensors": [["name": "shed"], ["name": "porch"]], "screens": [screen]]
    let config = try Config(house)
    #expect(config.screens == [Screen("Yard", tiles: ["porch", "shed"])])
    #expect(config.warnings.map { $0.text.hasSuffix("did you mean porch?") } == [true])
    let problem = thrown(ConfigProblem.self) {
      try Config(["screens": [screen, ["name": "yard"]]])
    }
    #expect(problem?.text.hasPrefix("screens[1].name \"yard\" is taken") == true)
  }

  @Test func aPasswordCommandIsSplitWithoutAShell() throws {
    let config = try Config([
      "account": ["username": "u", "password_command": "pass 'my mqtt' $HOME;"]
    ])
    #expect(config.account.password == .command(["pass", "my mqtt", "$HOME;"]))
  }

  @Test(arguments: [
    ("mqtt://Hub.local", "mqtt://hub.local:1883"), (" MQTTS://hub/ ", "mqtts://hub:8883"),
    ("mqtt://[::1]:1884", "mqtt://[::1]:1884"), ("unix:///run/mqtt", "unix:///run/mqtt"),
  ])
  func aURLIsRead(text: String, normal: String) throws {
    #expect(try BrokerURL(text).description == normal)
  }

  @Test(arguments: [
    "hub", "http://hub", "mqtt://", "mqtt://hub:0", "mqtt://hub:65536", "mqtt://hub:",
    "mqtt://hub:+1",
    "mqtt://::1", "mqtt://hub/topic", "mqtt://me:hunter2@hub", "mqtt://a b", "unix://relative",
  ])
  func aBadURLIsRefusedWithoutBeingShown(text: String) {
    let fault = thrown(BrokerURL.Fault.self) { try BrokerURL(text) }
    #expect(fault?.message.contains("hunter2") == false)
  }
}
