import GarageCore
import JSON
import Testing
import TextKit

struct RuleTests {
  @Test func twoWatchersCloseAForgottenDoorOnceAfterItsWarning() throws {
    let garage = RuledGarage(RuledGarage.night)
    for _ in 0..<2 { try garage.home.watch() }
    for round in 1...2 {
      garage.move(to: "open")
      garage.home.pass(58)
      #expect(garage.buzzes().last == "ON" && garage.presses().count == round - 1)
      garage.home.pass(300)
      #expect(garage.presses().count == round && garage.buzzes().last == "OFF")
    }
    #expect(garage.home.told == [])
    #expect(garage.home.log.contains("rule night: close left: left is closed"))
  }

  @Test func aWarningThatIsCutShortIsGivenAgainInFull() throws {
    let garage = RuledGarage(RuledGarage.night, door: "open")
    try garage.home.watch()
    garage.home.pass(62)
    garage.home.say("buzzer", "OFF", retain: false)
    garage.home.pass(4)
    #expect(garage.presses() == [])
    garage.home.pass(120)
    #expect(garage.presses() == ["CLOSE"] && garage.buzzes().suffix(2) == ["ON", "OFF"])
  }

  @Test func aDoorThatWasFoundOpenCountsFromThen() throws {
    let garage = RuledGarage(RuledGarage.night, door: "open")
    try garage.home.watch()
    garage.home.pass(59)
    #expect(garage.buzzes() == [])
    garage.home.pass(10)
    #expect(garage.presses() == ["CLOSE"])
  }

  @Test func itLooksAgainDuringTheWarningAndFiresWhenAllIsTrueAgain() throws {
    let garage = RuledGarage(RuledGarage.night.with(["if": "motion clear for 10s"]), door: "open")
    try garage.home.watch()
    garage.home.pass(62)
    garage.home.say("motion", "detected")
    garage.home.pass(100)
    #expect(garage.buzzes() == ["ON", "OFF"] && garage.presses() == [])
    garage.home.say("motion", "clear")
    garage.home.pass(20)
    #expect(garage.presses() == ["CLOSE"] && garage.home.told == ["rule left"])
  }

  @Test(arguments: [false, true]) func aDeadSensorStopsItAndIsToldOnce(hasAlert: Bool) throws {
    let alerts: JSONValue = hasAlert ? [["device": "motion", "state": "offline"]] : []
    let garage = RuledGarage(
      RuledGarage.night.with(["if": "motion clear"]), door: "open", alerts: alerts)
    garage.home.say("motion/link", "offline")
    let watcher = try garage.home.watch()
    garage.home.pass(400)
    _ = try garage.restart(watcher)
    garage.home.pass(400)
    #expect(garage.presses() == [])
    #expect(garage.home.told == [hasAlert ? "alert motion" : "blind motion"])
    garage.home.say("motion/link", "online")
    garage.home.pass(20)
    #expect(garage.presses() == ["CLOSE"])
    #expect(garage.home.told.dropFirst() == [hasAlert ? "clear motion" : "seeing motion"])
  }

  @Test(arguments: ["unavailable", "offline", "unknown"])
  func aSensorThatSaysItIsDeadIsNoNo(word: String) throws {
    let garage = RuledGarage(
      RuledGarage.night.with(["if": "motion not detected"]), RuledGarage.arrive, door: "open")
    garage.home.say("car", "home")
    try garage.home.watch()
    garage.home.say("motion", word)
    garage.home.pass(100)
    garage.move(to: "closed")
    for state in [word, "home"] { garage.home.say("car", state) }
    #expect(garage.presses() == [])
  }

  @Test func aRuleThatHasFiredStaysSoWhenItsStepsAreEdited() throws {
    let rule: JSONValue = ["name": "away", "when": "car away", "do": "close left"]
    let garage = RuledGarage(rule, door: "open")
    try garage.home.watch()
    garage.home.pass(30)
    garage.move(to: "open")
    garage.configure([rule.with(["do": ["set lamp on", "close left"]])], door: nil)
    garage.home.pass(30)
    #expect(garage.presses() == ["CLOSE"] && garage.lamp() == [])
  }

  @Test func closeAllWaitsForADoorThatIsStillMoving() throws {
    let home = Household()
    let doors = [ReedDoor(isOpen: true, in: home), ReedDoor("right", isOpen: false, in: home)]
    home.configure([
      "doors": .array(doors.map { $0.entry() }),
      "rules": [
        ["name": "all", "when": "left open for 20s", "do": "close --all", "unwarned": true]
      ],
    ])
    try home.watch()
    home.pass(17)
    doors[1].press()
    home.pass(40)
    #expect(doors.map(\.height) == [0, 0])
  }

