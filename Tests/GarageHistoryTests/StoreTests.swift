import GarageCore
import GarageHistory
import GarageHistoryStore
import Platform
import Testing
import TextKit

/// The real database, with a hand-turned clock.
@Suite final class StoreTests {
  private let folder: ScratchFolder
  private let loop = EventLoop()
  private let file: HistoryFile
  private var scope: HistoryScope
  private var clock = BootClock(boot: "one", now: Instant(uptime: 100, wall: monday + .day))

  init() throws {
    folder = try ScratchFolder(prefix: "history-")
    file = HistoryFile(folder.path + "/history.sqlite", files: loop.system.files, busyTimeout: 1)
    scope = HistoryScope(file: file.path, config: "/a", devices: [Self.door("left", "1")])
  }

  deinit { folder.remove() }

  private static func door(_ name: String, _ source: String) -> HistoryDevice {
    HistoryDevice(name: name, kind: "door", source: source)
  }

  private func save(
    _ entries: [HistoryEntry] = [], of name: String = "left",
    _ change: (inout HistoryBatch) -> Void = { _ in }
  ) throws {
    var batch = HistoryBatch(clock: clock, isFromWatcher: true)
    batch.entries[name] = entries
    change(&batch)
    try file.save([(batch, scope)], at: clock)
  }

  private func read(_ name: String = "left") throws -> DeviceHistory {
    try #require(try file.read(0..<4e9, in: scope, at: clock) { $0.name == name }.devices.first)
  }

  private func states(_ name: String = "left") throws -> [String?] {
    try read(name).entries.map(\.state)
  }

  private func number(_ time: Seconds, _ value: Double) -> NumberSummary {
    NumberSummary(at: time, mean: value, low: value, high: value)
  }

  @Test func aChangeIsStoredOnceHoweverOftenItIsSavedOrFound() throws {
    let changes: [HistoryEntry] = [.change(1, "closed", "open"), .change(2, "open", "closed")]
    try save(changes)
    try save(changes + [.change(3, "unknown", "closed")])
    let late = changes.map {
      HistoryEntry(.state, at: $0.time + 0.3, state: $0.state, previous: $0.previous)
    }
    try save(late) { $0.isFromWatcher = false }
    #expect(try read().entries == changes)
  }

  @Test func aCommandLeavesStatesToAWatcherThatHearsThem() throws {
    try save {
      $0.watches = [WatchPeriod(id: "w", start: monday, end: monday + 7200, process: nil)]
    }
    try save([.change(1, "closed", "opening"), .change(3, "opening", "open")]) {
      $0.isFromWatcher = false
    }
    #expect(try states() == ["open"])
  }

  @Test func anOutcomeReplacesItsPressInEitherOrder() throws {
    for exit in [nil, 6, nil] { try save([.command(1, "open", by: .cron, exit: exit)]) }
    #expect(try read().entries.map(\.exit) == [6])
  }

  @Test func itFollowsRenamesAndOutlivesARemovalUntilCleared() throws {
    scope.devices = [Self.door("left", "1"), Self.door("right", "2")]
    try save([.change(1, "closed", "open")])
    try save([.change(1, "closed", "stopped")], of: "right")
    scope.devices = [Self.door("right", "1"), Self.door("left", "2")]
    #expect(try states("right") == ["open"])
    try save()
    scope.devices = [Self.door("left", "a new topic")]
    #expect(try states("left") == ["stopped"])
    #expect(try states("right") == ["open"])
    try file.clear([1], in: scope)
    #expect(try file.devices(in: scope).map(\.name) == ["left"])
    #expect(try states("left") == ["stopped"])
  }

  @Test func twoConfigsNeverMix() throws {
    try save([.change(1, "closed", "open")])
    scope.config = "/b"
    #expect(try states() == [])
    try save([.change(2, "closed", "stopped")])
    try file.clear(nil, in: scope)
    scope.config = "/a"
    #expect(try states() == ["open"])
  }

  @Test func oldMinutesBecomeHoursAndKeepDropsTheRest() throws {
    let old = monday - 40 * .day
    try save([.change(-40 * 24, "closed", "open")]) {
      $0.numbers["left"] = [
        number(old, 1), number(old + 60, -5), number(old + 120, 10), number(monday, 3),
      ]
      $0.tidies = true
    }
    #expect(try read().hours == [NumberSummary(at: old, mean: 2, low: -5, high: 10)])
    #expect(try read().minutes == [number(monday, 3)])
    #expect(try states() == ["open"])
    scope.keep = 35 * .day
    try save { $0.tidies = true }
    #expect(try read().hours.count + states().count == 0)
    #expect(try read().minutes.count == 1)
  }

  @Test(arguments: [true, false])
  func theStateAtTheLimitOfKeepStaysIfItWasWatchedThen(isWatched: Bool) throws {
    let limit = monday + 10 * 3600
    scope.keep = clock.now.wall - limit
    try save([.change(1, "open", "closed"), .change(2, "closed", "open")]) {
      let end = isWatched ? clock.now.wall : limit - 60
      $0.watches = [WatchPeriod(id: "w", start: monday, end: end, process: nil)]
      $0.tidies = true
    }
    let entries = try read().entries
    #expect(entries.map(\.state) == (isWatched ? ["open"] : []))
    #expect(entries.allSatisfy { $0.time == limit && !$0.isChangeSeen })
  }

  @Test func timesOfAWrongClockAtBootMoveWhenItIsSet() throws {
    try save([.change(1, "closed", "open")])
    clock = BootClock(boot: "two", now: Instant(uptime: 20, wall: 600))
    try save([HistoryEntry(.state, at: 590, state: "closed", previous: "open")]) {
      $0.numbers["left"] = [number(600, 7)]
      $0.watches = [WatchPeriod(id: "w", start: 585, end: 600, process: nil)]
    }
    let right = monday + 2 * .day
    clock.now = Instant(uptime: 80, wall: right + 60)
    try save()
    #expect(try read().entries.map(\.time) == [monday + 3600, right - 10])
    #expect(try read().minutes == [number(right, 7)])
    #expect(try read().watched.ranges == [(right - 15)..<right])
  }

  @Test func aPausedVirtualMachineKeepsItsTimes() throws {
    clock.now.uptime = 5 * .day
    try save([.change(1, "closed", "open")])
    clock.now.wall += 8 * 3600
    try save()
    #expect(try read().entries.map(\.time) == [monday + 3600])
  }

  @Test func aClockThatIsAheadAtBootWipesNothing() throws {
    scope.keep = 7 * .day
    try save([.change(1, "closed", "open")]) { $0.numbers["left"] = [number(monday, 1)] }
    clock = BootClock(boot: "two", now: Instant(uptime: 20, wall: monday + 4000 * .day))
    try save { $0.tidies = true }
    #expect(try read().minutes.count + states().count == 2)
  }

  @Test func aBatchSurvivesItsFormInTheBacklog() throws {
    var batch = HistoryBatch(clock: clock, isFromWatcher: true)
    batch.entries["left"] = [.command(1, "open", by: .cron), .change(1.000_001, "closed", "open")]
    batch.numbers["left"] = [NumberSummary(at: monday, mean: 0.1, low: -1, high: 2)]
    batch.watches = [WatchPeriod(id: "w", start: 1, end: 2, devices: ["left"], process: 7)]
    let read = try #require(HistoryBatch.read(batch.json(in: scope), for: scope.file))
    #expect(read == (batch, scope))
  }
}
