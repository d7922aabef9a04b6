import GarageCore
import JSON
import SimulatedWorld
import SystemKit
import Testing
import TextKit

/// A watcher says when it cannot see, and falls silent to its monitor when it cannot work.
@Suite struct BlindnessTests {
  let home = Household()
  private let open: JSONValue = ["device": "left", "state": "open"]

  private func configure(_ alerts: JSONValue...) {
    home.broker.retained["lwt"] = "online"
    home.configure([
      "doors": [
        home.door("left", "closed", ["availability_topic": "lwt", "obstruction_topic": "beam"])
      ],
      "sensors": [
        ["name": "heat"], ["name": "bell", "event": true], ["name": "leak", "map": ["1": "wet"]],
        ["name": "tank", "map": ["1": "full", "0": "empty"]],
      ],
      "notifiers": [Household.hook], "alerts": .array(alerts),
      "heartbeat": ["url": "http://monitor/secret-path"],
    ])
  }

  @Test func aDeadControllerIsToldOnceAcrossARestartAndSoIsItsReturn() throws {
    configure(open, ["device": "left", "state": "open", "for": "1h"])
    let first = try home.watch()
    home.say("lwt", "offline")
    home.pass(298)
    #expect(home.told == [])
    home.pass(3)
    #expect(home.told == ["blind left"])
    first.program.process.kill()
    try home.watch()
    home.pass(1000)
    home.say("lwt", "online")
    home.say("left/state", "closed")
    home.pass(5)
    #expect(home.told == ["blind left", "seeing left"])
  }

  @Test(
    arguments: [
      (["device": "left", "state": "offline"], ["alert left"]),
      (["device": "left", "blind_after": false], ["blind left"]),
      (["device": "bell"], ["blind left"]), (["device": "heat"], ["blind left"]),
    ] as [(JSONValue, [String])])
  func onlyWhatNeedsAStateIsBlindAndAnOfflineAlertReplacesIt(other: JSONValue, told: [String])
    throws
  {
    configure(open, other)
    try home.watch()
    home.say("lwt", "offline")
    home.pass(1000)
    #expect(home.told == told)
  }

  @Test(arguments: [false, true]) func aLostBrokerIsToldOneWayOrTheOther(hasAlert: Bool) throws {
    configure(["device": "left", "state": "offline"], hasAlert ? ["device": "broker"] : open)
    try home.watch()
    home.broker.stop()
    home.pass(1000)
    #expect(home.told == [hasAlert ? "alert broker" : "blind left"])
  }

  @Test(
    arguments: [
      ["device": "left", "state": "offline", "if": "heat above 5"],
      ["device": "left", "state": "offline", "for": "12h"], ["device": "broker", "for": "12h"],
    ] as [JSONValue])
  func anAlertThatDoesNotGoOutReplacesNothing(other: JSONValue) throws {
    home.broker.retained["heat"] = "3"
    configure(open, other)
    try home.watch()
    if other["device"] == "broker" { home.broker.stop() } else { home.say("lwt", "offline") }
    home.pass(302)
    #expect(home.told == ["blind left"])
  }

  @Test func anOfflineAlertReplacesTheNoticeOnlyForItsOwnNotifiers() throws {
    home.broker.retained["lwt"] = "online"
    home.configure([
      "doors": [home.door("left", "closed", ["availability_topic": "lwt"])],
      "notifiers": [
        Household.hook, ["name": "other", "type": "command", "command": ["tell", "x"]],
      ],
      "alerts": [open, ["device": "left", "state": "offline", "for": "5m", "notify": "other"]],
    ])
    try home.watch()
    home.say("lwt", "offline")
    home.pass(1000)
    #expect(home.told.sorted() == ["alert left", "blind left"])
    home.say("lwt", "online")
    home.say("left/state", "closed")
    home.pass(1000)
    #expect(home.told.dropFirst(2).sorted() == ["clear left", "seeing left"])
  }

  @Test(arguments: [false, true]) func theTimerOutlivesAnEditAndARestart(restarts: Bool) throws {
    configure(open)
    let first = try home.watch()
    home.say("lwt", "offline")
    home.pass(200)
    configure(open, ["device": "bell"])
    home.broker.retained["lwt"] = "offline"
    if restarts {
      first.program.process.kill()
      try home.watch()
    }
    home.pass(90)
    #expect(home.told == [])
    home.pass(12)
    #expect(home.told == ["blind left"])
  }

