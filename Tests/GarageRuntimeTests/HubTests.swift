import GarageCore
import JSON
import SimulatedWorld
import Testing
import TextKit

/// Doors that are published to a hub.
@Suite struct HubTests {
  let home = Household()
  private static let announcement = "homeassistant/device/garagectl-garagectl-home-left/config"

  private func publish(
    _ allow: JSONValue = ["close", "open", "hold"], door keys: JSONValue = [:],
    _ settings: JSONValue = [:], in other: Household? = nil
  ) {
    var section: JSONValue = ["doors": ["left"], "allow": allow]
    for member in settings.members ?? [] { section[member.key] = member.value }
    let door = home.door("left", home.broker.retained["left/state"] ?? "open", keys)
    (other ?? home).configure(["doors": [door, home.door("right")], "publish": section])
  }

  private func shown(_ topic: String) -> String? { home.broker.retained["garagectl/home/\(topic)"] }

  private func send(_ word: String, to topic: String = "left/set") {
    home.say("garagectl/home/\(topic)", word, retain: false)
  }

  private func exits() -> () -> [Int] {
    let results = home.listen(to: "garagectl/home/left/result")
    return { results().compactMap { (try? JSONValue(parsing: Array($0.utf8)))?["exit"]?.int } }
  }

  private var everything: [String] {
    home.broker.retained.keys.filter { !$0.hasPrefix("left") && !$0.hasPrefix("right") }.sorted()
  }

  @Test func theMirrorHasTheWordOfStatus() throws {
    publish(door: ["availability_topic": "left/online"])
    try home.watch()
    #expect([shown("status"), shown("left/state")] == ["online", "open"])
    #expect(shown("right/state") == nil)
    home.say("left/state", "stopped")
    #expect([shown("left/state"), shown("left/availability")] == ["stopped", "online"])
    home.say("left/online", "offline")
    #expect([shown("left/state"), shown("left/availability")] == ["offline", "offline"])
  }

  @Test func anAssumedClosedIsNotMirroredAsClosed() throws {
    home.broker.retained["left/state"] = "closed"
    publish(door: ["sensor_at": "top"])
    try home.watch()
    #expect(shown("left/state") == "assumed-closed")
  }

