import Foundation
import JSON
import Testing

/// `publish`, and a watcher between a hub and a door.
@Suite(.endToEnd) struct PublishTests {
  private func listener(in home: Home) throws -> Client {
    let hub = try home.broker.client()
    try hub.subscribe("garagectl/home/#")
    return hub
  }

  private func expect(_ topic: String, _ text: String, at hub: Client) throws {
    try waitUntil("\(text) on \(topic), after \(hub.texts(on: "garagectl/home/\(topic)"))") {
      hub.texts(on: "garagectl/home/\(topic)").last?.contains(text) == true
    }
  }

  @Test func theVerbGivesNoRightThatWasNotTyped() throws {
    let home = try Home()
    try home.configure([
      "doors": [home.door().entry(), home.door("right").entry()], "sensors": [["name": "motion"]],
    ])
    func settings() throws -> JSONValue { try home.run("publish", "--json").json }
    let first = try home.run("publish", "LEFT", "--allow", "close", "--allow", "hold")
    #expect(first.output == "published left under garagectl/home; the hub may close and hold\n")
    #expect(first.errors.contains("once a watcher runs"))
    let refused = [
      ["motion"], ["lef"], ["--allow", "trigger"], ["--prefix", "a/#"], ["--prefix", "$SYS"],
      ["--prefix", "garagectl/lease"], ["--prefix", "homeassistant"], ["--off", "--allow", "open"],
    ]
    for words in refused { try home.run(["publish"] + words, exits: 2) }
    try home.run("login", "--command", "true", exits: 2)
    #expect(try settings() == ["doors": ["left"], "allow": ["close", "hold"]])
    try home.run("publish", "--allow", "hold")
    #expect(try settings() == ["doors": ["left"], "allow": ["hold"]])
    try home.run("publish", "left", "right")
    #expect(try settings() == ["doors": ["left", "right"]])
    try home.run("login", "--command", "true")
    #expect(try home.run("publish", "--allow", "open", exits: 2).errors.contains("user check"))
    #expect(try home.run("publish", "left", "--off").output.hasPrefix("withdrew left\n"))
    try home.run("remove", "right")
    #expect(try settings() == ["doors": []])
    try home.run("publish", "--off")
    #expect(try settings() == [:])
  }

