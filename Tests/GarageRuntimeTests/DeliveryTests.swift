import GarageCore
import JSON
import SimulatedWorld
import SystemKit
import Testing
import TextKit

/// Each recipient hears each notice once, or it is shown as lost.
@Suite final class DeliveryTests {
  private let home = Household()
  /// What has arrived, as `PLACE EVENT`.
  private var heard: [String] = []
  private var dead: Set<String> = []

  init() {
    for program in ["hook", "apprise"] {
      home.machine.programs[program] = { [unowned self] launch, done in
        let place = launch.variables["APPRISE_URLS"] ?? launch.arguments[1]
        let code: Int32 = dead.contains(place) ? 75 : place == "wrong" ? 1 : 0
        if code == 0 { heard.append("\(place) \(launch.variables["GARAGECTL_EVENT"] ?? "notice")") }
        home.world.after(place == "slow" ? 20 : 0.1) { done(ProgramResult(.exited(code))) }
        return Cancellable()
      }
    }
  }

  private func hook(_ name: String, _ place: String) -> JSONValue {
    ["name": .string(name), "type": "command", "command": ["hook", .string(place)]]
  }

  private func configure(_ notifiers: JSONValue...) {
    home.configure([
      "doors": [home.door("left", home.broker.retained["left/state"] ?? "open")],
      "notifiers": .array(notifiers), "alerts": [["device": "left", "state": "open"]],
    ])
    home.pass(3)
  }

  @Test func aDeadURLRepeatsNothingOnALiveOne() throws {
    dead = ["a://x?to=1,2"]
    configure(["name": "phone", "type": "apprise", "url": "a://x?to=1,2, b://y"])
    try home.watch()
    home.pass(600)
    #expect(heard == ["b://y notice"])
    configure(["name": "phone", "type": "apprise", "url": "b://y c://z"])
    home.pass(600)
    #expect(heard == ["b://y notice", "c://z notice"])
  }

  @Test(arguments: [false, true]) func aNewcomerGetsTheAlertAndARenamedOneItsQueue(restarts: Bool)
    throws
  {
    dead = ["b"]
    configure(hook("one", "a"), hook("two", "b"))
    let first = try home.watch()
    if restarts { first.program.process.kill() }
    configure(hook("uno", "a"), hook("due", "b"), hook("three", "c"))
    dead = []
    if restarts { try home.watch() }
    home.pass(60)
    #expect(heard.sorted() == ["a alert", "b alert", "c alert"])
    home.say("left/state", "closed")
    home.pass(5)
    #expect(heard.dropFirst(3).sorted() == ["a clear", "b clear", "c clear"])
  }

  @Test func aQueueFollowsItsPlaceWhenNamesShift() throws {
    dead = ["a"]
    configure(hook("one", "a"), hook("two", "b"))
    try home.watch()
    configure(hook("two", "a"), hook("three", "b"))
    dead = []
    home.pass(60)
    #expect(heard == ["b alert", "a alert"])
  }

  @Test(arguments: [false, true]) func aMendedNotifierGetsTheAlertThatItLost(restarts: Bool) throws
  {
    configure(hook("one", "wrong"), hook("two", "b"))
    let first = try home.watch()
    home.pass(5)
    if restarts { first.program.process.kill() }
    configure(hook("one", "a"), hook("two", "c"))
    if restarts { try home.watch() }
    home.pass(60)
    #expect(heard == ["b alert", "a alert"])
  }

  @Test func aTestThatArrivesEndsTheFaultOfALoss() throws {
    configure(hook("one", "wrong"))
    let workspace = try home.watch().program.workspace
    home.pass(5)
    #expect(workspace.alerts.outbox.undelivered(at: home.now).map(\.isFault) == [true])
    try workspace.alerts.noteTest(of: workspace.config.notifiers[0])
    home.pass(5)
    #expect(workspace.alerts.outbox.undelivered(at: home.now).map(\.isFault) == [false])
  }

  @Test func aQueueOutlivesTheLastAlert() throws {
    dead = ["a"]
    configure(hook("one", "a"))
    let first = try home.watch()
    home.pass(3)
    first.program.process.kill()
    home.configure(["doors": [home.door()], "notifiers": [hook("one", "a")]])
    dead = []
    try home.watch()
    home.pass(5)
    #expect(heard == ["a alert"])
  }

  @Test func theSnoozeFileHasOnlyItsSnoozes() throws {
    configure(hook("one", "a"))
    let program = try Garagectl(on: home.machine)
    try program.workspace.alerts.snooze(program.workspace.config.alerts, for: 60)
    let path = try #require(home.machine.paths.first { $0.hasSuffix(".snoozes.json") })
    let json = try JSONValue(parsing: Array((home.machine[path] ?? "").utf8))
    #expect(json.members?.map(\.key) == ["left-open"])
  }

  @Test func aHookThatWasCutShortIsShownAndNotRunAgain() throws {
    configure(hook("one", "slow"))
    try home.watch().program.process.kill()
    let second = try home.watch()
    home.pass(60)
    #expect(heard == ["slow alert"])
    #expect(
      second.program.workspace.alerts.outbox.undelivered(at: home.now).map(\.isLost) == [true])
  }

  @Test func aQueueAndASnoozeOfAnEarlierReleaseOpen() throws {
    configure(hook("one", "a"))
    let program = try Garagectl(on: home.machine)
    try program.workspace.alerts.snooze([], for: 0)
    let path = try #require(home.machine.paths.first { $0.hasSuffix(".snoozes.json") })
    let time = #"{"wall":\#(home.now.wall),"uptime":\#(home.now.uptime),"boot":"boot-1"}"#
    home.machine[path] = #"{"left-open":{"from":\#(time),"for":600}}"#
    home.machine[path.dropLast(".snoozes.json".count) + ".json"] = """
      {"version":1,"memory":{},"outbox":[{"id":"1","notifier":"one","notice":
      {"kind":"change","alert":"x","name":"left","state":"open","message":"m","time":\(time)}}]}
      """
    try home.watch()
    home.pass(580)
    #expect(heard == ["a change"])
    home.pass(20)
    #expect(heard == ["a change", "a alert"])
  }

  @Test(arguments: [(0.01, false), (0.5, false), (0.01, true)])
  func aStormThatTakesSecondsIsGathered(gap: Seconds, isKilled: Bool) throws {
    home.configure([
      "sensors": .array((0..<40).map { ["name": .string("s\($0)")] }),
      "notifiers": [Household.hook], "alerts": [["device": "s*", "state": "wet"]],
    ])
    let first = try home.watch()
    for number in 0..<40 {
      home.broker.publish("s\(number)", "wet", retain: true)
      home.pass(gap)
    }
    if isKilled {
      first.program.process.kill()
      try home.watch()
    }
    home.pass(10)
    let names = home.told.map {
      $0.hasSuffix(" devices") ? Int($0.split(separator: " ")[1]) ?? 0 : 1
    }
    #expect(names.reduce(0, +) == 40)
    #expect(isKilled || names.count == 11)
  }

  @Test func aFlappingDoorCostsAboutOneBatchAMinute() throws {
    configure(hook("one", "a"))
    let watcher = try home.watch()
    for step in 0..<1200 { home.say("left/state", step % 2 == 0 ? "closed" : "open") }
    let batches = watcher.program.history.batches
    #expect(batches.count < 55)
    #expect(batches.flatMap { $0.entries["left"] ?? [] }.count > 1080)
  }
}
