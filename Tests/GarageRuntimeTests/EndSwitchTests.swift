import GarageCore
import JSON
import SimulatedWorld
import Testing
import TextKit

/// Doors with a switch at each end, or only at the top. They travel for 10 s at most.
@Suite struct EndSwitchTests {
  let home = Household()
  let presses: () -> [String]

  init() { presses = home.listen(to: "set") }

  private func build(bottom: String?, top: String, _ keys: JSONValue = [:]) {
    home.broker.retained["top"] = top
    home.broker.retained["bottom"] = bottom
    var door: JSONValue = [
      "name": "left", "command_topic": "set", "travel_time": 10, "open_sensor": ["topic": "top"],
    ]
    if bottom != nil { door["closed_sensor"] = ["topic": "bottom"] }
    for member in keys.members ?? [] { door[member.key] = member.value }
    home.configure(["doors": [door]])
  }

  @Test(arguments: [
    ("ON", "OFF", DoorState.closed), ("OFF", "ON", .open), ("OFF", "OFF", .stopped),
    ("ON", "ON", .unknown), ("ON", "nan", .unknown), ("null", "OFF", .unknown),
  ])
  func twoSwitchesAtRest(bottom: String, top: String, state: DoorState) throws {
    build(bottom: bottom, top: top)
    #expect(try home.status()?.doorState == state)
  }

  @Test func aSwitchThatWasNeverHeardLeavesTheDoorUnknown() throws {
    build(bottom: "ON", top: "OFF")
    home.broker.retained["top"] = nil
    #expect(try home.run(.open, "left") == .noState && presses() == [])
  }

