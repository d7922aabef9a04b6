import GarageCore
import JSON
import SimulatedWorld
import Testing
import TextKit

/// Which word of a device is the newest, and what happens when nobody can tell.
@Suite struct KnowingTests {
  let home = Household()

  private func reconnect() {
    home.broker.restart(with: home.broker.retained)
    home.pass(5)
  }

  @Test(arguments: [(3.6, DoorOutcome.already(.open)), (9, .unanswered)])
  func aPressWaitsForTheDeviceThatWasAsked(delay: Seconds, outcome: DoorOutcome) throws {
    let presses = home.listen(to: "cmnd/g/POWER")
    _ = home.listen(to: "cmnd/g/STATUS") { [home] _ in
      home.world.after(delay) {
        home.broker.publish("stat/g/STATUS10", #"{"StatusSNS":{"Switch1":"OFF"}}"#)
      }
    }
    home.broker.retained = ["tele/g/LWT": "Online", "tele/g/SENSOR": #"{"Switch1":"ON"}"#]
    let door: JSONValue = [
      "name": "left", "preset": "tasmota", "id": "g", "state_closed": "ON", "state_open": "OFF",
    ]
    home.configure(["doors": [door]])
    #expect(try home.outcome(.open) == outcome)
    #expect(presses() == [])
  }

  @Test(arguments: [(true, false), (false, true)])
  func aSilentDoorIsSentToOnlyIfDirectionalOrForced(isDirectional: Bool, isForced: Bool) throws {
    let presses = home.listen(to: "left/set")
    let keys: JSONValue = ["request_topic": "left/get", "directional": .bool(isDirectional)]
    home.configure(["doors": [home.door("left", "closed", keys)]])
    #expect(try home.run(.open, "left", force: isForced, waits: false) == .done)
    #expect(presses() == ["OPEN"])
  }

  @Test func aDeadControllerStaysDeadAfterAReconnect() throws {
    home.broker.retained["a"] = "online"
    home.configure([
      "doors": [home.door("left", "closed", ["availability_topic": "a"])],
      "notifiers": [Household.hook], "alerts": [["device": "left", "state": "offline"]],
    ])
    let watcher = try home.watch()
    home.say("a", "offline", retain: false)
    reconnect()
    #expect(watcher.states(of: "left") == ["closed", "offline", "unknown"])
    #expect(try home.run(.close, "left") == .noState)
    #expect(home.told == ["alert left"])

    home.say("left/state", "closed")
    #expect(try home.status()?.doorState == .closed)
  }

  @Test func aWatchersLiveOnlineBeatsARetainedOfflineUntilItReconnects() throws {
    let presses = home.listen(to: "left/set")
    home.broker.retained["a"] = "offline"
    home.configure(["doors": [home.door("left", "open", ["availability_topic": "a"])]])
    try home.watch()
    home.say("a", "online", retain: false)
    home.say("left/state", "closed")
    #expect(try home.run(.open, "left", waits: false) == .done && presses() == ["OPEN"])
    reconnect()
    #expect(try home.status()?.state == .unknown)
  }

  /// Only the leader answers. What another has heard reaches a command as stored doubt.
  @Test(arguments: [false, true])
  func aWatcherThatHasOnlyTheStoreLosesToOneThatHeardMore(isFirst: Bool) throws {
    home.configure(["doors": [home.door()]])
    let presses = home.listen(to: "left/set")
    let watchers = [try home.watch(), try home.watch("left")].map(\.program.process)
    let deaf = watchers[isFirst ? 0 : 1]
    deaf.isLagging = true
    home.say("left/state", "open", retain: false)
    deaf.isLagging = false
    home.pass(15)
    #expect(try home.status()?.doorState == (isFirst ? .unknown : .open))
    #expect(try home.run(.open, "left") == (isFirst ? .noState : .done))
    #expect(presses() == [])
  }

  @Test func aWaitThatReconnectsAsksTheWatcherAgain() throws {
    home.configure(["doors": [home.door("left", "open")]])
    try home.watch()
    home.say("left/state", "closing", retain: false)
    let wait = try home.wait("left", "open")
    home.broker.disconnect(home.broker.sessions[1])
    home.pass(5)
    #expect(wait.codes == [])
    home.say("left/state", "open")
    #expect(wait.codes == [.done])
  }

  @Test func aMessageIsAppliedWhole() throws {
    let keys: JSONValue = [
      "json_path": "door", "availability": [["topic": "left/state", "json_path": "link"]],
    ]
    home.configure(["doors": [home.door("left", #"{"door":"closed","link":"offline"}"#, keys)]])
    let (watcher, wait) = (try home.watch(), try home.wait("left", "closed"))
    home.say("left/state", #"{"door":"open","link":"online"}"#)
    #expect(watcher.states(of: "left") == ["offline", "open"] && wait.codes == [])
  }

  @Test func aReadWaitsForAnOfflineThatTheBrokerSendsLate() throws {
    home.broker.retained["a"] = "offline"
    home.broker.retainedDelay = 0.2
    home.configure(["doors": [home.door("left", "closed", ["availability_topic": "a"])]])
    #expect(try home.status()?.state == .offline)
    // Now that it is known to be retained, it is worth a longer wait.
    home.broker.retainedDelay = 0.9
    #expect(try home.status()?.state == .offline)
  }

  @Test func aTopicThatRetainedNothingCostsNoSecondWait() throws {
    home.configure(["doors": [home.door("left", "closed", ["availability_topic": "a"])]])
    #expect(try (0.3...0.35).contains(home.time { _ = try home.status() }))
    #expect(try home.time { _ = try home.status() } < 0.05)
  }

  @Test func aReadThatAWatcherCanAnswerTakesOneRoundTripAndNoConnection() throws {
    home.configure(["doors": [home.door()]])
    try home.watch()
    home.broker.latency = 0.1
    var status: DeviceStatus?
    #expect(try home.time { status = try home.status() } < 0.21)
    #expect(status?.doorState == .closed && status?.origin == .retained)
    #expect(home.doorSessions.count == 1)
  }

  @Test func aReadGivesAFrozenWatcherOneSecond() throws {
    home.configure(["doors": [home.door()]])
    try home.watch().program.process.suspend()
    var status: DeviceStatus?
    #expect(try home.time { status = try home.status() } < 1.1)
    #expect(status?.doorState == .closed)
  }
}