  @Test func aDoorWhoseClosedIsOnlyAssumedIsClosedOnTime() throws {
    let home = Household()
    home.broker.retained["top"] = "OFF"
    home.configure([
      "doors": [["name": "left", "command_topic": "set", "open_sensor": ["topic": "top"]]],
      "rules": [RuledGarage.night.with(["when": "left open for 10s", "unwarned": true])],
    ])
    let presses = home.listen(to: "set")
    try home.watch()
    home.say("top", "ON")
    home.pass(11)
    #expect(presses() == ["CLOSE"])
  }

  @Test func anObstructionIsToldOnceAndItFiresWhenThatEnds() throws {
    let garage = RuledGarage(RuledGarage.night, door: "open")
    garage.home.say("beam", "obstructed")
    try garage.home.watch()
    garage.home.pass(1000)
    #expect(garage.home.told == ["rule left"] && garage.buzzes() == [])
    garage.home.say("beam", "clear")
    garage.home.pass(6)
    #expect(garage.presses() == ["CLOSE"])
  }

  @Test(arguments: [false, true])
  func aFailedCloseIsToldAndNeverRepeatedUntilTheDoorIsSeenClosed(isKilled: Bool) throws {
    let garage = RuledGarage(RuledGarage.night, door: "open")
    garage.closesTo = "open"
    let watcher = try garage.home.watch()
    garage.home.pass(isKilled ? 66 : 100)
    _ = try garage.restart(watcher)
    garage.home.pass(100)
    garage.home.machine.reboot()
    garage.home.machine.wallOffset += 30 * 86400
    try garage.home.watch()
    try garage.home.hold(.off)
    garage.home.pass(200)
    #expect(garage.presses() == ["CLOSE"] && garage.home.told == ["rule left"])
    garage.move(to: "closed")
    garage.move(to: "open")
    garage.home.pass(70)
    #expect(garage.presses() == ["CLOSE", "CLOSE"])
  }

  @Test(arguments: [false, true], [false, true])
  func aStopCallsItOffForGood(isElsewhere: Bool, isKilled: Bool) throws {
    let garage = RuledGarage(RuledGarage.night, door: "open")
    let (other, watcher) = (garage.neighbour(), try garage.home.watch())
    garage.home.pass(61)
    if isKilled { watcher.program.process.kill() }
    try (isElsewhere ? other : garage.home).run(.stop, "left")
    try garage.home.watch()
    garage.home.pass(500)
    #expect(garage.presses() == [] && garage.home.told == ["rule left"])
    #expect(try garage.home.run(.close, "left") == .done)
  }

  @Test func anotherMachineNeverTriesAfterAFailure() throws {
    let garage = RuledGarage(RuledGarage.night, door: "open")
    garage.closesTo = "open"
    let watcher = try garage.home.watch()
    garage.home.pass(100)
    watcher.program.process.kill()
    garage.home.broker.clockOffset += 86400
    try garage.neighbour(rules: [RuledGarage.night]).watch()
    garage.home.pass(500)
    #expect(garage.presses() == ["CLOSE"])
  }

  @Test func aPersonsFailedCloseKeepsItOffToo() throws {
    let garage = RuledGarage(RuledGarage.night, door: "open")
    garage.closesTo = "open"
    try garage.home.watch()
    #expect(try garage.home.run(.close, "left") == .unconfirmed)
    garage.home.pass(500)
    #expect(garage.presses() == ["CLOSE"] && garage.home.told == ["rule left"])
  }

  @Test func aLampComesOnOnceAcrossRestartsAndRenames() throws {
    let garage = RuledGarage(RuledGarage.lamp)
    let watcher = try garage.home.watch()
    garage.move(to: "open")
    _ = try garage.restart(watcher)
    garage.configure([RuledGarage.lamp.with(["name": "light"])], door: nil)
    garage.home.pass(10)
    #expect(garage.lamp() == ["on"])
    garage.move(to: "closed")
    garage.move(to: "open")
    #expect(garage.lamp() == ["on", "on"])
  }

  @Test func aWatcherThatFindsItsConditionFalseRearmsIt() throws {
    let garage = RuledGarage(RuledGarage.lamp)
    try garage.home.watch()
    for state in ["opening", "stopped"] { garage.home.say("left/state", state) }
    garage.home.pass(15)
    garage.home.machine.reboot()
    garage.move(to: "closed")
    let watcher = try garage.home.watch()
    garage.home.pass(100)
    #expect(watcher.states(of: "left") == ["closed"])
    garage.move(to: "open")
    #expect(garage.lamp() == ["on", "on"])
  }

