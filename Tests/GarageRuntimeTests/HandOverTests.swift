import GarageCore
import JSON
import SimulatedWorld
import Testing

/// Several watchers of one config.
@Suite struct HandOverTests {
  let home = Household()

  init() {
    home.configure([
      "doors": [home.door(), home.door("right"), home.door("shed")], "notifiers": [Household.hook],
      "alerts": [["device": "left", "state": "open"]],
    ])
  }

  private func openings(of name: String) -> [String] {
    home.log.filter { $0.hasPrefix("\(name) is open") }
  }

  @Test(arguments: [
    [[], []], [["right"], []], [[], ["right"]], [["right"], ["shed"]],
    [["right"], ["shed"], ["right", "shed"], []],
  ])
  func eachChangeIsLoggedAndToldOnce(watchers: [[String]]) throws {
    for names in watchers {
      try Garagectl(on: home.machine).watch(names)
      home.pass(2)
    }
    for name in ["left", "right", "shed"] {
      home.say("\(name)/state", "open")
      #expect(openings(of: name) == ["\(name) is open"])
    }
    #expect(home.told == ["alert left"])
    #expect(home.log.filter { $0.hasPrefix("alert") } == ["alert: left is open"])
  }

  @Test func anAlertThatFallsDueAtTheHandOverComesOnce() throws {
    home.configure([
      "doors": [home.door("left", "open")], "notifiers": [Household.hook],
      "alerts": [["device": "left", "state": "open", "for": 10]],
    ])
    let (first, second) = (try home.watch().program.process, try home.watch().program.process)
    home.broker.stop()
    home.pass(0.1)
    first.kill()
    second.suspend()
    home.pass(40)
    home.broker.start()
    second.resume()
    home.pass(5)
    #expect(home.told == ["alert left"])
  }

  @Test(arguments: ["ends", "is killed", "is stopped", "is cut off"])
  func theSecondTakesOverAtOnceWhenTheFirst(fate: String) throws {
    let first = try home.watch().program
    try home.watch()
    home.pass(5)
    switch fate {
    case "ends": first.terminate()
    case "is killed": first.process.kill()
    case "is stopped": first.process.suspend()
    default: first.runtime?.monitor.disconnect(.broker)
    }
    home.pass(0.01)
    home.say("left/state", "open", retain: false)
    #expect(openings(of: "left") == ["left is open"] && home.told == ["alert left"])
    home.pass(2)
    #expect(try home.status()?.origin != .retained)

    first.process.resume()
    home.pass(5)
    #expect(openings(of: "left") == ["left is open"] && home.told == ["alert left"])
  }

  @Test func anAlertThatTheFirstRaisedIsClearedByTheSecond() throws {
    let first = try home.watch().program
    try home.watch()
    home.say("left/state", "open")
    first.process.kill()
    home.pass(10)
    home.say("left/state", "closed")
    home.pass(5)
    #expect(home.told == ["alert left", "clear left"])
  }

  @Test func aCommandFromTheSecondsDashboardIsLogged() throws {
    try home.watch()
    let second = try home.watch()
    try second.program.press(.door(DoorCommand(.open)), "right")
    home.pass(1)
    #expect(home.log.last == #"open right: sent "OPEN" to right/set"#)
  }
}
