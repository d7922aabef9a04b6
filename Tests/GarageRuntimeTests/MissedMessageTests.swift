import GarageCore
import JSON
import SimulatedWorld
import Testing
import TextKit

/// A broker drops messages for a client that lags, and keeps its link.
@Suite struct MissedMessageTests {
  let home = Household()

  private func configure(_ door: JSONValue) {
    home.configure([
      "doors": [door], "notifiers": [Household.hook],
      "alerts": [["device": "left", "state": "open"]],
    ])
  }

  private func miss(_ state: String, by watcher: Household.Run) {
    miss([("left/state", state)], by: watcher)
  }

  private func miss(_ messages: [(String, String)], retain: Bool = true, by watcher: Household.Run)
  {
    watcher.program.process.isLagging = true
    for (topic, payload) in messages { home.broker.publish(topic, payload, retain: retain) }
    watcher.program.process.isLagging = false
    home.pass(0.5)
  }

  @Test func aWatcherChecksBeforeItVouches() throws {
    configure(home.door("left", "open"))
    let watcher = try home.watch()
    home.say("left/state", "closed")
    miss("open", by: watcher)
    #expect(try home.status()?.doorState == .open)
    #expect(watcher.states(of: "left") == ["open", "closed", "open"])
  }

  @Test func openDoesNotCloseTheDoorThatAWatcherTookForClosed() throws {
    let presses = home.listen(to: "left/set")
    configure(home.door())
    let watcher = try home.watch()
    home.say("left/state", "closed")
    miss("open", by: watcher)
    #expect(try home.run(.open, "left") == .done)
    #expect(presses() == [])
  }

  @Test func withinAMinuteItFindsOutByItselfAndAlerts() throws {
    configure(home.door())
    let watcher = try home.watch()
    miss("open", by: watcher)
    home.pass(65)
    #expect(watcher.states(of: "left") == ["closed", "open"] && home.told == ["alert left"])
  }

