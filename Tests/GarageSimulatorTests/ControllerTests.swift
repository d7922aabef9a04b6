import GarageSimulator
import Testing

/// A controller with the id `g`, or `g/d`, whose door takes 10 s.
private func bench(_ name: String, id: String = "g") throws -> (any SimulatedDevice, Workbench) {
  let device = try #require(SimulatedController.all.first { $0.name == name })
    .device(id: id, travelTime: 10)
  return (device, Workbench(device))
}

/// Each simulator has the trap that its preset must avoid.
struct ControllerTests {
  @Test func ratgdoLosesItsGuardToAQuery() throws {
    let (door, wire) = try bench("ratgdo")
    for word in ["close", "OPEN", "stop", "query", "close"] {
      door.receive(word, on: "g/command/door")
    }
    #expect(wire.take("g/status/door") == ["closed", "unknown", "opening"])
  }

  @Test func esphomeCallsAHaltMidwayOpen() throws {
    let (door, wire) = try bench("esphome", id: "g/d")
    door.receive("open", on: "g/cover/d/command")
    wire.advance(by: 4)
    door.receive("STOP", on: "g/cover/d/command")
    #expect(wire.take("g/cover/d/state") == ["closed", "opening", "open"])
    #expect(wire.take("g/cover/d/position/state").last == "40")
  }

  @Test func openGarageBeepsFirstAndItsPlainStateLags() throws {
    let (door, wire) = try bench("opengarage")
    door.receive("open", on: "g/IN/STATE")
    wire.advance(by: 4.9)
    #expect(wire.take("g/OUT/JSON").count == 1)
    wire.advance(by: 25)
    #expect(wire.take("g/OUT/JSON").map { $0.contains(#""door":1"#) } == [false, true])
    #expect(wire.take("g/OUT/STATE").isEmpty)
    wire.advance(by: 0.2)
    #expect(wire.take("g/OUT/STATE") == ["OPEN"])
  }

  @Test func openGarageMaySendNoJSON() throws {
    let make = try #require(SimulatedController.all.first { $0.name == "opengarage" })
    let door = make.device(id: "g", travelTime: 10, mode: .bare)
    let wire = Workbench(door)
    withExtendedLifetime(door) { wire.advance(by: 16) }
    #expect(wire.take("g/OUT/JSON").isEmpty && wire.take("g/OUT/STATE") == ["CLOSED"])
  }

  @Test func openGarageOnTheCeilingSaysClosedUntilTheDoorIsOverhead() throws {
    let make = try #require(SimulatedController.all.first { $0.name == "opengarage" })
    let door = make.device(id: "g", travelTime: 8, mode: .ceiling)
    let wire = Workbench(door)
    door.receive("open", on: "g/IN/STATE")
    wire.advance(by: 12.9)
    #expect(wire.take("g/OUT/JSON").map { $0.contains(#""secv":0,"door":0"#) } == [true])
    wire.advance(by: 0.2)
    #expect(wire.take("g/OUT/JSON").map { $0.contains(#""door":1"#) } == [true])
  }

  @Test func theTS0603IgnoresTrigger() throws {
    let (door, wire) = try bench("zigbee2mqtt-ts0603")
    door.receive(#"{"trigger":true}"#, on: "zigbee2mqtt/g/set")
    #expect(wire.take("zigbee2mqtt/g").count == 1)
    door.receive(#"{"state":true}"#, on: "zigbee2mqtt/g/set")
    #expect(wire.take("zigbee2mqtt/g").last?.contains(#""garage_door_contact":false"#) == true)
  }

  @Test func garHAgeOpensOnClose() throws {
    let (door, wire) = try bench("garhage")
    for word in ["STATE", "CLOSE"] { door.receive(word, on: "garage/door/g/action") }
    #expect(wire.take("garage/door/g/status") == ["closed", "closed", "open"])
  }

  @Test func tasmotaMixesTheRelayWithTheDoor() throws {
    let (door, wire) = try bench("tasmota")
    door.receive("ON", on: "cmnd/g/POWER")
    wire.advance(by: 1)
    #expect(
      wire.take("stat/g/RESULT") == [
        #"{"POWER":"ON"}"#, #"{"Switch1":{"Action":"OFF"}}"#, #"{"POWER":"OFF"}"#,
      ])
  }

  @Test func aShellyRelayThatIsNotReleasedPressesOnce() throws {
    let (door, wire) = try bench("shelly2")
    for _ in 1...2 {
      door.receive(#"{"id":1,"src":"me","method":"Switch.Set","params":{"on":true}}"#, on: "g/rpc")
      wire.advance(by: 20)
    }
    #expect(wire.take("g/events/rpc").map { $0.contains("input:0") } == [false, true])
    #expect(wire.take("me/rpc").map { $0.contains(#""was_on":true"#) } == [false, true])
  }

  @Test func zWaveOpensOnStop() throws {
    let (door, wire) = try bench("zwave-js")
    door.receive("253", on: "g/102/0/targetState/set")
    #expect(wire.take("g/102/0/currentState").last?.hasSuffix(":254}") == true)
  }
}
