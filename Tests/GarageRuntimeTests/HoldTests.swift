import GarageCore
import SimulatedWorld
import Testing

struct HoldTests {
  private let garage = RuledGarage(RuledGarage.night, RuledGarage.arrive, door: "open")

  @Test(arguments: [false, true]) func itCallsOffAWarningAndOutlivesARestart(isElsewhere: Bool)
    throws
  {
    let (other, watcher) = (garage.neighbour(), try garage.home.watch())
    garage.home.pass(61)
    #expect(try (isElsewhere ? other : garage.home).hold(.lasting(600)))
    garage.home.pass(1)
    #expect(garage.buzzes() == ["ON", "OFF"])
    _ = try garage.restart(watcher)
    garage.home.pass(590)
    #expect(garage.buzzes().count == 2)
    garage.home.pass(25)
    #expect(garage.presses() == ["CLOSE"] && garage.home.told == [])
  }

  @Test func peoplesCommandsIgnoreItAndRulesThatOpenDoNot() throws {
    try garage.home.watch()
    try garage.home.hold(.lasting(600))
    #expect(try garage.home.run(.close, "left") == .done)
    garage.home.say("car", "home")
    garage.home.pass(700)
    #expect(garage.presses() == ["CLOSE"])
  }

  @Test(arguments: [false, true]) func withNoTimeItLastsUntilTheNextClosing(isElsewhere: Bool)
    throws
  {
    garage.move(to: "closed")
    try garage.home.watch()
    try (isElsewhere ? garage.neighbour() : garage.home).hold(.untilClosed)
    garage.home.pass(30)
    // The contact bounces as the door sets off.
    for state in ["opening", "closed", "opening", "open"] { garage.home.say("left/state", state) }
    garage.home.pass(500)
    #expect(garage.presses() == [])
    garage.move(to: "closed")
    garage.move(to: "open")
    garage.home.pass(70)
    #expect(garage.presses() == ["CLOSE"])
  }

  @Test func aMachineThatWasAwayLearnsOfItsEnd() throws {
    let watcher = try garage.home.watch()
    try garage.home.hold(.untilClosed)
    watcher.program.process.kill()
    try garage.neighbour().hold(.off)
    try garage.home.watch()
    garage.home.pass(70)
    #expect(garage.presses() == ["CLOSE"])
  }

  @Test func aWatcherPutsBackWhatTheBrokerHasLost() throws {
    garage.configure([], door: nil)
    try garage.home.watch()
    garage.home.broker.stop()
    #expect(try !garage.home.hold(.untilClosed))
    garage.home.broker.start()
    garage.home.pass(60)
    #expect(garage.home.broker.records.count == 1)
    garage.home.broker.restart(with: ["left/state": "open"])
    garage.home.pass(60)
    let other = garage.neighbour(rules: [RuledGarage.night])
    let watcher = try other.watch()
    garage.home.pass(300)
    #expect(!watcher.events.contains { if case .command = $0.event { true } else { false } })
    #expect(garage.home.broker.records.count == 1)
  }

  @Test(
    arguments: [
      ["left/set": "left/push"], ["left": "north", "/set": "/push"], ["//broker": "//other"],
    ], [false, true])
  func itFollowsItsDoorThroughAnEdit(edit: [String: String], isWatched: Bool) throws {
    let (machine, path) = (garage.home.machine, Garagectl.configPath)
    if isWatched { try garage.home.watch() }
    try garage.home.hold(.untilClosed)
    garage.home.broker.retained = ["left/state": "open"]
    var text = machine[path] ?? ""
    for (old, new) in edit { text = text.replacing(old, with: new) }
    machine[path] = text.replacing("north/state", with: "left/state")
    if !isWatched { try garage.home.watch() }
    garage.home.pass(300)
    #expect(garage.buzzes() == [])
    try garage.home.hold(.off, edit["left"] ?? "left")
    garage.home.pass(70)
    #expect(garage.buzzes().first == "ON")
  }

  @Test func noWrongClockBringsBackOneThatIsOver() throws {
    garage.move(to: "closed")
    try garage.home.watch()
    try garage.home.hold(.lasting(600))
    garage.home.pass(700)
    garage.home.machine.reboot()
    garage.home.machine.wallOffset -= 86400
    try garage.home.watch()
    garage.move(to: "open")
    garage.home.pass(70)
    #expect(garage.presses() == ["CLOSE"])
  }

  @Test func theBrokerKeepsOneThatAWrongClockWouldCutShort() throws {
    try garage.home.hold(.lasting(600))
    garage.home.machine.reboot()
    garage.home.machine.wallOffset += 86400
    try garage.home.watch()
    garage.home.pass(590)
    #expect(garage.buzzes() == [])
    garage.home.pass(30)
    #expect(garage.presses() == ["CLOSE"])
  }

  @Test func manyHoldsLeaveFewRecords() throws {
    for _ in 0..<30 { try garage.home.hold(.untilClosed) }
    #expect(garage.home.broker.records.count <= Holds.mostEnded + 2)
  }
}