  @Test func aWatcherWhoseCheckIsDroppedTooDoesNotVouch() throws {
    configure(home.door())
    let watcher = try home.watch()
    watcher.program.process.isLagging = true
    home.say("left/state", "open")
    for _ in 1...4 { #expect(try home.status()?.doorState == .open) }
  }

  @Test func aDroppedReadBackDoesNotShowThatNothingIsRetained() throws {
    configure(home.door("left", nil))
    let watcher = try home.watch()
    home.pass(70)
    home.broker.publish("left/state", "closed", retain: true)
    watcher.program.process.isLagging = true
    home.pass(2)
    home.say("left/state", "open")
    #expect(try home.status()?.doorState == .open)
  }

  @Test func aWordFromBeforeTheStoreWasLostIsReadBackAgain() throws {
    configure(home.door())
    let watcher = try home.watch()
    home.broker.restart()
    home.pass(130)
    home.say("left/state", "closed")
    watcher.program.process.isLagging = true
    home.say("left/state", "open")
    #expect(try home.status()?.doorState == .open)
  }

  @Test func aDroppedEchoDoesNotHideALaterPress() throws {
    configure(home.door("left", "open"))
    let watcher = try home.watch()
    watcher.program.process.isLagging = true
    #expect(try home.outcome(.close, waits: false) == .sent)
    watcher.program.process.isLagging = false
    home.pass(30)
    home.say("left/set", "CLOSE", retain: false)
    #expect(try home.outcome(.close, waits: false) == .underWay)
  }

  @Test func aWatcherThatLaggedLearnsOfAnObstructionFromAnotherProcess() throws {
    home.broker.retained["beam"] = "clear"
    configure(home.door("left", "open", ["obstruction_topic": "beam"]))
    let watcher = try home.watch()
    watcher.program.process.isLagging = true
    let waiting = try home.wait("left", "closed")
    home.pass(3)
    home.say("beam", "obstructed", retain: false)
    waiting.program.process.kill()
    watcher.program.process.isLagging = false
    home.pass(70)
    #expect(watcher.warnings.contains("left is obstructed"))
    #expect(try home.outcome(.close) == .refused(.obstructed))
  }

  @Test func anUnchangedStoreIsNoNewsAfterALag() throws {
    configure(home.door("left", "open"))
    let watcher = try home.watch()
    for state in ["closed", "open", "closed"] { home.say("left/state", state) }
    watcher.program.process.isLagging = true
    home.pass(2)
    watcher.program.process.isLagging = false
    home.say("left/state", "open", retain: false)
    home.pass(10)
    #expect(watcher.states(of: "left").suffix(3) == ["closed", "open", "unknown"])
    // Nor is it the next time, when the read-back comes late.
    home.broker.publish("left/state", "open")
    home.pass(0.001)
    watcher.program.process.isLagging = true
    home.pass(2)
    watcher.program.process.isLagging = false
    home.pass(70)
    #expect(watcher.states(of: "left").last != "closed")
  }

  @Test func aWatcherThatLaggedLearnsFromTheLedgerUnasked() throws {
    configure(home.door("left", "closed"))
    try home.watch()
    let second = try home.watch()
    home.say("left/state", "open", retain: false)
    home.pass(30)
    second.program.process.isLagging = true
    home.say("left/state", "closed", retain: false)
    second.program.process.isLagging = false
    home.pass(10)
    #expect(second.states(of: "left") == ["closed", "open", "unknown"])
  }

  @Test func aWatcherThatLagsDoesNotCallADoorStuckThatOthersSawArrive() throws {
    configure(home.door("left", "open"))
    let watcher = try home.watch()
    let close = try home.begin(.door(DoorCommand(.close)), ["left"])
    home.pass(1)
    home.say("left/state", "closing", retain: false)
    watcher.program.process.isLagging = true
    home.say("left/state", "closed", retain: false)
    home.pass(12)
    watcher.program.process.isLagging = false
    #expect(try close.codes == [.done] && home.status()?.state == .unknown)
  }

  @Test func aWatcherThatLaggedDoesNotSpeakForADoorThatCanBeAsked() throws {
    configure(home.door("left", nil, ["request_topic": "left/get"]))
    let watcher = try home.watch()
    home.say("left/state", "open", retain: false)
    watcher.program.process.isLagging = true
    home.say("left/state", "closed", retain: false)
    watcher.program.process.isLagging = false
    #expect(try home.status()?.state == .unknown)
  }

  @Test func aWatcherThatReconnectsKnowsOfAPressThatItMissed() throws {
    home.broker.retained["left/top"] = "OFF"
    let keys: JSONValue = ["state_topic": .null, "open_sensor": ["topic": "left/top"]]
    configure(home.door("left", nil, keys))
    let watcher = try home.watch()
    let monitor = try #require(watcher.program.runtime).monitor
    monitor.disconnect(.broker)
    #expect(try home.run(.open, "left", waits: false) == .done)
    monitor.reconnect(.broker)
    home.pass(1)
    #expect(watcher.states(of: "left") == ["closed", "unknown", "opening"])
  }

  /// A door on Adafruit IO, whose last value is `state`. Returns the requests for that.
  private func configureFeed(_ state: @escaping () -> String) -> () -> [String] {
    let door: JSONValue = [
      "name": "left", "preset": "adafruit", "id": "left", "command_topic": "ada/feeds/left-set",
      "payload_toggle": "GO",
    ]
    let slow: JSONValue = ["name": "slow", "preset": "adabox", "id": "right"]
    home.configure([
      "broker": ["url": "mqtt://broker", "service": "adafruit"], "account": ["username": "ada"],
      "doors": [door, slow],
      "scenes": [["name": "night", "steps": ["open slow", "close left"]]],
    ])
    return home.listen(to: "ada/feeds/left/get") { [home] _ in
      home.world.after(0.05) { home.broker.publish("ada/feeds/left", state()) }
    }
  }

  @Test(arguments: [true, false])
  func aWatcherThatLaggedIsCorrectedWhereNothingIsRetained(hasSecond: Bool) throws {
    var state = "closed"
    _ = configureFeed { state }
    let watcher = try home.watch()
    if hasSecond { try home.watch() }
    home.pass(5)
    watcher.program.process.isLagging = true
    state = "open"
    home.say("ada/feeds/left", state, retain: false)
    watcher.program.process.isLagging = false
    if hasSecond { #expect(try home.status()?.doorState == .open) }
    #expect(try home.wait("left", "closed").codes == [])
  }

  @Test func aLaterStepOfASceneAsksForAStoredStateAgain() throws {
    let requests = configureFeed { "closed" }
    let run = try home.begin(.scene, ["night"])
    home.world.run(for: 60) { run.hasEnded }
    #expect(requests().count == 2)
  }

  @Test func aDroppedEchoDoesNotHideALaterPressWhereNothingIsRetained() throws {
    let (state, command) = ("ada/feeds/left", "ada/feeds/left-set")
    let keys: JSONValue = [
      "state_topic": .string(state), "command_topic": .string(command), "payload_toggle": "GO",
    ]
    home.configure([
      "broker": ["url": "mqtt://broker", "service": "adafruit"], "account": ["username": "ada"],
      "doors": [home.door("left", nil, keys)],
    ])
    let watcher = try home.watch()
    home.say(state, "open", retain: false)
    watcher.program.process.isLagging = true
    #expect(try home.outcome(.trigger) == .sent)
    watcher.program.process.isLagging = false
    home.pass(12)
    #expect(try home.status()?.doorState == .open)
    home.say(command, "GO", retain: false)
    #expect(try home.run(.trigger, "left") == .refused)
  }

  @Test func aDroppedOnlineDoesNotLeaveASecondWatcherOffline() throws {
    configure(home.door("left", "closed", ["availability_topic": "left/link"]))
    let first = try home.watch()
    home.say("left/link", "offline", retain: false)
    let second = try home.watch()
    first.program.process.kill()
    miss([("left/link", "online")], retain: false, by: second)
    for _ in 1...200 { home.broker.publish("left/state", "open", retain: true) }
    home.pass(2)
    #expect(second.states(of: "left").suffix(2) == ["offline", "open"])
  }

  @Test func aPositionAtTheEndSettlesAMovementFromBeforeALostLink() throws {
    home.broker.retained["left/at"] = "0"
    configure(home.door("left", "stopped", ["position_topic": "left/at"]))
    let watcher = try home.watch()
    home.say("left/state", "opening", retain: false)
    watcher.program.process.suspend()
    miss([("left/at", "100")], by: watcher)
    home.pass(40)
    watcher.program.process.resume()
    home.pass(2)
    #expect(watcher.states(of: "left").suffix(3) == ["opening", "unknown", "open"])
  }

  @Test func aWordThatIsBackInAnEmptiedStoreIsNotTheOldOne() throws {
    configure(home.door())
    let watcher = try home.watch()
    home.broker.retained["left/state"] = nil
    home.say("left/state", "closing", retain: false)
    home.pass(130)
    for _ in 1...200 { home.broker.publish("left/state", "closing", retain: false) }
    home.pass(0.05)
    miss("closed", by: watcher)
    home.pass(5)
    #expect(watcher.states(of: "left").last == "unknown")
  }

  @Test func aDroppedPositionWaitsForTheMotorsWord() throws {
    home.broker.retained["left/at"] = "100"
    configure(home.door("left", "stopped", ["position_topic": "left/at"]))
    let watcher = try home.watch()
    miss([("left/at", "0"), ("left/state", "opening")], by: watcher)
    home.pass(5)
    #expect(watcher.states(of: "left") == ["open", "unknown", "opening"])
  }

  @Test func aKeyOnALaggingDashboardPressesNothing() throws {
    let presses = home.listen(to: "left/set")
    configure(home.door())
    let watcher = try home.watch()
    home.pass(2)
    watcher.program.process.isLagging = true
    home.say("left/state", "open")
    try watcher.program.press(.door(DoorCommand(.open)), "left")
    home.pass(10)
    #expect(presses() == [])
  }

  @Test func aDroppedOnlineDoesNotLeaveADoorOfflineForGood() throws {
    configure(home.door("left", "closed", ["availability_topic": "left/link"]))
    let watcher = try home.watch()
    home.say("left/link", "offline", retain: false)
    home.say("left/state", "closed")
    #expect(watcher.states(of: "left").last == "offline")
    miss([("left/link", "online")], retain: false, by: watcher)
    home.say("left/state", "open")
    #expect(watcher.states(of: "left").last == "open")
  }

  @Test func aDoorThatCameBackUnheardDoesNotShowItsOldState() throws {
    home.broker.retained["left/link"] = "offline"
    configure(home.door("left", "closed", ["availability_topic": "left/link"]))
    let watcher = try home.watch()
    miss([("left/link", "online"), ("left/state", "open")], by: watcher)
    home.pass(5)
    #expect(watcher.states(of: "left") == ["offline", "unknown", "open"])
  }

  @Test(arguments: [("closing", "closing"), ("open", "stopped")])
  func aDroppedPositionWaitsForItsState(said: String, shown: String) throws {
    let (state, position) = ("g/cover/door/state", "g/cover/door/position/state")
    home.broker.retained = ["g/status": "online", state: "open", position: "100"]
    configure(["name": "left", "preset": "esphome", "id": "g/door"])
    let watcher = try home.watch()
    miss([(position, "40"), (state, said)], by: watcher)
    home.pass(5)
    #expect(watcher.states(of: "left") == ["open", "unknown", shown])
  }

  @Test func theStoreOfADeviceThatRetainsOnlySomeWordsProvesNothingAfterABacklog() throws {
    configure(home.door("left", "open"))
    let watcher = try home.watch()
    home.say("left/state", "closed")
    home.say("left/state", "opening", retain: false)
    miss([("left/set", "OPEN")], retain: false, by: watcher)
    home.say("left/state", "open", retain: false)
    home.pass(5)
    #expect(watcher.states(of: "left").dropFirst(3).contains("closed") == false)
    #expect(watcher.states(of: "left").last == "unknown")
  }

  @Test func aStoreThatChangedDuringABacklogPutsAnUnretainedWordInDoubt() throws {
    configure(home.door())
    let watcher = try home.watch()
    for state in ["open", "closing"] { home.say("left/state", state, retain: false) }
    home.broker.publish("left/state", "stopped")
    home.pass(0.003)
    miss([("left/state", "open")], by: watcher)
    home.pass(70)
    #expect(watcher.states(of: "left").suffix(2) == ["stopped", "unknown"])
  }

  @Test func aDroppedEndSwitchWaitsForTheOther() throws {
    home.broker.retained = ["top": "ON", "bottom": "OFF"]
    configure([
      "name": "left", "open_sensor": ["topic": "top"], "closed_sensor": ["topic": "bottom"],
    ])
    let watcher = try home.watch()
    miss([("top", "OFF"), ("bottom", "ON")], by: watcher)
    home.pass(5)
    #expect(watcher.states(of: "left") == ["open", "unknown", "closed"])
  }

  @Test func aDroppedOfflineIsReadBeforeADroppedState() throws {
    home.broker.retained["left/link"] = "online"
    configure(home.door("left", "closed", ["availability_topic": "left/link"]))
    let watcher = try home.watch()
    home.pass(2)
    // The burst makes a check due, and the second state's read-back waits for the same tick.
    for _ in 1...1000 { home.broker.publish("left/link", "online", retain: true) }
    for state in ["opening", "stopped"] {
      home.broker.publish("left/state", state, retain: true)
      home.pass(0.05)
    }
    miss([("left/state", "open"), ("left/link", "offline")], by: watcher)
    home.pass(5)
    #expect(watcher.states(of: "left").suffix(2) == ["stopped", "offline"])
  }

  @Test func aMessageThatWasNeverReadBackIsNoNewsAfterAReconnect() throws {
    configure(home.door())
    let watcher = try home.watch()
    home.broker.publish("left/state", "opening", retain: true)
    home.broker.publish("left/state", "stopped")
    home.pass(0.003)
    home.broker.restart(with: home.broker.retained)
    home.pass(5)
    #expect(watcher.states(of: "left") == ["closed", "opening", "stopped", "unknown"])
  }

  @Test func aStaleStoreDoesNotOverruleAMessageThatWasNotRetained() throws {
    configure(home.door())
    let watcher = try home.watch()
    home.say("left/state", "open", retain: false)
    home.pass(200)
    #expect(watcher.states(of: "left") == ["closed", "open"] && home.told == ["alert left"])
    #expect(try home.status()?.doorState == .open)
  }

  @Test func aMessageThatComesAgainIsNoEventAndRestartsNoTimer() throws {
    configure(home.door("left", "closed", ["expire_after": 100]))
    let watcher = try home.watch()
    let before = watcher.events.count
    home.pass(70)
    #expect(try home.status()?.doorState == .closed)
    #expect(watcher.events.count == before)
    home.pass(35)
    #expect(watcher.states(of: "left") == ["closed", "unknown"])
    home.pass(120)
    #expect(watcher.states(of: "left") == ["closed", "unknown"])
  }
}
