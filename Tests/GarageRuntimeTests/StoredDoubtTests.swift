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

  @Test func aDoorThatFlapsCountsAsMovingThoughFewChangesAreEntered() throws {
    home.configure(["doors": [home.door()]])
    try home.watch()
    for _ in 1...40 {
      for state in ["closed", "open"] { home.say("left/state", state) }
      #expect(try home.run(.close, "left", waits: false) == .refused)
    }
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

  @Test func whatIsNotUnderstoodIsNotFine() throws {
    let keys: JSONValue = ["obstruction_topic": "beam", "availability_topic": "link"]
    home.configure(["doors": [home.door("left", "open", keys)]])
    home.say("beam", "ON")
    #expect(try home.outcome(.close) == .refused(.mayBeObstructed))
    home.say("link", "LOST")
    #expect(try home.status()?.state == .unknown)
  }
}
