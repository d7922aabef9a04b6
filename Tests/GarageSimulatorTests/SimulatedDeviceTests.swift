import Testing

@testable import GarageSimulator

@Suite struct SimulatedDeviceTests {
  @Test func aReportingDoorTravelsStopsAndReturnsFromWhereItIs() {
    let door = ReportingDoor(id: "left", travelTime: 10)
    let bench = Workbench(door)
    door.receive("CLOSE", on: "left/set")
    door.receive("OPEN", on: "left/set")
    bench.advance(by: 4)
    door.receive("STOP", on: "left/set")
    bench.advance(by: 60)
    door.receive("CLOSE", on: "left/set")
    bench.advance(by: 3.9)
    #expect(bench.take("left/state") == ["closed", "opening", "stopped", "closing"])
    bench.advance(by: 0.2)
    #expect(bench.take("left/state") == ["closed"])
  }

  @Test func aReedDoorTakesAnyWordAsAPressAndIsOpenUntilItLands() {
    let door = ReedDoor(id: "right", travelTime: 10)
    let bench = Workbench(door)
    door.receive("CLOSE", on: "right/set")
    #expect(bench.take("right/state") == ["closed", "open"])
    bench.advance(by: 10)
    door.receive("", on: "right/set")
    bench.advance(by: 9)
    #expect(bench.take("right/state").isEmpty)
    bench.advance(by: 1)
    #expect(bench.take("right/state") == ["closed"])
  }

  @Test func theWallButtonStopsAndThenReverses() {
    let bench = Workbench()
    let motor = DoorMotor(travelTime: 10)
    var motions: [DoorMotor.Motion] = []
    motor.start(on: bench) { motions.append(motor.motion) }
    for _ in 1...3 {
      motor.press()
      bench.advance(by: 5)
    }
    #expect(motions == [.opening, .stopped, .closing, .closed])
  }

  @Test func aSensorGoesRoundItsReadings() {
    let sensor = SimulatedSensor(topic: "porch", readings: ["1", "2"], interval: 5)
    let bench = Workbench(sensor)
    withExtendedLifetime(sensor) { bench.advance(by: 10) }
    #expect(bench.take("porch") == ["1", "2", "1"])
  }

  @Test func controlsReportWhatTheyTake() {
    let cases: [(SimulatedControl, [String])] = [
      (.onOffSwitch(topic: "t"), ["off", "on"]),
      (.slider(topic: "t"), ["40", "100"]),
      (.button(topic: "t"), ["0", "1", "2"]),
    ]
    for (control, reports) in cases {
      let bench = Workbench(control)
      control.receive("on", on: "t/set")
      control.receive("250", on: "t/set")
      #expect(bench.take("t") == reports)
    }
  }
}
