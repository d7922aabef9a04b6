import Foundation
import JSON
import Testing

@Suite(.endToEnd) struct StatusTests {
  let home: Home

  init() throws { home = try Home() }

  @Test func oneNameGivesTheStateAlone() throws {
    try home.configure(["doors": [home.door().entry()]])
    let status = try home.run("status", "LEFT")
    #expect((status.output, status.errors) == ("closed\n", ""))
  }

  @Test func jsonSaysWhereAStateCameFrom() throws {
    try home.configure(["doors": [home.door().entry()]])
    home.environment["TZ"] = "XYZ-5:30"
    let door = try #require(home.run("status", "--json").json["devices"]?[0])
    let expected: JSONValue = [
      "name": "left", "kind": "door", "state": "closed", "source": "retained", "online": true,
      "updated": .null, "last": .null,
    ]
    #expect(door.merging(expected) == door)
    #expect(door["since"]?.string?.hasSuffix("+05:30") == true)
  }

  @Test func aTableListsEveryDevice() throws {
    try home.retain("heat", #"{"probe":{"value":21.5}}"#)
    try home.configure([
      "doors": [home.door().entry()],
      "sensors": [
        ["name": "porch"],
        ["name": "heat", "json_path": "probe.value", "unit_of_measurement": "°C"],
      ],
    ])
    let table = try home.run("status").output.lowercased()
    #expect(table.contains(/left.*closed/) && table.contains(/porch.*waiting/), "\(table)")
    #expect(table.contains(/heat.*21.5 ?°c/), "\(table)")
    #expect(try home.run("status", "porch", exits: 3).output == "waiting\n")
  }

  @Test func aDoorWithoutAStateFailsTheTable() throws {
    let (left, right) = try (home.door("left"), home.door("right"))
    try right.setOnline(false)
    try home.configure(["doors": [left.entry(), right.entry()]])
    try home.run("status", exits: 3)
    #expect(try home.run("status", "right", exits: 3).output == "offline\n")
  }

  @Test func aDeviceIsAskedOnce() throws {
    let device = try home.broker.client()
    try device.subscribe("porch/get")
    device.onMessage { _ in device.send("porch", "quiet") }
    try home.configure(["sensors": [["name": "porch", "request_topic": "porch/get"]]])
    #expect(try home.run("status", "porch", "--timeout", "50").output == "quiet\n")
    try device.settle()
    #expect(device.texts(on: "porch/get") == [""])
  }

  @Test func isTellsNoFromUnknown() throws {
    try home.configure(["doors": [home.door().entry(), home.door("shed", state: nil).entry()]])
    #expect(try home.run("is", "left", "closed").output == "")
    #expect(try home.run("is", "left", "open", exits: 1).output == "")
    try home.run("is", "shed", "closed", exits: 3)
    try home.run("is", "left", "closed", "--for", "1h", exits: 3)
    try home.run("is", "left", "ajar", exits: 2)
    try home.broker.stop()
    try home.run("is", "left", "closed", exits: 4)
  }

  @Test func sinceHoldsAcrossRuns() throws {
    try home.configure(["doors": [home.door().entry()]])
    try home.run("status", "left")
    letPass(1)
    try home.run("is", "left", "closed", "--for", "1s")
  }

  @Test func waitReturnsWhenTheStateHolds() throws {
    let door = try home.door()
    try home.configure(["doors": [door.entry()]])
    try home.run("wait", "left", "open", "--timeout", "3", exits: 1)
    let waiting = try home.start("wait", "left", "open")
    try home.broker.expectRead(count: 2)
    try home.broker.restart()
    try door.report("open")
    try waiting.expect(exit: 0)
    try home.broker.stop()
    try home.run("wait", "left", "open", exits: 4)
  }
}
