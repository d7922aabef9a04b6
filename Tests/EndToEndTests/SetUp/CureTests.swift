import JSON
import Testing

/// Each hint names the real cure, and none repeats what another client has sent.
@Suite(.endToEnd) struct CureTests {
  private let home: Home

  init() throws { home = try Home() }

  @Test(
    arguments: [
      ("g/door/state", "g/LWT", "Offline", 1), ("stat/g/DOOR", "tele/g/LWT", "Online", 0),
      ("g/door", "g/online", "false", 1),
    ] as [(String, String, String, Int32)])
  func doctorFindsALastWill(state: String, will: String, word: String, code: Int32) throws {
    try home.configure(["doors": [["name": "left", "state_topic": .string(state)]]])
    try home.retain(state, "closed")
    try home.retain("g/light", "false")
    #expect(try !home.type("doctor").output.contains("last will"))
    try home.retain(will, word)
    #expect(try home.type("doctor", exits: code).output.contains("--availability-topic \(will)`"))
  }

  @Test func checkTimesAContactAndCallsNoOtherWordFine() throws {
    try home.configure(["sensors": [["name": "reed", "map": ["1": "open", "0": "closed"]]]])
    for (payload, code) in [("0", 0), ("1", 2), ("ON", 3)] as [(String, Int32)] {
      try home.retain("reed", payload)
      try home.type("check reed -c 0s", exits: code)
    }
  }

  @Test func aDiscoveredZigbeeChannelIsAskedUnderAnyBaseTopic() throws {
    try home.configure([:])
    let relay: JSONValue = [
      "name": "pump", "state_topic": "z/plug", "command_topic": "z/plug/l2/set",
      "value_template": #"{{ value_json["state_l2"] }}"#,
      "device": ["identifiers": ["zigbee2mqtt_0x01"]],
    ]
    try home.retain("homeassistant/switch/0x01/l2/config", relay.compact)
    let plug = try home.broker.client()
    plug.onMessage {
      if $0.text == #"{"state_l2":""}"# { plug.send("z/plug", #"{"state_l2":"ON"}"#) }
    }
    try plug.subscribe("z/plug/get")
    try home.type("discover --add")
    #expect(try home.type("status pump --timeout 60").output == "on\n")
  }

  @Test func anOptimisticCoverIsOnlyAssumedClosed() throws {
    try home.configure([:])
    let cover: JSONValue = ["name": "gate", "state_topic": "s", "optimistic": true]
    try home.retain("homeassistant/cover/gate/config", cover.compact)
    try home.retain("s", "closed")
    try home.type("discover --add gate")
    #expect(try home.type("status gate", exits: 3).output == "assumed-closed\n")
  }

  @Test(arguments: ["panel/zone", "panel/in"])
  func anotherClientsPayloadIsWrittenNowhere(stateTopic: String) throws {
    let door: JSONValue = [
      "name": "left", "state_topic": .string(stateTopic), "command_topic": "panel/in",
    ]
    try home.configure(["doors": [door]])
    try home.retain("panel/in", "pin 98x76")
    let watcher = try home.watch("--verbose")
    try home.publish("panel/in", "pin 98x76, again")
    try home.publish(stateTopic, "open")
    try watcher.expect("left", "open")
    let runs = try [
      "doctor -v", "doctor --json", "doctor --fix -v", "history left", "history --json",
    ]
    .map { try home.start($0.split(separator: " ").map(String.init)) }
    for run in runs { _ = try run.wait() }
    #expect(watcher.child.errors.contains("got a message on panel/in"))
    let stored = try Child.run([
      "sh", "-c", "find \"$0\" -type f | xargs cat | tr -cd '[:print:]'", home.path + "/.local",
    ])
    let shown = (runs + [watcher.child]).map { $0.output + $0.errors }.joined()
    #expect(!(shown + stored).contains("98x76"))
  }
}