  @Test func anOldClosedIsReplacedBeforeTheHubHearsOnline() throws {
    publish()
    home.broker.retained["garagectl/home/left/state"] = "closed"
    var states: [String?] = []
    let hub = home.broker.connect { _, _, _ in states.append(shown("left/state")) }
    home.broker.subscribe(try #require(hub), to: ["garagectl/home/status"])
    try home.watch()
    #expect(states == ["open"])
  }

  @Test(arguments: [
    ("CLOSE --force", 2), ("close", 2), ("TRIGGER", 2), ("ON", 2), ("STOP", 5), ("OPEN", 5),
  ])
  func onlyAnAllowedWordIsACommand(word: String, exit: Int) throws {
    publish(["close"])
    let (presses, exits) = (home.listen(to: "left/set"), exits())
    try home.watch()
    send(word)
    #expect(presses() == [] && exits() == [exit])
    #expect(!home.log.joined().contains("force"))
  }

  @Test func theUserCheckIsNeverBypassed() throws {
    home.configure([
      "doors": [home.door()], "publish": ["doors": "left", "allow": "open"],
      "login": ["command": "tell", "scope": "open"],
    ])
    let (presses, exits) = (home.listen(to: "left/set"), exits())
    try home.watch()
    send("OPEN")
    #expect(presses() == [] && exits() == [5] && home.told == [])
  }

  @Test(arguments: [(1, ["CLOSE"]), (2.1, []), (20, [])] as [(Seconds, [String])])
  func aCommandThatWaitedForASuspendedWatcher(wait: Seconds, sent: [String]) throws {
    publish()
    let (presses, exits) = (home.listen(to: "left/set"), exits())
    let watcher = try home.watch().program.process
    watcher.suspend()
    home.broker.publish("garagectl/home/left/set", "CLOSE")
    home.pass(wait)
    watcher.resume()
    home.pass(2)
    #expect(presses() == sent && exits() == (sent.isEmpty ? [5] : []))
    send("CLOSE")
    #expect(presses() == ["CLOSE"])
  }

  @Test func aWatcherThatIsSuspendedJustAfterACommandDoesNotPressLate() throws {
    publish()
    let (presses, exits) = (home.listen(to: "left/set"), exits())
    let watcher = try home.watch()
    home.broker.publish("garagectl/home/left/set", "CLOSE")
    home.world.run(for: 1) { watcher.program.runtime?.commands.progress.isEmpty == false }
    watcher.program.process.suspend()
    home.pass(2.5)
    watcher.program.process.resume()
    home.pass(10)
    #expect(presses() == [] && exits() == [5])
  }

  @Test func aCommandDoesNotLieInWaitForAState() throws {
    publish()
    home.broker.retained["left/state"] = nil
    let (presses, exits) = (home.listen(to: "left/set"), exits())
    try home.watch()
    send("CLOSE")
    home.pass(2)
    home.say("left/state", "open")
    #expect(presses() == [] && exits() == [3])
  }

  @Test func aRetainedCommandIsNotObeyedAtAnyConnection() throws {
    publish()
    home.broker.retained["garagectl/home/left/set"] = "CLOSE"
    home.broker.retainedDelay = 0.1
    try home.watch()
    let presses = home.listen(to: "left/set")
    home.broker.sessions.filter { $0.topics.contains("garagectl/home/+/set") }
      .forEach(home.broker.disconnect)
    home.pass(10)
    #expect(presses() == [] && shown("status") == "online")
    #expect(home.log.contains { $0.contains("was retained") })
  }

  @Test(arguments: [true, false])
  func aLiveCommandWithTheRetainFlagIsRefusedWhereItShows(hasVersion5: Bool) throws {
    publish()
    home.broker.leaseSupport = hasVersion5 ? .full : .noVersion5
    let (presses, exits) = (home.listen(to: "left/set"), exits())
    try home.watch()
    for _ in 0..<2 { home.say("garagectl/home/left/set", "CLOSE", retain: true) }
    #expect(presses() == (hasVersion5 ? [] : ["CLOSE"]) && exits() == (hasVersion5 ? [5, 5] : []))
  }

  @Test func aRetainedCommandThatIsFoundAtTheStartIsAnsweredOnce() throws {
    publish()
    home.broker.retained["garagectl/home/left/set"] = "CLOSE"
    let (presses, exits) = (home.listen(to: "left/set"), exits())
    try home.watch()
    #expect(exits() == [5])
    home.broker.sessions.filter { $0.topics.contains("garagectl/home/+/set") }
      .forEach(home.broker.disconnect)
    home.pass(10)
    #expect(presses() == [] && exits() == [5] && shown("status") == "online")
    #expect(home.log.count { $0.contains("was retained") } == 1)
  }

  @Test(
    arguments: [
      ("closed", "OPEN", "STOP"), ("open", "CLOSE", "STOP"), ("closed", "OPEN", "CLOSE"),
      ("open", "CLOSE", "OPEN"),
    ], [0, 0.05, 0.15] as [Seconds])
  func aLaterCommandCallsOffOneThatHasNotPressed(words: (String, String, String), gap: Seconds)
    throws
  {
    let keys: JSONValue = ["directional": true, "payload_stop": "STOP"]
    var alias = home.door("left", words.0, keys)
    alias["name"] = "big"
    home.configure([
      "doors": [home.door("left", words.0, keys), alias],
      "publish": ["doors": ["left", "big"], "allow": ["open", "close", "stop"]],
    ])
    home.broker.latency = 0.05
    let (presses, exits) = (home.listen(to: "left/set"), exits())
    try home.watch()
    home.pass(3)
    for name in ["left", "big"] {
      home.broker.publish("garagectl/home/left/set", words.1)
      home.pass(gap)
      send(words.2, to: "\(name)/set")
      home.pass(15)
    }
    // A directional door that says open may still be rising, so it gets its stop.
    let isStopped = words == ("open", "CLOSE", "STOP")
    #expect(presses() == (isStopped ? ["STOP", "STOP"] : []) && exits().sorted() == [0, 5, 5])
  }

  @Test func aStopLeavesAnotherDoorsCommandAlone() throws {
    publish(["close", "stop"], ["doors": ["left", "right"]])
    let presses = home.listen(to: "left/set")
    try home.watch()
    home.broker.publish("garagectl/home/left/set", "CLOSE")
    send("STOP", to: "right/set")
    #expect(presses() == ["CLOSE"])
  }

  @Test(arguments: [true, false])
  func aRuleYieldsToAKeyAndNotTheOtherWayRound(isRuleFirst: Bool) throws {
    home.configure([
      "doors": [home.door("left", "open", ["directional": true])],
      "rules": [["name": "r", "when": "left open for 3s", "do": "close left", "unwarned": true]],
    ])
    let presses = home.listen(to: "left/set")
    let watcher = try home.watch().program
    if isRuleFirst {
      home.world.run(for: 10) { watcher.runtime?.commands.progress.isEmpty == false }
      try watcher.press(.door(DoorCommand(.open)), "left")
      home.pass(60)
      let ledger = try watcher.workspace.ledgers.read(watcher.workspace.config.doors[0])
      #expect(presses() == [] && ledger.holds.bar(at: home.now)?.cause == .calledOff)
    } else {
      var open = DoorCommand(.open)
      open.attendance = .unattended(needsWarning: false)
      try watcher.press(.door(DoorCommand(.close)), "left")
      try watcher.press(.door(open), "left")
      home.pass(1)
      #expect(presses() == ["CLOSE"])
    }
  }

  @Test(arguments: [0, 1] as [Seconds])
  func aDoorWithNoStopHasAButtonThatCallsOffItsWarning(gap: Seconds) throws {
    publish(["close", "stop"], door: ["close_warning": ["topic": "buzzer"]])
    let (presses, exits) = (home.listen(to: "left/set"), exits())
    try home.watch()
    #expect(home.broker.retained[Self.announcement]?.contains(#""pl_stop":"STOP""#) == true)
    home.broker.publish("garagectl/home/left/set", "CLOSE")
    home.pass(gap)
    send("STOP")
    home.pass(20)
    #expect(presses() == [] && exits().sorted() == [0, 5])
    send("STOP")
    #expect(exits().last == 2)
  }

  @Test func aRightEndsWhenTheConfigIsSaved() throws {
    publish([])
    let (presses, exits) = (home.listen(to: "left/set"), exits())
    try home.watch()
    publish()
    home.world.run(for: 5) { home.broker.retained[Self.announcement]?.contains("CLOSE") == true }
    publish(["open"])
    send("CLOSE")
    #expect(presses() == [] && exits() == [5])
  }

  @Test func aFloodIsAnsweredAtABoundedRateAndLeavesStopItsWay() throws {
    publish(["close", "stop"], door: ["directional": true, "payload_stop": "STOP"])
    let (presses, exits) = (home.listen(to: "left/set"), exits())
    try home.watch()
    for round in 0..<500 {
      for word in ["CLOSE", "junk \(round)"] {
        home.broker.publish("garagectl/home/left/set", word)
      }
      if round == 50 { home.broker.publish("left/state", "closing", retain: true) }
      if round == 100 { home.broker.publish("garagectl/home/left/set", "STOP") }
      home.pass(0.02)
    }
    #expect(presses() == ["CLOSE", "STOP"])
    #expect(exits().count < 25 && home.log.count < 20)
  }

  @Test func theHubsStopCallsOffItsWarnedClose() throws {
    publish(
      ["close", "stop"],
      door: ["directional": true, "payload_stop": "STOP", "close_warning": ["topic": "buzzer"]])
    let (presses, buzzer) = (home.listen(to: "left/set"), home.listen(to: "buzzer"))
    try home.watch()
    send("CLOSE")
    send("STOP")
    home.pass(20)
    #expect(buzzer() == ["ON"] && !presses().contains("CLOSE"))
  }

  @Test func aWarnedCloseOutlastsTheTwoSeconds() throws {
    publish(door: ["close_warning": ["topic": "buzzer"]])
    let presses = home.listen(to: "left/set")
    try home.watch()
    send("CLOSE")
    home.pass(6)
    #expect(presses() == ["CLOSE"])
  }

  @Test func theHoldIsSetAndFollowed() throws {
    publish()
    let (presses, exits) = (home.listen(to: "left/set"), exits())
    try home.watch()
    #expect(shown("left/hold") == "OFF")
    for word in ["ON", "OFF", "ON"] {
      send(word, to: "left/hold/set")
      #expect(shown("left/hold") == word)
    }
    send("CLOSE", to: "left/hold/set")
    #expect(exits() == [0, 0, 0, 2] && presses() == [])
    home.say("left/state", "closed")
    home.pass(5)
    #expect(shown("left/hold") == "OFF")
  }

  @Test func theHubsOnLeavesAHoldAsItIs() throws {
    publish()
    let exits = exits()
    try home.watch()
    try home.hold(.lasting(3600))
    send("ON", to: "left/hold/set")
    home.say("left/state", "closed")
    home.pass(5)
    #expect(exits() == [0] && shown("left/hold") == "ON")
  }

  @Test func aRenamedDoorIsHeldFromItsFirstWord() throws {
    publish()
    try home.watch()
    send("ON", to: "left/hold/set")
    let words = home.listen(to: "garagectl/home/big/hold")
    publish(door: ["name": "big"], ["doors": ["big"]])
    home.pass(3)
    #expect(words() == ["ON"])
  }

  @Test func aHoldMustBeAllowedToo() throws {
    publish(["close"])
    let exits = exits()
    try home.watch()
    send("ON", to: "left/hold/set")
    #expect(shown("left/hold") == "OFF" && exits() == [5])
  }

  @Test func aWatcherThatEndsSaysSo() throws {
    publish()
    try home.watch().program.terminate()
    home.pass(2)
    #expect([shown("status"), shown("left/state")] == ["offline", "unknown"])
  }

  @Test func aLateWillOfTheFormerLeaderIsMended() throws {
    publish()
    let presses = home.listen(to: "left/set")
    let first = try home.watch().program.process
    try home.watch()
    first.suspend()
    home.pass(3)
    home.say("left/state", "closed")
    first.kill()
    home.pass(0.2)
    #expect([shown("status"), shown("left/state")] == ["online", "closed"])
    home.pass(15)
    send("OPEN")
    #expect(presses() == ["OPEN"])
  }

  @Test func aFormerLeaderThatWakesNeitherMirrorsNorObeys() throws {
    publish()
    let exits = exits()
    let first = try home.watch().program.process
    try home.watch()
    first.suspend()
    home.pass(3)
    for state in ["closed", "open"] { home.say("left/state", state) }
    let states = home.listen(to: "garagectl/home/left/state")
    send("STOP")
    first.resume()
    home.pass(3)
    #expect(!states().contains("closed") && exits() == [5] && shown("status") == "online")
  }

  @Test func allIsSentAgainToABrokerOrAHubThatRestarts() throws {
    publish()
    try home.watch()
    let before = everything
    home.broker.restart(with: ["left/state": "closed"])
    home.pass(3)
    #expect(everything == before && shown("left/state") == "closed")
    let announcements = home.listen(to: Self.announcement)
    for _ in 0..<100 { home.broker.publish("homeassistant/status", "online") }
    home.pass(3)
    #expect(announcements().count == 2)
  }

  @Test(arguments: [nil, 0.1] as [Seconds?], [true, false])
  func ofTwoMachinesOneLeadsUntilItDies(retainedDelay: Seconds?, startTogether: Bool) throws {
    let laptop = Household("laptop", beside: home)
    home.broker.retainedDelay = retainedDelay
    publish([])
    publish([], in: laptop)
    let first = try Garagectl(on: home.machine)
    try first.watch()
    if !startTogether { home.pass(5) }
    let second = try laptop.watch().program
    home.pass(10)
    let (exits, traffic) = (exits(), home.listen(to: "garagectl/home/+"))
    send("OPEN")
    home.pass(60)
    #expect(exits() == [5] && traffic().count == 2, "only what is retained")
    #expect((home.log + laptop.log).count { $0.contains("stands by") } == 1)
    let isLaptop = shown("publisher")?.contains("laptop") == true
    (isLaptop ? second : first).process.kill()
    home.pass(5)
    #expect(shown("status") == "online" && shown("publisher")?.contains("laptop") == !isLaptop)
  }

  @Test func aDeadMachinesDoorDoesNotComeBackWithTheNextOnline() throws {
    let laptop = Household("laptop", beside: home)
    publish([], ["doors": ["right"]], in: laptop)
    try laptop.watch().program.process.kill()
    #expect(shown("right/state") == "closed")
    home.pass(1)
    publish()
    let watcher = try home.watch().program
    home.pass(10)
    #expect(shown("status") == "offline" && shown("left/state") == nil)
    try watcher.workspace.published.wish(toTakeOver: "garagectl/home")
    home.pass(5)
    #expect(shown("status") == "online" && !everything.contains { $0.contains("right") })
  }

  @Test(arguments: ["left", "right"])
  func aMachineWithOtherDoorsWaitsUntilThePrefixIsGivenUp(name: String) throws {
    let laptop = Household("home", beside: home)
    publish()
    laptop.configure([
      "doors": [home.door("right", "closed", ["name": .string(name)])],
      "publish": ["doors": [.string(name)], "allow": "open"],
    ])
    let presses = home.listen(to: "right/set")
    let first = try home.watch().program
    let second = try laptop.watch().program
    try second.workspace.published.wish(toTakeOver: "garagectl/home")
    home.pass(5)
    let before = everything
    first.terminate()
    home.pass(10)
    send("OPEN", to: "\(name)/set")
    #expect(shown("status") == "offline" && everything == before && presses() == [])
    #expect(laptop.log.count { $0.contains("has other doors") } == 1)
    home.broker.restart(with: ["left/state": "open", "right/state": "closed"])
    home.pass(20)
    #expect(everything == [])
    try home.watch()
    #expect(shown("left/state") == "open")
    home.configure(["doors": [home.door("left", "open")]])
    home.pass(15)
    #expect(shown("status") == "online" && shown("\(name)/state") == "closed")
  }

  @Test(arguments: ["restored", "moved", "beside"])
  func aConfigKeepsItsPrefixWhenItsDoorsChange(fate: String) throws {
    func run() throws {
      try home.watch().program.process.kill()
      home.pass(1)
    }
    publish()
    try run()
    let store = try #require(
      home.machine.paths.first { $0.contains("/hubs/") && $0.hasSuffix(".json") })
    let saved = try #require(home.machine[store])
    try run()
    home.machine[store] = saved
    if fate != "restored" {
      // As if both runs had been of a config at another path.
      let (digest, other) = (String(store.suffix(21).prefix(16)), "0123456789abcdef")
      home.machine[store.replacing(digest, with: other)] =
        saved.replacing(digest, with: other).replacing(Garagectl.configPath, with: "/home/old.json")
      home.machine[store] = nil
      home.machine["/home/old.json"] = fate == "beside" ? "{}" : nil
      home.broker.retained["garagectl/home/publisher"] =
        shown("publisher")?.replacing(digest, with: other)
    }
    publish([], ["doors": ["right"]])
    try home.watch()
    home.pass(5)
    #expect(shown("right/state") == (fate == "beside" ? nil : "closed"))
  }