  @Test func theManualsACLIsEnoughAndDoctorNamesALineThatIsMissing() throws {
    let page = try Manual("docs/hub.md")
    let lines = try page.block(in: "text").lines
    for isWhole in [true, false] {
      let acl = lines.filter { isWhole || !$0.contains("homeassistant/device") }
      let home = try Home(
        broker: Broker.Options(users: ["garagectl": "secret"], acl: acl.joined(separator: "\n")))
      let door = try home.door(state: "open")
      try home.configure([
        "doors": [door.entry()], "account": ["username": "garagectl", "password": "secret"],
      ])
      try home.run(page.block(in: "sh").lines[0].split(separator: " ").dropFirst().map(String.init))
      #expect(try home.run("doctor", exits: 1).output.contains("hub: no watcher is running"))
      let hub = try listener(in: home)
      let watcher = try home.watch()
      guard isWhole else {
        // With no limit on its queues, Mosquitto hangs up on a message that it denies.
        try watcher.expectWarning(containing: "homeassistant/device")
        #expect(try home.run("doctor", exits: 1).output.contains("homeassistant/device"))
        try home.run("publish", "--discovery", "false")
        try expect("status", "online", at: hub)
        #expect(try home.run("doctor").output.contains("hub: the watcher publishes left"))
        continue
      }
      try expect("status", "online", at: hub)
      try expect("left/state", "open", at: hub)
      try hub.publish("garagectl/home/left/set", "CLOSE", retain: true)
      try expect("left/result", "was retained", at: hub)
      try hub.publish("garagectl/home/left/set", "CLOSE")
      try expect("left/result", #"{"verb":"close","exit":0,"#, at: hub)
      #expect(try door.presses == ["CLOSE"])
      #expect(try home.run("doctor").output.contains("hub: the watcher publishes left"))
      #expect(try home.run("discover", "--json", "--timeout", "30").json["devices"] == [])
      #expect(try home.run("history", "left", "--json").output.contains(#""by":"the hub""#))
    }
  }

  @Test func doctorNamesAStateThatTheBrokerDenies() throws {
    let acl = "user garagectl\ntopic readwrite #\ntopic deny garagectl/home/left/state"
    var options = Broker.Options(users: ["garagectl": "secret"], acl: acl)
    // With this limit, Mosquitto drops what it denies and keeps the connection.
    options.settings = ["max_queued_messages 1000"]
    let home = try Home(broker: options)
    try home.configure([
      "doors": [home.door().entry()], "publish": ["doors": "left"],
      "account": ["username": "garagectl", "password": "secret"],
    ])
    let hub = try listener(in: home)
    _ = try home.watch()
    try expect("status", "online", at: hub)
    #expect(try home.run("doctor", exits: 1).output.contains("on garagectl/home/left/state"))
  }

  @Test func doctorNamesTheWayOutForOtherDoors() throws {
    let (home, laptop) = (try Home(), try Home())
    for (machine, name) in [(home, "left"), (laptop, "right")] {
      let doors: JSONValue = [try home.door(name).entry()]
      try machine.configure(
        ["doors": doors, "publish": ["doors": .string(name)]], url: home.broker.url)
    }
    let (hub, first) = (try listener(in: home), try home.watch())
    try expect("status", "online", at: hub)
    first.child.signal(SIGKILL)
    try expect("status", "offline", at: hub)
    try laptop.watch().expectWarning(containing: "has other doors")
    #expect(try laptop.run("doctor", exits: 1).output.contains("publish --take-over"))
    try laptop.run("publish", "--take-over")
    try expect("right/state", "closed", at: hub)
  }

  @Test func itBridgesAnESPHomeDoor() throws {
    let home = try Home()
    _ = try home.simulate(home.broker.url)
    let doors = try JSONValue(parsing: Array(read(home.configFile).utf8))["doors"]?.array ?? []
    let door = try #require(doors.first { $0["esphome"] != nil })
    try home.configure(["doors": [door.merging(["name": "shed"])]])
    try home.run("publish", "shed", "--allow", "open")
    let hub = try listener(in: home)
    _ = try home.watch()
    try expect("status", "online", at: hub)
    try expect("shed/state", "closed", at: hub)
    try hub.publish("garagectl/home/shed/set", "OPEN")
    try expect("shed/result", #""exit":0"#, at: hub)
    #expect(hub.texts(on: "garagectl/home/shed/state").last == "open")
  }

  @Test func aCommandThatWaitedInAFrozenBrokerIsDropped() throws {
    let home = try Home()
    let door = try home.door(state: "open")
    try home.configure(["doors": [door.entry()], "publish": ["doors": "left", "allow": "close"]])
    let hub = try listener(in: home)
    _ = try home.watch()
    try expect("status", "online", at: hub)
    try home.broker.freeze()
    for _ in 0..<3 { hub.send("garagectl/home/left/set", "CLOSE") }
    letPass(2.2)
    try home.broker.thaw()
    try waitUntil("three results") { hub.texts(on: "garagectl/home/left/result").count == 3 }
    #expect(hub.texts(on: "garagectl/home/left/result").allSatisfy { $0.contains("waited over") })
    #expect(try door.presses == [])
  }

  @Test func aSecondMachineStandsByAndThenTakesOver() throws {
    let (home, laptop) = (try Home(), try Home())
    let config: JSONValue = ["doors": [try home.door().entry()], "publish": ["doors": "left"]]
    for machine in [home, laptop] { try machine.configure(config, url: home.broker.url) }
    let (hub, first) = (try listener(in: home), try home.watch())
    try expect("status", "online", at: hub)
    try laptop.watch().expectWarning(containing: "stands by")
    #expect(try laptop.run("doctor").output.contains("stands by"))
    first.child.signal(SIGKILL)
    try waitUntil("the will") { hub.texts(on: "garagectl/home/status").contains("offline") }
    try expect("status", "online", at: hub)
    try laptop.run("publish", "--off")
    try waitUntil("the withdrawal") { hub.texts(on: "garagectl/home/status").last == "" }
    let late = try home.broker.client()
    try waitUntil("the rest") { hub.texts(on: "garagectl/home/publisher").last == "" }
    try late.subscribe("#")
    #expect(late.received.allSatisfy { $0.topic.hasPrefix("left/") })
  }
}
