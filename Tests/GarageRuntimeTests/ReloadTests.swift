import GarageCore
import JSON
import SimulatedWorld
import Testing

@Suite struct ReloadTests {
  let home = Household()

  @Test func aNewDeviceIsHeardOnTheSameConnection() throws {
    home.configure(["doors": [home.door()]])
    let watcher = try home.watch()
    home.configure(["doors": [home.door(), home.door("right", "open")]])
    home.pass(2)
    #expect(watcher.states(of: "left") == ["closed"] && watcher.states(of: "right") == ["open"])
    #expect(watcher.times("up").count == 1)
    home.configure(["doors": [home.door("right", "open")]])
    home.pass(2)
    #expect(home.doorSessions.map(\.topics) == [["right/state", "right/set"]])
  }

  @Test func aNewBrokerGetsANewConnection() throws {
    home.configure(["doors": [home.door()]])
    let watcher = try home.watch()
    home.configure(["broker": ["url": "mqtt://other"], "doors": [home.door("left", "open")]])
    home.pass(2)
    #expect(watcher.states(of: "left") == ["closed", "unknown", "open"])
    #expect(home.log.last == "left is open" && home.log.contains("connected to mqtt://other:1883"))
  }

  @Test func aBrokenConfigGetsOneWarningAndTheOldOneStays() throws {
    home.configure(["doors": [home.door()]])
    let watcher = try home.watch()
    home.machine[Garagectl.configPath] = "{"
    home.pass(60)
    home.say("left/state", "open")
    #expect(watcher.warnings.count == 1 && watcher.warnings[0].contains("last good config"))
    #expect(watcher.states(of: "left") == ["closed", "open"])
  }

  @Test func anAlertThatIsAddedLaterFiresOnceThroughFurtherEdits() throws {
    home.configure(["doors": [home.door("left", "open")]])
    try home.watch()
    for title: JSONValue in ["Left", "North"] {
      home.configure([
        "doors": [home.door("left", "open", ["title": title])], "notifiers": [Household.hook],
        "alerts": [["device": "left", "state": "open"]],
      ])
      home.pass(5)
      #expect(home.told == ["alert left"])
    }
  }

  @Test func aCloseIsNotSentToADoorThatHasTakenTheName() throws {
    let (presses, others) = (home.listen(to: "left/set"), home.listen(to: "other/set"))
    home.configure(["doors": [home.door("left", "open", ["close_warning": ["topic": "buzzer"]])]])
    let watcher = try home.watch()
    try watcher.program.press(.door(DoorCommand(.close)), "left")
    home.pass(1)
    home.configure(["doors": [home.door("left", "open", ["command_topic": "other/set"])]])
    home.pass(30)
    #expect(presses() == [] && others() == [])
  }
}
