import GarageCore
import JSON
import SimulatedWorld
import Testing

/// What one process has heard holds for the next.
@Suite struct StoredDoubtTests {
  let home = Household()

  /// A watcher hears `news`, none of it retained, and is killed.
  private func overhear(_ news: KeyValuePairs<String, String>) throws {
    let watcher = try home.watch()
    for (topic, payload) in news { home.say(topic, payload, retain: false) }
    watcher.program.process.kill()
    home.pass(30)
  }

  @Test func anOverruledStateIsUnknownUntilTheDoorSpeaks() throws {
    home.configure(["doors": [home.door()]])
    try overhear(["left/state": "open"])
    #expect(try home.status()?.state == .unknown && home.run(.open, "left") == .noState)
    #expect(try home.watch().states(of: "left") == [])
    home.say("left/state", "closed", retain: false)
    #expect(try home.status()?.doorState == .closed)
  }

  @Test func whatAWatcherOfRelease1HasJustHeardIsNotForgotten() throws {
    home.configure(["doors": [home.door()]])
    try overhear(["left/state": "open"])
    for path in home.machine.paths where path.contains("/doors/") { home.machine[path] = nil }
    #expect(try home.status()?.state == .unknown)
    home.pass(3600)
    #expect(try home.status()?.state == .unknown)
  }

  @Test func noTimeShowsThatSomebodyElsesCloseGotToTheBottom() throws {
    let door = ReedDoor(isOpen: true, in: home)
    home.configure(["doors": [door.entry()]])
    let watcher = try home.watch()
    home.say("left/set", "PRESS", retain: false)
    watcher.program.process.kill()
    home.pass(3)
    door.press()
    home.pass(3600)
    #expect(try home.outcome(.close) == .refused(.mayStandAnywhere) && door.presses == 2)
  }

  @Test func aWatcherStillKnowsWhereAnEditedDoorWasPressed() throws {
    let door = ReedDoor(isOpen: true, in: home)
    home.configure(["doors": [door.entry()]])
    try home.watch()
    home.configure(["doors": [door.entry(["title": "Left"])]])
    home.pass(30)
    home.say("left/set", "PRESS", retain: false)
    home.pass(3)
    door.press()
    home.pass(30)
    #expect(try home.outcome(.close) == .refused(.mayStandAnywhere) && door.presses == 2)
  }