  @Test func itKeepsToItsHours() throws {
    let garage = RuledGarage(RuledGarage.night.with(["between": "22:00-06:00"]), door: "open")
    garage.setClock(21, 50)
    try garage.home.watch()
    garage.home.pass(595)
    #expect(garage.buzzes() == [])
    garage.home.pass(15)
    #expect(garage.presses() == ["CLOSE"])
  }

  @Test func itOpensOnlyOnAChangeThatItSaw() throws {
    let garage = RuledGarage(RuledGarage.arrive)
    garage.home.say("car", "home")
    let watcher = try garage.home.watch()
    garage.home.say("car", "home")
    garage.home.say("car", "away")
    watcher.program.process.suspend()
    garage.home.say("car", "home")
    garage.home.pass(15)
    watcher.program.process.resume()
    garage.home.pass(100)
    #expect(garage.presses() == [] && garage.home.told == ["rule left"])
    garage.home.say("car", "away")
    garage.home.say("car", "home")
    #expect(garage.presses() == ["OPEN"])
  }

  @Test func anOpenNeverWaitsForAnObstacleToGo() throws {
    let garage = RuledGarage(RuledGarage.arrive, door: "nonsense")
    try garage.home.watch()
    garage.home.pass(3)
    garage.home.say("car", "home")
    garage.home.say("left/state", "closed")
    garage.home.pass(100)
    #expect(garage.presses() == [] && garage.home.told == ["rule left"])
  }

  @Test func eachEventFiresAndTenInAMinutePause() throws {
    let garage = RuledGarage(["name": "ring", "when": "bell ring", "do": "set lamp on"])
    garage.home.say("bell", "ring")
    try garage.home.watch()
    garage.home.pass(3)
    for _ in 0..<15 {
      garage.home.say("bell", "ring", retain: false)
      garage.home.pass(2)
    }
    #expect(garage.lamp().count == 10 && garage.home.told == ["rule lamp"])
    garage.home.pass(3600)
    garage.home.say("bell", "ring", retain: false)
    #expect(garage.lamp().count == 11)
  }

  private static let bed: JSONValue = ["name": "bed", "at": "02:30", "do": "set lamp off"]

  @Test func aTimeOfDayFiresOnceWhateverTheClockAndRestartsDo() throws {
    let garage = RuledGarage(Self.bed)
    garage.setClock(2, 29)
    let watcher = try garage.home.watch()
    garage.home.pass(59)
    #expect(garage.lamp() == [])
    garage.home.pass(5)
    _ = try garage.restart(watcher)
    garage.setClock(2, 25)
    garage.home.pass(600)
    #expect(garage.lamp() == ["off"])
    garage.setClock(2, 29, day: 1)
    garage.home.pass(120)
    #expect(garage.lamp() == ["off", "off"] && garage.home.told == [])
  }

  @Test func aClockThatJumpsAwayAndBackBringsNoSecondFiring() throws {
    let garage = RuledGarage(Self.bed)
    garage.setClock(2, 29)
    try garage.home.watch()
    garage.home.pass(200)
    garage.setClock(9, 0, day: -400)
    garage.home.pass(80)
    garage.setClock(2, 29)
    garage.home.pass(200)
    #expect(garage.lamp() == ["off"])
  }

  @Test func aMissedTimeIsToldAndNotMadeUp() throws {
    let garage = RuledGarage(Self.bed)
    garage.setClock(2, 29)
    let watcher = try garage.home.watch()
    garage.home.pass(5)
    watcher.program.process.kill()
    garage.home.pass(120)
    _ = try garage.restart(try garage.home.watch())
    garage.home.pass(120)
    #expect(garage.lamp() == [] && garage.home.told == ["rule lamp"])
  }

  @Test(arguments: [(from: 0, to: 3600, hour: 2), (from: 3600, to: 0, hour: 2)])
  func summerTimeSkipsOrRepeatsNothingInSilence(change: (from: Int, to: Int, hour: Seconds)) throws
  {
    let garage = RuledGarage(Self.bed)
    garage.setClock(1, 25)
    let moment: Seconds = 20833 * 86400 + change.hour * 3600
    garage.home.machine.zone = { $0 < moment ? change.from : change.to }
    try garage.home.watch()
    garage.home.pass(4500)
    #expect(garage.lamp().count == (change.to == 0 ? 1 : 0))
    #expect(garage.home.told.count == (change.to == 0 ? 0 : 1))
  }

  @Test func atATimeOfDayAHeldDoorKeepsNoOtherStepFromRunning() throws {
    let garage = RuledGarage(Self.bed.with(["do": ["close --all", "set lamp off"]]), door: "open")
    garage.setClock(2, 29)
    try garage.home.watch()
    try garage.home.hold(.lasting(150))
    garage.home.pass(600)
    #expect(garage.presses() == [] && garage.lamp() == ["off"] && garage.home.told == [])
  }
}