  @Test(arguments: [
    "homeassistant", "homeassistant/status", "homeassistant/device/x", "garagectl",
    "garagectl/lease", "garagectl/hold/a/b",
  ])
  func aPrefixAmongOthersTopicsIsRefused(prefix: String) throws {
    publish([], ["prefix": .string(prefix)])
    let watcher = try home.watch()
    #expect(everything == [])
    #expect(watcher.program.workspace.config.faults.first?.text.contains("overlaps") == true)
  }

  @Test func anOnlineThatNobodyStandsBehindIsTakenOver() throws {
    publish()
    home.broker.retained["garagectl/home/status"] = "online"
    home.broker.retained["garagectl/home/publisher"] =
      #"{"id":"x","machine":"gone","topics":["left/state","left/set"]}"#
    let presses = home.listen(to: "left/set")
    try home.watch()
    home.pass(3)
    #expect(shown("left/state") == "open" && presses() == [])
  }

  @Test(arguments: [true, false])
  func whatIsNoLongerPublishedIsWithdrawn(isWatching: Bool) throws {
    publish()
    var watcher = try home.watch()
    func change(_ edit: () -> Void) throws {
      if !isWatching { watcher.program.process.kill() }
      edit()
      if !isWatching { watcher = try home.watch() }
      home.pass(5)
    }
    #expect(everything.contains(Self.announcement))
    try change { publish([], ["doors": ["right"]]) }
    #expect(shown("right/state") == "closed" && !everything.contains { $0.contains("left") })
    try change { publish() }
    #expect(everything.contains(Self.announcement) && !everything.contains { $0.contains("right") })
    try change { publish([], ["prefix": "shed", "discovery": false]) }
    #expect(everything.allSatisfy { $0.hasPrefix("shed/") } && everything.contains("shed/status"))
    try change { home.configure(["doors": [home.door()]]) }
    #expect(everything == [])
  }