  @Test func aDeviceThatCameBackWhileNobodyWatchedIsNotBlind() throws {
    configure(open)
    let first = try home.watch()
    home.say("lwt", "offline")
    home.pass(200)
    first.program.process.kill()
    home.say("lwt", "online")
    home.pass(1000)
    try home.watch()
    home.pass(1000)
    #expect(home.told == [])
  }

  @Test(arguments: [
    ("left", "obstructed", "beam", ["blind left"]), ("left", "open", "beam", []),
    ("tank", "full", "tank", ["blind tank"]), ("leak", "wet", "leak", []),
  ])
  func whatIsNotUnderstoodIsBlindness(name: String, state: String, topic: String, told: [String])
    throws
  {
    configure(["device": .string(name), "state": .string(state)])
    try home.watch()
    home.say(topic, "banana")
    home.pass(1000)
    #expect(home.told == told)
  }

  @Test func aPatternThatMatchesNothingSaysSo() throws {
    configure(["device": "lfet*", "state": "open"])
    try home.watch()
    home.pass(1000)
    #expect(home.told == ["blind lfet*"])
  }

  @Test func theHistorySaysWhatHeldAFlappingBack() throws {
    home.broker.retained["heat"] = "3"
    configure(["device": "left", "state": "open", "for": "1m", "if": "heat above 5"])
    let watcher = try home.watch()
    for step in 0..<30 { home.say("left/state", step % 2 == 0 ? "open" : "closed") }
    home.pass(200)
    let entries = watcher.program.history.batches.flatMap { $0.entries["left"] ?? [] }
    #expect(
      entries.filter { $0.kind == .notice }.map(\.message) == [
        "left-open, as `heat above 5` is false"
      ])
  }

  @Test func textIsNoNumberHoweverOftenItComes() throws {
    configure(["device": "heat", "above": 5, "blind_after": 10])
    try home.watch()
    for count in 0..<30 { home.say("heat", "fault \(count) of x") }
    #expect(home.told == ["blind heat"])
    #expect(home.log.contains { $0.hasSuffix("which is not a number") })
  }

  @Test func anAlertThatCanNeverBeTrueSaysSoAtTheStart() throws {
    home.broker.retained["leak"] = "1"
    configure(["device": "leak", "state": "wte"])
    try home.watch()
    try home.watch()
    home.pass(1000)
    #expect(home.told == ["blind leak"])
  }

  @Test func theHistorySaysWhatHeldAnAlertBackAndThatItArrived() throws {
    home.broker.retained["heat"] = "3"
    configure(["device": "left", "state": "open", "if": "heat above 5"])
    let watcher = try home.watch()
    home.say("left/state", "open")
    for value in ["4", "2", "9"] { home.say("heat", value) }
    let entries = watcher.program.history.batches.flatMap { $0.entries["left"] ?? [] }.filter {
      $0.kind == .notice
    }
    #expect(entries.map(\.verb) == ["held", "delivered"])
    #expect(entries.first?.message == "left-open, as `heat above 5` is false")
  }

  @Test func oneWatcherBeatsAndOnlyWhileAllIsWell() throws {
    var (beats, code) = (0, Int32(75))
    home.machine.programs["curl"] = { [home] launch, done in
      #expect(!launch.arguments.joined().contains("secret") && !launch.input.contains("data-raw"))
      beats += 1
      home.world.after(0.1) { done(ProgramResult(.exited(0), errors: Array("404 9".utf8))) }
      return Cancellable()
    }
    home.machine.programs["tell"] = { [home] _, done in
      home.world.after(0.1) { done(ProgramResult(.exited(code))) }
      return Cancellable()
    }
    func count(in time: Seconds) -> Int {
      beats = 0
      home.pass(time)
      return beats
    }
    configure(open)
    try home.watch()
    try home.watch()
    #expect(count(in: 610) == 10)
    home.broker.stop()
    #expect(count(in: 200) == 0)
    home.broker.start()
    home.pass(40)
    #expect(count(in: 120) == 2)
    home.say("lwt", "online")
    home.say("left/state", "open")
    #expect(count(in: 600) == 0)
    code = 0
    home.pass(300)
    #expect(count(in: 120) == 2)
    #expect(home.log.contains { $0.contains("heartbeat failed: the monitor answered 404") })
    #expect(!home.log.joined().contains("secret"))
  }
}