  @Test func betweenTheEndsItMovesAwayFromTheOneThatItLeft() throws {
    build(bottom: "ON", top: "OFF")
    let watcher = try home.watch()
    home.say("bottom", "OFF")
    #expect(try home.status()?.doorState == .opening)
    home.say("top", "ON")
    home.say("top", "OFF")
    home.pass(10)
    #expect(try home.status()?.doorState == .stopped)
    home.say("bottom", "ON")
    home.pass(130)
    #expect(
      watcher.states(of: "left") == ["closed", "opening", "open", "closing", "stopped", "closed"])
  }

  @Test func aDoorThatLeftAnEndDuringAShortOutageIsOnItsWay() throws {
    build(bottom: "ON", top: "OFF")
    let watcher = try home.watch()
    home.broker.restart(with: ["bottom": "OFF", "top": "OFF"])
    home.pass(3)
    #expect(watcher.states(of: "left") == ["closed", "unknown", "opening"])
    home.pass(10)
    #expect(watcher.states(of: "left").last == "stopped")
  }

  @Test func twoSwitchesInOneMessageChangeTogether() throws {
    home.broker.retained["io"] = #"{"low":1,"high":0}"#
    func key(_ path: JSONValue) -> JSONValue {
      ["topic": "io", "json_path": path, "payload_on": 1, "payload_off": 0]
    }
    home.configure([
      "doors": [["name": "left", "closed_sensor": key("low"), "open_sensor": key("high")]]
    ])
    let watcher = try home.watch()
    home.say("io", #"{"low":0,"high":1}"#)
    #expect(watcher.states(of: "left") == ["closed", "open"] && watcher.warnings == [])
  }

  @Test(arguments: [
    ("top", DoorOutcome.confirmed(.open)), ("bottom", .unconfirmed(.reversed, .closed)),
    ("neither", .unconfirmed(.tooSlow, .opening)),
  ])
  func onlyTheFarSwitchConfirms(reached: String, outcome: DoorOutcome) throws {
    build(bottom: "ON", top: "OFF")
    let open = try home.begin(.door(DoorCommand(.open)), ["left"])
    home.pass(1)
    home.say("bottom", "OFF")
    home.pass(5)
    #expect(!open.hasEnded)
    home.say(reached, "ON")
    home.pass(10)
    #expect(open.results.map(\.outcome) == [outcome] && presses() == ["OPEN"])
  }

  @Test func aCommandThatJoinsMidwayDoesNotTakeTheDoorForStopped() throws {
    build(bottom: "OFF", top: "ON")
    try home.run(.close, "left", waits: false)
    home.say("top", "OFF")
    let close = try home.begin(.door(DoorCommand(.close)), ["left"])
    home.pass(6)
    home.say("bottom", "ON")
    home.pass(3)
    #expect(close.codes == [.done] && presses() == ["CLOSE"])
  }

  @Test(arguments: [true, false], [true, false])
  func onlyADirectionalDoorIsStoppedBetweenItsSwitches(isDirectional: Bool, isWatched: Bool) throws
  {
    build(bottom: "ON", top: "OFF", ["payload_stop": "STOP", "directional": .bool(isDirectional)])
    if isWatched { try home.watch() }
    #expect(try home.outcome(.stop) == .already(.closed))
    home.say("bottom", "OFF")
    #expect(try home.run(.stop, "left") == (isDirectional ? .done : .refused))
    #expect(presses() == (isDirectional ? ["STOP"] : []))
    guard isDirectional else { return }
    #expect(try home.outcome(.open, waits: false) == .sent)
  }

  @Test func offTheTopIsClosingAndThenAssumedClosed() throws {
    build(bottom: nil, top: "ON")
    let watcher = try home.watch()
    home.say("top", "OFF")
    home.pass(10)
    #expect(watcher.states(of: "left") == ["open", "closing", "closed"])
    #expect(try home.status()?.isAssumed == true)
    #expect(home.log.last == "left is closed (assumed)")
  }

  @Test(arguments: [(false, ExitCode.done), (true, .unconfirmed)])
  func notComingBackToTheTopConfirmsAClose(comesBack: Bool, code: ExitCode) throws {
    build(bottom: nil, top: "ON", ["assume_closed": true])
    let close = try home.begin(.door(DoorCommand(.close)), ["left"])
    home.pass(1)
    home.say("top", "OFF")
    home.pass(5)
    // This one never saw it leave, and must not take it for at rest.
    #expect(try home.run(.open, "left") == .refused && !close.hasEnded)
    if comesBack { home.say("top", "ON") }
    // Its travel time runs from when it left the top.
    home.pass(5)
    #expect(close.codes == [code] && presses() == ["CLOSE"])
    #expect(close.results.first?.message.contains("assumed") == !comesBack)
  }

  @Test func aCloseThatEndsAssumedClosedIsNeitherASuccessNorAFailedClose() throws {
    build(bottom: nil, top: "ON")
    for _ in 1...3 {
      home.say("top", "ON")
      let close = try home.begin(.door(DoorCommand(.close)), ["left"])
      home.pass(1)
      home.say("top", "OFF")
      home.pass(10)
      #expect(close.results.first?.outcome == .unconfirmed(.unmeasured, .closed))
    }
    #expect(try home.run(.close, "left", force: true) == .noState)
    #expect(try home.outcome(.open, waits: false) == .sent && presses().count == 4)
  }

  @Test func anAssumedClosedNeverLiftsTheBlockOnClosing() throws {
    build(bottom: nil, top: "ON")
    try home.watch()
    for _ in 1...2 { #expect(try home.run(.close, "left") == .unconfirmed) }
    home.say("top", "OFF")
    home.pass(20)
    #expect(try home.outcome(.close) == .unmeasured)
    home.say("top", "ON")
    #expect(try home.outcome(.close) == .refused(.failedTwice))
  }

  @Test func openingFromAnAssumedClosedObeysTheObstruction() throws {
    home.broker.retained["beam"] = "obstructed"
    build(bottom: nil, top: "OFF", ["obstruction_topic": "beam", "payload_toggle": "PRESS"])
    #expect(try home.outcome(.open) == .refused(.obstructed))
    #expect(try home.outcome(.trigger) == .refused(.obstructed))
  }

  @Test func aPressInMidTravelGivesAWatchersDoorMoreTime() throws {
    build(bottom: nil, top: "OFF", ["directional": true, "payload_stop": "STOP"])
    let watcher = try home.watch()
    for verb in [DoorVerb.open, .stop, .open] {
      #expect(try home.run(verb, "left", waits: false) == .done)
      home.pass(4)
    }
    #expect(!watcher.states(of: "left").dropFirst().contains("closed"))
  }

  @Test func eachSwitchMustKeepReporting() throws {
    build(bottom: "ON", top: "OFF", ["expire_after": 30])
    let watcher = try home.watch()
    for _ in 1...6 {
      home.pass(9)
      home.say("top", "OFF")
    }
    #expect(watcher.states(of: "left") == ["closed", "unknown"])
  }
}
