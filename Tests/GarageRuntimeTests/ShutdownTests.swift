import GarageCore
import JSON
import SimulatedWorld
import Testing

@Suite struct ShutdownTests {
  let home = Household()
  let warning: JSONValue = ["close_warning": ["topic": "buzzer", "payload_off": "OFF"]]

  @Test(arguments: [(DeviceCommand.door(DoorCommand(.close)), "left"), (.scene, "night")])
  func quittingInACloseWarningEndsTheBuzzer(command: DeviceCommand, name: String) throws {
    let (buzzer, presses) = (home.listen(to: "buzzer"), home.listen(to: "left/set"))
    home.configure([
      "doors": [home.door("left", "open", warning)],
      "scenes": [["name": "night", "steps": "close left"]],
    ])
    let watcher = try home.watch()
    try watcher.program.press(command, name)
    home.pass(1)
    #expect(buzzer() == ["ON"])
    watcher.program.terminate()
    home.pass(0.1)
    #expect(watcher.hasEnded && buzzer() == ["ON", "OFF"] && presses() == [])
    #expect(home.log.contains { $0.hasPrefix("close left: left was left alone") })
  }

  @Test func theEndWaitsForADeliveryButNotForLong() throws {
    home.configure([
      "doors": [home.door()], "notifiers": [Household.hook],
      "alerts": [["device": "left", "state": "open"]],
    ])
    home.machine.programs["tell"] = { _, _ in .init() }
    let watcher = try home.watch()
    home.say("left/state", "open")
    watcher.program.terminate()
    home.pass(0.9)
    #expect(!watcher.hasEnded)
    home.pass(0.2)
    #expect(watcher.hasEnded)
  }

  @Test func theLastReadingAndASlidersLastValueAreSaved() throws {
    _ = home.listen(to: "fan/set") { [home] in home.broker.publish("fan", $0) }
    home.configure(["sliders": [["name": "fan"]]])
    let watcher = try home.watch()
    for value in [10.0, 20, 30] {
      try watcher.program.press(.control(.slide(to: value)), "fan")
      home.pass(0.2)
    }
    watcher.program.terminate()
    home.pass(0.1)
    #expect(home.log.filter { $0.hasPrefix("set") } == ["set fan 30: fan is 30"])
    #expect(try home.status("fan")?.last?.value == "30")
    home.pass(0.1)
    #expect(home.broker.sessions.count == 1)
  }
}
