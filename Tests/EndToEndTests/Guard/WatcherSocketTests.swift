import Foundation
import JSON
import Testing

@Suite(.endToEnd) struct WatcherSocketTests {
  private let home: Home
  private let door: ScriptedDoor
  private let proxy: Proxy

  /// The door retains nothing, and the watcher reaches the broker through a proxy.
  init() throws {
    home = try Home()
    door = try home.door("left", state: nil, .manual)
    proxy = try home.proxy()
    try configure()
  }

  private func configure(_ more: JSONValue = [:]) throws {
    let doors: JSONValue = ["doors": [door.entry(["obstruction_topic": "left/obstruction"])]]
    try home.configure(doors.merging(more), url: proxy.url)
  }

  private func watch(hearing state: String) throws -> Watcher {
    let watcher = try home.watch()
    try home.publish(door.stateTopic, state)
    try watcher.expect("left", state)
    return watcher
  }

  /// A watcher on a busy machine may be too slow once.
  private func answer() throws -> JSONValue {
    try waitFor("the watcher's answer") {
      let status = try home.start("status", "--json")
      return try status.wait() == 0 ? status.json["devices"]?[0] : nil
    }
  }

  @Test func readsGetWhatOnlyTheWatcherHasHeard() throws {
    let watcher = try watch(hearing: "closed")
    let status = try answer()
    #expect([status["state"], status["source"]] == ["closed", "watcher"])
    #expect(status["updated"]?.string != nil)
    try home.run("is", "left", "closed")
    try home.run("check")
    let folder = home.stateFolder + "/watchers/"
    let sockets = try FileManager.default.contentsOfDirectory(atPath: folder).filter {
      $0.hasSuffix(".sock")
    }
    let modes = try sockets.map {
      try FileManager.default.attributesOfItem(atPath: folder + $0)[.posixPermissions] as? Int
    }
    #expect(modes == [0o600])
    try watcher.end()
    try home.run("status", exits: 3)
  }

  @Test func aDoorCommandTakesTheReading() throws {
    _ = try watch(hearing: "open")
    try home.run("close", "--no-wait")
    #expect(try door.presses == ["CLOSE"])
  }

  @Test func anObstructionComesWithIt() throws {
    let watcher = try watch(hearing: "open")
    try home.publish(door.obstructionTopic, "obstructed")
    try watcher.expectWarning(containing: "obstructed")
    try home.run("close", exits: 5)
    #expect(try door.presses.isEmpty)
  }

  @Test(arguments: ["stopped", "killed", "deaf", "reconnected"])
  func aWatcherThatCannotVouchGivesNothing(fault: String) throws {
    let watcher = try watch(hearing: "open")
    switch fault {
    case "stopped": watcher.child.signal(SIGSTOP)
    case "killed": watcher.child.signal(SIGKILL)
    case "deaf": proxy.setLosingPackets(true)
    default:
      proxy.cut()
      try watcher.expectConnection("up", times: 2)
    }
    try home.run("status", "--timeout", "30", exits: 3)
    try home.run("close", "--timeout", "30", exits: 3)
    #expect(try door.presses.isEmpty)
  }

  @Test func theBrokersWordComesFirst() throws {
    _ = try watch(hearing: "closed")
    try door.report("open")
    #expect(try answer()["source"] == "retained")
  }

  @Test(arguments: [
    ("state", "closed", Int32(0)), ("obstruction", "obstructed", 5), ("availability", "offline", 3),
  ])
  func whatItHasHeardSinceCountsForMoreThanWhatIsRetained(topic: String, word: String, code: Int32)
    throws
  {
    try configure(["sensors": [["name": "mark"]]])
    try door.report("open")
    let watcher = try home.watch()
    try home.publish(topic == "availability" ? door.availabilityTopic : "left/\(topic)", word)
    try home.publish("mark", "1")
    try watcher.expect("mark", "1")
    try home.run("close", "--no-wait", exits: code)
    #expect(try door.presses.isEmpty)
  }

  @Test func aStateFromBeforeAnOutageMovesNoDoorUnlessItIsRetained() throws {
    let watcher = try watch(hearing: "open")
    for isOnline in [false, true] { try door.setOnline(isOnline) }
    try watcher.wait("the return") {
      try watcher.states(of: "left").suffix(2) == ["offline", "unknown"]
    }
    try home.run("close", exits: 3)
    #expect(try door.presses.isEmpty)

    try door.report("closed")
    for isOnline in [false, true] { try door.setOnline(isOnline) }
    // It is unknown in between only if the broker's copy is read back after the door's return.
    try watcher.wait("the retained state") {
      let known = try watcher.states(of: "left").filter { $0 != "unknown" }
      return known == ["open", "offline", "closed", "offline", "closed"]
    }
  }

  @Test func anotherConfigGetsNothingButAnotherSpellingDoes() throws {
    _ = try watch(hearing: "closed")
    try write(try read(home.configFile), to: home.path + "/other.json")
    try home.run("status", "--config", "other.json", exits: 3)
    try home.run("status", "--config", ".config/../.config/garagectl/config.json")
  }

  @Test func itWorksInAFolderWithALongPath() throws {
    try configure(["state_dir": .string("~/" + String(repeating: "long", count: 40))])
    _ = try watch(hearing: "closed")
    #expect(try answer()["source"] == "watcher")
  }

  @Test func aSecondWatcherLearnsFromTheFirstAndTakesOver() throws {
    let first = try watch(hearing: "closed")
    let second = try home.watch()
    try second.expect("left", "closed")
    try first.end()
    #expect(try answer()["state"] == "closed")
  }
}

@Suite(.endToEnd) struct WatcherWitnessTests {
  @Test func somebodyElsesPressMakesTheDoorCountAsMoving() throws {
    let home = try Home()
    let door = try home.door("left", state: "open", .manual)
    try home.configure(["doors": [door.entry()], "sensors": [["name": "mark"]]])
    let watcher = try home.watch()
    try home.publish(door.commandTopic, "PRESS")
    try home.publish("mark", "1")
    try watcher.expect("mark", "1")
    #expect(try home.run("close", exits: 5).errors.contains("counts as moving"))
    try door.report("closing", "closed")
    try waitUntil("the door to be at rest") { try home.start("open", "--dry-run").wait() == 0 }
    #expect(try door.presses == ["PRESS"])
    #expect(home.log.contains("left: another client sent a command to left/set"))
  }

  @Test func theLogNamesARetainedFault() throws {
    let home = try Home()
    let door = try home.door("left", state: "closed", .manual)
    try home.retain(door.commandTopic, "OPEN")
    try home.configure(["doors": [door.entry()]])
    _ = try home.watch()
    try waitUntil("the entry") { home.log.contains("left: a message is retained on its command") }
  }

  @Test func aWallButtonOnOneReedSwitchDoesToo() throws {
    let home = try Home()
    let door = try home.door("left", state: "closed", .manual)
    try home.configure(["doors": [door.entry()]])
    let watcher = try home.watch()
    try door.report("open")
    try watcher.expect("left", "open")
    try home.run("close", exits: 5)
    #expect(try door.presses.isEmpty)
  }

  @Test func ourOwnPressesAreNotForeign() throws {
    let home = try Home()
    let door = try home.door("left", state: "closed")
    try home.configure(["doors": [door.entry()]])
    _ = try (home.watch(), home.watch())
    for verb in ["open", "close", "open", "close"] { try home.run(verb) }
    #expect(try door.presses == ["OPEN", "CLOSE", "OPEN", "CLOSE"])
    #expect(!home.log.contains("another client"))
  }
}