  @Test func aNewerReleasesAlertsAreLeftAlone() throws {
    home.configure([
      "doors": [home.door()], "notifiers": [Household.hook],
      "alerts": [["device": "left", "state": "open"]],
    ])
    let first = try home.watch()
    home.say("left/state", "open")
    first.program.process.kill()
    let path = try #require(
      home.machine.paths.first { home.machine[$0]?.contains("outbox") == true })
    home.machine[path] = #"{"version":2}"#
    try home.watch()
    for state in ["closed", "open"] { home.say("left/state", state) }
    home.pass(5)
    #expect(home.machine[path] == #"{"version":2}"# && home.told.count > 1)
  }

  @Test func aDoorThatLeavesLateHasItsWholeTravel() throws {
    home.configure(["doors": [home.door("left", "closed", ["payload_toggle": "GO"])]])
    #expect(try home.outcome(.trigger) == .sent)
    home.pass(8)
    #expect(try home.status()?.doorState == .closed)
    home.say("left/state", "open")
    home.pass(3)
    #expect(try home.run(.close, "left", waits: false) == .refused)
    home.pass(8)
    #expect(try home.outcome(.close, waits: false) == .sent)
  }

  /// It has its `open` only from an earlier watcher, and the broker still retains `closed`.
  private func watcherWithAnInheritedState() throws -> Household.Run {
    home.configure(["doors": [home.door()]])
    let first = try home.watch()
    home.say("left/state", "open", retain: false)
    home.pass(30)
    let second = try home.watch()
    #expect(second.states(of: "left") == ["open"])
    first.program.process.kill()
    // As from a process that has reconnected since.
    let path = try #require(home.machine.paths.first { $0.hasSuffix("-doubt.json") })
    home.machine[path] = home.machine[path]?.replacing("lapsed", with: "doubted")
    return second
  }

  @Test func aWatcherThatLagsKeepsADoubtWhichAgreesWithIt() throws {
    let second = try watcherWithAnInheritedState()
    second.program.process.isLagging = true
    home.pass(3)
    second.program.process.isLagging = false
    home.pass(70)
    second.program.process.kill()
    #expect(try home.status()?.state == .unknown)
  }

  @Test func aWatcherKeepsTheDoubtBehindAStateThatAnotherGaveIt() throws {
    let second = try watcherWithAnInheritedState()
    home.configure(["doors": [home.door("left", "closed", ["title": "Left"])]])
    home.pass(70)
    second.program.process.kill()
    #expect(try home.status()?.state == .unknown)
  }

  @Test func aDoorThatFlapsCountsAsMovingThoughFewChangesAreEntered() throws {
    home.configure(["doors": [home.door()]])
    try home.watch()
    for _ in 1...40 {
      for state in ["closed", "open"] { home.say("left/state", state) }
      #expect(try home.run(.close, "left", waits: false) == .refused)
    }
  }

  @Test(arguments: ["opening", "closed"])
  func anOlderDoubtDoesNotReplaceWhatAWatcherHasHeard(first: String) throws {
    home.configure(["doors": [home.door("left", first, ["availability_topic": "link"])]])
    let watcher = try home.watch()
    home.say("link", "online", retain: false)
    let path = try #require(home.machine.paths.first { $0.hasSuffix("-doubt.json") })
    let older = home.machine[path]
    home.say("left/state", "opening")
    home.say("left/state", "open", retain: false)
    home.broker.stop()
    // As from a process that has missed the `open`.
    home.machine[path] = older
    home.broker.start()
    home.pass(5)
    #expect(watcher.states(of: "left").suffix(3) == ["opening", "open", "unknown"])
  }

  @Test func aStopToASilentDoorThatReportsByItselfIsNotConfirmed() throws {
    let keys: JSONValue = ["expire_after": 20, "directional": true, "payload_stop": "STOP"]
    home.configure(["doors": [home.door("left", nil, keys)]])
    #expect(try home.run(.stop, "left") == .unconfirmed)
  }

  @Test func anEditOfTheDoorKeepsItsDoubt() throws {
    home.configure(["doors": [home.door()]])
    let watcher = try home.watch()
    home.say("left/state", "open", retain: false)
    #expect(try home.outcome(.open) == .already(.open))
    home.configure(["doors": [home.door("left", "closed", ["title": "Left"])]])
    home.pass(5)
    watcher.program.process.kill()
    #expect(try home.status()?.state == .unknown)
  }

  @Test func aNewRetainedStateEndsTheDoubt() throws {
    home.configure(["doors": [home.door()]])
    try overhear(["left/state": "opening"])
    for state in [DoorState.open, .closed] {
      home.say("left/state", state.rawValue)
      #expect(try home.status()?.doorState == state)
    }
  }

  @Test(arguments: [true, false]) func aCommandLearnsWhetherItsDoorRetains(retains: Bool) throws {
    let home = home
    _ = home.listen(to: "left/set") { _ in
      home.broker.publish("left/state", "closed", retain: retains)
    }
    home.configure(["doors": [home.door("left", "open")]])
    #expect(try home.run(.close, "left") == .done)
    home.broker.retained["left/state"] = "open"
    #expect(try home.status()?.doorState == (retains ? .open : .unknown))
  }

  @Test func aDeathOutlivesItsWatcherUntilTheStoreChanges() throws {
    home.broker.retained["link"] = "online"
    home.configure(["doors": [home.door("left", "closed", ["availability_topic": "link"])]])
    try overhear(["link": "offline"])
    #expect(try home.status()?.state == .unknown)
    home.say("left/state", "open")
    #expect(try home.status()?.doorState == .open)
  }

  @Test(arguments: ["clear", nil]) func anObstructionStands(retained: String?) throws {
    home.broker.retained["beam"] = retained
    home.configure(["doors": [home.door("left", "open", ["obstruction_topic": "beam"])]])
    try overhear(["beam": "obstructed"])
    #expect(try home.outcome(.close) == .refused(.obstructed))
    try overhear(["beam": "clear"])
    #expect(try home.outcome(.close, waits: false) == .sent)
  }

  @Test func underExpiryARetainedStateNeedsAWitnessAndStaysExpired() throws {
    home.configure(["doors": [home.door("left", "closed", ["expire_after": 20])]])
    #expect(try home.status()?.state == .unknown)
    let watcher = try home.watch()
    #expect(try home.status()?.doorState == .closed)
    home.pass(21)
    watcher.program.process.kill()
    try home.watch()
    #expect(try home.status()?.state == .unknown)
  }

  @Test(arguments: [(3.0, false, false), (11, false, true), (3, true, true)])
  func aDoorThatWasJustClosedIsOnItsWayUp(age: Double, saysOpening: Bool, isPressed: Bool) throws {
    let keys: JSONValue = saysOpening ? ["state_opening": "opening"] : [:]
    home.configure(["doors": [home.door("left", "closed", keys)]])
    _ = try home.status()
    home.pass(age)
    home.say("left/state", "open")
    #expect(try home.run(.close, "left", waits: false) == (isPressed ? .done : .refused))
  }

  @Test(arguments: [DoorVerb.close, .trigger])
  func aClosedWithoutAWitnessStillShowsThatTheDoorHasJustSetOff(verb: DoorVerb) throws {
    let keys: JSONValue = ["expire_after": 20, "payload_toggle": "GO"]
    home.configure(["doors": [home.door("left", "closed", keys)]])
    #expect(try home.status()?.state == .unknown)
    home.pass(3)
    home.say("left/state", "open")
    #expect(try home.run(verb, "left", force: true, waits: false) == .refused)
    home.pass(10)
    #expect(try home.run(verb, "left", force: true, waits: false) == .done)
  }

  @Test func aMovementThatCannotBeShownStillRefusesATrigger() throws {
    let keys: JSONValue = ["availability_topic": "link", "payload_toggle": "GO"]
    home.configure(["doors": [home.door("left", "opening", keys)]])
    home.say("link", "LOST")
    #expect(try home.outcome(.trigger) == .refused(.moving(.unknown)))
  }

  @Test func aDeathOutlivesTheBrokersStoreUntilTheDoorSpeaks() throws {
    let keys: JSONValue = ["availability_topic": "link", "payload_toggle": "GO"]
    home.configure(["doors": [home.door("left", "closed", keys)]])
    let watcher = try home.watch()
    home.say("link", "offline")
    home.broker.restart(with: ["left/state": "closed"])
    home.pass(5)
    #expect(try home.outcome(.trigger) == .mayBeOffline)
    watcher.program.process.kill()
    #expect(try home.outcome(.trigger) == .mayBeOffline)
    #expect(try home.run(.trigger, "left", force: true) == .done)
    home.say("left/state", "open")
    #expect(try home.status()?.doorState == .open)
  }

  @Test(arguments: [10.0, 22])
  func aStoredDoubtGivesAWatchersStateNoMoreTime(outage: Double) throws {
    let keys: JSONValue = ["expire_after": 20, "availability_topic": "link"]
    home.configure(["doors": [home.door("left", "open", keys)]])
    let watcher = try home.watch()
    home.say("link", "online", retain: false)
    home.say("left/state", "open")
    let heard = home.world.now
    home.broker.stop()
    home.pass(1)
    // As from a process that had heard something more.
    let path = try #require(home.machine.paths.first { $0.hasSuffix("-doubt.json") })
    var doubt = try JSONValue(parsing: Array((home.machine[path] ?? "").utf8))
    doubt["retained"]?["left/other"] = []
    home.machine[path] = doubt.compact
    home.pass(outage - 1)
    home.broker.start()
    home.world.run(for: 60) { watcher.times("up").count == 2 }
    home.pass(max(0.5, heard + 21 - home.world.now))
    #expect(watcher.states(of: "left").last == "unknown")
  }

  @Test func aCommandDoesNotJoinOneThatAnotherProcessHeardGoWrong() throws {
    home.configure(["doors": [home.door("left", "open")]])
    _ = try home.begin(.door(DoorCommand(.close)), ["left"])
    home.pass(1)
    for state in ["closing", "opening"] { home.say("left/state", state, retain: false) }
    #expect(try home.outcome(.close, waits: false) == .refused(.wentWrong(.opening)))
  }

  @Test(arguments: [true, false]) func aStopToADoorWithoutAStateEndsSoon(answers: Bool) throws {
    let (home, keys) = (home, ["directional": true, "payload_stop": "STOP"] as JSONValue)
    _ = home.listen(to: "left/set") { _ in
      home.world.after(1) { if answers { home.broker.publish("left/state", "stopped") } }
    }
    home.configure(["doors": [home.door("left", nil, keys)]])
    #expect(try home.outcome(.stop) == (answers ? .confirmed(.stopped) : .sentBlind))
  }

  @Test func aMovementWithoutAWitnessKeepsACommandFromExiting0() throws {
    let keys: JSONValue = ["expire_after": 20, "directional": true, "payload_stop": "STOP"]
    home.configure(["doors": [home.door("left", "closing", keys)]])
    #expect(try home.run(.stop, "left") == .unconfirmed)
    #expect(try home.run(.open, "left", force: true, waits: false) == .done)
    home.pass(4)
    #expect(try home.outcome(.open, waits: false) == .refused(.wentWrong(.closing)))
  }

  @Test func whatIsNotUnderstoodIsNotFine() throws {
    let keys: JSONValue = ["obstruction_topic": "beam", "availability_topic": "link"]
    home.configure(["doors": [home.door("left", "open", keys)]])
    home.say("beam", "ON")
    #expect(try home.outcome(.close) == .refused(.mayBeObstructed))
    home.say("link", "LOST")
    #expect(try home.status()?.state == .unknown)
  }
}
