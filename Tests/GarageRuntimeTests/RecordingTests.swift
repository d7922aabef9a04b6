import GarageCore
import GarageHistory
import JSON
import SimulatedWorld
import Testing
import TextKit

extension Household.Run {
  fileprivate var batches: [HistoryBatch] { program.history.batches }

  fileprivate func entries(_ name: String = "left") -> [HistoryEntry] {
    batches.flatMap { $0.entries[name] ?? [] }
  }

  /// The states that it saw change.
  fileprivate func changes(_ name: String = "left") -> [String] {
    entries(name).filter(\.isChangeSeen).compactMap(\.state)
  }

  /// For how long each of its periods lasted, in whole seconds.
  fileprivate var watches: [Seconds] {
    let last = Dictionary(batches.flatMap(\.watches).map { ($0.id, $0) }) { $1 }
    return last.values.sorted { $0.start < $1.start }.map { ($0.end - $0.start).rounded() }
  }
}

@Suite struct RecordingTests {
  private let home = Household()

  init() {
    let bell: JSONValue = ["name": "bell", "event": true]
    home.configure(["doors": [home.door()], "sensors": [["name": "heat"], bell]])
  }

  @Test func aDoorsChangeIsSavedAtOnceByOneWatcher() throws {
    let watchers = [try home.watch(), try home.watch()]
    home.say("left/state", "open")
    #expect(watchers.map { $0.changes() } == [["open"], []])
    watchers[0].program.process.kill()
    home.say("left/state", "closed")
    #expect(watchers[1].changes() == ["closed"])
  }

  @Test func numbersGoInOneBatchAMinuteAndAtTheEnd() throws {
    let watcher = try home.watch()
    home.pass(119.5)
    let before = watcher.batches.count
    for index in 0..<1200 { home.say("heat", ["1", "-2", "7"][index % 3]) }
    #expect(watcher.batches.count - before == 10)
    home.say("heat", "5")
    watcher.program.terminate()
    home.pass(1)
    let numbers = watcher.batches.flatMap { $0.numbers["heat"] ?? [] }
    let minutes = Dictionary(numbers.map { ($0.time, [$0.low, $0.mean, $0.high]) }) { $1 }
    #expect(
      minutes.sorted { $0.key < $1.key }.map(\.value) == Array(repeating: [-2, 2, 7], count: 10) + [
        [5, 5, 5]
      ])
  }

  @Test func eachMessageOfAnEventSensorCountsButNotARetainedOne() throws {
    home.broker.retained["bell"] = "ring"
    let watcher = try home.watch()
    for _ in 0..<2 { home.say("bell", "ring", retain: false) }
    home.pass(100)
    #expect(watcher.entries("bell").map(\.isMessage) == [true, true])
  }

  @Test func aFloodIsCappedAndEndsInTheTrueState() throws {
    let watcher = try home.watch()
    for index in 0..<2000 { home.broker.publish("heat", "v\(index)", retain: false) }
    home.pass(61)
    let entries = watcher.entries("heat").filter { $0.state != "unknown" }
    #expect(entries.count == 601)
    #expect(entries.last?.state == "v1999")
    #expect(entries.last?.message == "after 1399 changes that were left out")
  }

  @Test func aPressIsSavedBeforeItsOutcome() throws {
    let command = try home.begin(.door(DoorCommand(.open)), ["left"])
    home.pass(2)
    let press = try #require(command.entries().last)
    #expect(press.isPress && press.exit == nil && press.by == .cron && press.verb == "open")
    home.pass(30)
    #expect(command.entries().filter { $0.time == press.time }.map(\.exit) == [nil, 6])
  }

  @Test func theDashboardAndAnotherClientAreNamed() throws {
    let watcher = try home.watch()
    try watcher.program.press(.door(DoorCommand(.close)), "left")
    home.pass(5)
    home.say("left/set", "OPEN", retain: false)
    #expect(watcher.entries().compactMap(\.by) == [.dashboard, .otherClient])
  }

  @Test func anOutageOrASuspendEndsAPeriod() throws {
    let watcher = try home.watch()
    home.pass(19.6)
    watcher.program.process.suspend()
    home.pass(20)
    watcher.program.process.resume()
    home.pass(30)
    home.broker.stop()
    home.pass(300)
    #expect(watcher.watches == [20, 30])
    #expect(watcher.entries().allSatisfy { $0.state == "closed" })
  }

  @Test func noBatchMixesTwoClocks() throws {
    home.machine.wallOffset = 0
    let watcher = try home.watch()
    home.say("heat", "3")
    home.machine.wallOffset = 1_800_000_000
    home.say("left/state", "open")
    for batch in watcher.batches {
      let times =
        batch.entries.values.joined().map(\.time) + batch.numbers.values.joined().map(\.time)
      #expect(times.allSatisfy { abs($0 - batch.clock.now.wall) < 60 })
    }
    #expect(watcher.batches.contains { $0.numbers["heat"] != nil })
    #expect(watcher.changes() == ["open"])
  }

  @Test func itCanBeTurnedOffWhileAWatcherRuns() throws {
    let watcher = try home.watch()
    home.configure(["doors": [home.door()], "history": false])
    home.pass(5)
    let count = watcher.batches.count
    home.say("left/state", "open")
    home.pass(200)
    #expect(watcher.batches.count == count)
    home.configure(["doors": [home.door("left", "open")]])
    home.pass(10)
    #expect(watcher.entries().last?.state == "open")
  }
}