  @Test func aTopicThatIsNowADoorsIsNotEmptied() throws {
    publish()
    try home.watch().program.process.kill()
    home.pass(1)
    let topic = "garagectl/home/left/state"
    home.configure(["doors": [home.door("left", "open", ["command_topic": .string(topic)])]])
    let heard = home.listen(to: topic)
    try home.watch()
    #expect(heard() == ["open"] && shown("status") == nil)
  }

  @Test(
    arguments: [
      ["command_topic": "garagectl/home/left/set"], ["command_topic": "garagectl/home/status"],
      ["availability_topic": "garagectl/home/left/availability"],
      ["close_warning": ["topic": "garagectl/home/left/hold/set"]],
    ] as [JSONValue])
  func aDoorsOwnTopicIsNeverUsed(keys: JSONValue) throws {
    publish(door: keys)
    let watcher = try home.watch()
    #expect(everything == [])
    #expect(watcher.program.workspace.config.faults.first?.text.contains("a topic of left") == true)
  }

  @Test func anyNameIsOneLevelAndNoTwoCollide() throws {
    let names = [
      "a/b", "a%2Fb", "a_b", "a b", "a-b", "a_20b", "#", "+", "status", "Tür \"{{ 1 }}\"",
    ]
    let doors = names.enumerated().map { home.door("d\($0)", "open", ["name": .string($1)]) }
    home.configure([
      "doors": .array(doors), "publish": ["doors": .array(names.map(JSONValue.string))],
    ])
    try home.watch()
    let states = everything.filter { $0.hasPrefix("garagectl/") && $0.hasSuffix("/state") }
    #expect(states.count == names.count && states.contains("garagectl/home/a%2Fb/state"))
    #expect(states.allSatisfy { $0.split(separator: "/").count == 4 && Topic.fault(in: $0) == nil })
    let announced = try everything.filter { $0.hasPrefix("homeassistant/") }.map { topic in
      #expect(topic.allSatisfy { $0.isASCII && ($0.isLetter || $0.isNumber || "/_-".contains($0)) })
      let payload = try #require(home.broker.retained[topic])
      return try JSONValue(parsing: Array(payload.utf8))["dev"]?["name"]?.string ?? ""
    }
    #expect(announced.sorted() == names.sorted())
  }
}
