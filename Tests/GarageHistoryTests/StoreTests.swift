import GarageCore
import GarageHistory
import GarageHistoryStore
import Platform
import SQLite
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
    file = HistoryFile(folder.path + "/history.sqlite", files: loop.system.files, busyTimeout: 0)
    scope = HistoryScope(file: file.path, config: "", devices: [])
    try use("a")
  }

  /// Turns to the config of this name.
  private func use(_ name: String, broker: String = "pi", doors: [String: String] = ["left": "1"])
    throws
  {
    scope = HistoryScope(
      file: file.path, config: "\(folder.path)/\(name)", broker: broker,
      devices: doors.map(Self.door))
    try File.replace(scope.config, with: Array(name.utf8), durably: false)
  }

  private func putBy(_ entries: [HistoryEntry], as number: Int) throws {
    var batch = HistoryBatch(clock: clock, isFromWatcher: true)
    batch.entries["left"] = entries
    try File.makeFolder(file.path + ".unsaved")
    try File.replace(
      "\(file.path).unsaved/\(number.padded(to: 5)).json",
      with: Array("[\(batch.json(in: scope).compact)]".utf8), durably: false)
  }

  /// A door that opens and closes by turns, ten times an hour.
  private func flaps(_ count: Int) -> [HistoryEntry] {
    let states = ["closed", "open"]
    return (0..<count).map { .change(Double($0 - count) / 10, states[$0 % 2], states[1 - $0 % 2]) }
  }

  private func pass(_ time: Seconds) { clock.now = clock.now + time }

  private func change(_ previous: String, _ state: String) -> HistoryEntry {
    HistoryEntry(.state, at: clock.now.wall, state: state, previous: previous)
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
    try file.clear([1], in: scope, at: clock)
    #expect(try file.devices(in: scope, at: clock).map(\.name) == ["left"])
    #expect(try states("left") == ["stopped"])
  }

  @Test(arguments: [("other", "1"), ("pi", "2")])
  func twoHousesNeverMix(broker: String, source: String) throws {
    try save([.change(1, "closed", "open")])
    try use("b", broker: broker, doors: ["left": source])
    #expect(try states() == [])
    try save([.change(2, "closed", "stopped")])
    try file.clear(nil, in: scope, at: clock)
    try use("a")
    #expect(try states() == ["open"])
  }

  @Test(arguments: ["pi", "a new address"]) func itFollowsAMovedConfig(broker: String) throws {
    try save([.change(1, "closed", "open")])
    File.remove(scope.config)
    try use("b", broker: broker)
    #expect(try states() == ["open"])
    // Another house takes the old path.
    try use("a", broker: "other")
    #expect(try states() == [])
  }

  @Test func configsOfOneHouseShareOnlyTheirCommonDevices() throws {
    try use("a", doors: ["left": "1", "side": "2"])
    try save([.change(1, "closed", "open")])
    try save([.change(1, "closed", "stopped")], of: "side")
    try use("b", doors: ["gate": "1", "side": "3"])
    scope.keep = 3600
    try save([.change(2, "open", "closed")], of: "gate") { $0.tidies = true }
    #expect(try states("gate") == ["open", "closed"])
    #expect(try states("side") == [])
    try file.clear(nil, in: scope, at: clock)
    try use("a", doors: ["left": "1", "side": "2"])
    #expect(try states("side") == ["stopped"])
    #expect(try states() == [])
  }

  @Test func aHistoryThatAMoveHadSplitBecomesOne() throws {
    scope.broker = nil
    try save([.change(1, "closed", "open")]) {
      $0.watches = [WatchPeriod(id: "w", start: monday, end: monday + 7200, process: nil)]
    }
    let old = scope.config
    try use("b")
    scope.broker = nil
    try save([.change(3, "closed", "stopped")])
    #expect(try states() == ["stopped"])
    File.remove(old)
    #expect(try states() == ["open", "stopped"])
    #expect(try read().watched.ranges == [monday..<monday + 7200])
  }

  @Test func aLongBacklogIsInEachAnswerThoughTheFileIsLocked() throws {
    try save()
    let changes = flaps(450)
    for (number, change) in changes.enumerated() { try putBy([change], as: number) }
    let holder = try Database(path: file.path, busyTimeout: 0)
    try holder.execute("BEGIN IMMEDIATE")
    #expect(try states() == changes.map(\.state))
    try holder.execute("ROLLBACK")
    #expect(try states() == changes.map(\.state))
    #expect(File.info(file.path + ".unsaved") == nil)
    #expect(file.takeNotices() == [])
  }

  @Test func aBacklogCountsWithoutAFileAndSaysWhatItCannotRead() throws {
    try putBy([.change(1, "closed", "open")], as: 1)
    try File.replace(file.path + ".unsaved/2.json", with: [])
    #expect(try states() == ["open"])
    #expect(file.takeNotices().map { $0.hasSuffix("2.json.damaged") } == [true])
  }

  @Test(arguments: [nil, [0]]) func nothingComesBackAfterAClear(places: [Int]?) throws {
    let changes = flaps(450)
    for (number, change) in changes.enumerated() { try putBy([change], as: number) }
    try file.clear(places, in: scope, at: clock)
    pass(5)
    try save(changes + [change("closed", "stopped")]) { $0.numbers["left"] = [number(monday, 1)] }
    #expect(try states() == ["stopped"])
    #expect(try read().minutes == [])
  }

  @Test func aClearByAWrongClockDoesNotHideWhatFollows() throws {
    try save([.change(1, "closed", "open")])
    clock.now.wall += 400 * .day
    try file.clear(nil, in: scope, at: clock)
    clock.now.wall -= 400 * .day
    pass(5)
    let watch = WatchPeriod(id: "w", start: clock.now.wall - 2, end: clock.now.wall, process: nil)
    try save([change("open", "closed")]) { $0.watches = [watch] }
    #expect(try states() == ["closed"])
    #expect(try read().watched.ranges == [watch.start..<watch.end])
  }

  @Test func batchesThatWereDroppedLeaveAGap() throws {
    try save {
      $0.watches = [WatchPeriod(id: "w", start: monday, end: clock.now.wall, process: nil)]
      $0.lostSince = monday + 60
    }
    #expect(try read().watched.ranges == [monday..<monday + 60])
  }

  @Test func aBadPageCostsOnlyItsOwnRecordsAndLeavesAGap() throws {
    let changes = flaps(1000)
    let start = changes[0].time
    try save(changes) {
      $0.watches = [WatchPeriod(id: "w", start: start, end: monday, process: nil)]
    }
    file.close()
    let whole = try File.read(file.path, limit: 1 << 20)
    let last = whole.count / 4096 - 1
    for pages in [[last], [last - 3], [last - 6, last - 2]] {
      var bytes = whole
      for page in pages {
        bytes[page * 4096..<page * 4096 + 4096] = .init(repeating: 7, count: 4096)
      }
      try File.replace(file.path, with: bytes, durably: false)
      let history = try read()
      let times = Set(history.entries.map { $0.time.rounded() })
      let lost = changes.filter { !times.contains($0.time.rounded()) }
      #expect((1...130 * pages.count).contains(lost.count))
      #expect(!lost.contains { lost in history.watched.ranges.contains { $0.contains(lost.time) } })
      #expect(history.watched.ranges.first?.lowerBound == start)
      #expect(file.takeNotices().map { $0.contains("\(times.count) records") } == [true])
    }
  }

  @Test(arguments: ["configs", "devices", "clocks", "watches", "config_files"])
  func theRecordsOutliveTheLossOfAnyOtherTable(table: String) throws {
    try save(flaps(10))
    file.close()
    let page = try Database(path: file.path, busyTimeout: 0)
      .first("SELECT rootpage - 1 FROM sqlite_master WHERE name = ?", .text(table)) {
        $0.integer(0)
      }
    var bytes = try File.read(file.path, limit: 1 << 20)
    bytes[try #require(page) * 4096] = 7
    try File.replace(file.path, with: bytes, durably: false)
    try save()
    #expect(try states(table == "devices" ? "recovered-1" : "left").count == 10)
    #expect(file.takeNotices().count == 1)
  }

  @Test func theRecordsOutliveTheFirstPage() throws {
    try save(flaps(1000))
    file.close()
    let bytes = try File.read(file.path, limit: 1 << 20)
    try File.replace(file.path, with: [UInt8](repeating: 7, count: 4096) + bytes[4096...])
    #expect(try states().count == 1000)
  }

  @Test func theFormerFileIsTakenInAndRemoved() throws {
    try save([.change(1, "closed", "open")])
    let former = HistoryFile(folder.path + "/old.sqlite", files: loop.system.files, busyTimeout: 0)
    var batch = HistoryBatch(clock: clock, isFromWatcher: true)
    batch.entries["left"] = [.change(2, "open", "closed")]
    batch.numbers["left"] = [number(monday, 0.5)]
    try former.save([(batch, scope)], at: clock)
    former.close()
    scope.formerFile = former.path
    #expect(try states() == ["open", "closed"])
    #expect(try read().minutes == [number(monday, 0.5)])
    #expect(File.info(former.path) == nil)
  }

  @Test func oldMinutesBecomeHoursAndKeepDropsTheRest() throws {
    let old = monday - 40 * .day
    try save([.change(-40.0 * 24, "closed", "open")]) {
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

  @Test(arguments: [20 * Seconds.day, 400 * .day, -400 * .day], [100, 5 * Seconds.day])
  func oneWrongReadingLosesAndMovesNothing(error: Seconds, age: Seconds) throws {
    scope.keep = 10 * .day
    clock.now.uptime = 4000
    let entries = [change("open", "closed")]
    let minute = number(clock.now.wall, 1)
    try save(entries) {
      $0.numbers["left"] = [minute]
      $0.watches = [WatchPeriod(id: "w", start: minute.time, end: minute.time + 1, process: nil)]
    }
    pass(age)
    try save()
    clock.now.wall += error
    try save { $0.tidies = true }
    clock.now.wall -= error
    #expect(try read().entries.filter { $0.state == "closed" } == entries)
    #expect(try read().minutes == [minute])
  }

  @Test func aClockThatHasJumpedIsBelievedAfterAWeek() throws {
    scope.keep = 30 * .day
    try save([.change(1, "closed", "open")])
    clock = BootClock(boot: "two", now: Instant(uptime: 2 * .day, wall: monday + 90 * .day))
    for (days, count) in [(0.0, 1), (6, 1), (2, 0)] {
      pass(days * .day)
      try save { $0.tidies = true }
      #expect(try states().count == count)
    }
  }

  @Test func aClockThatIsSetBackKeepsTheOrder() throws {
    clock.now.uptime = 5 * .day
    try save([change("closed", "open")])
    pass(60)
    clock.now.wall -= 3600
    try save([change("open", "closed")])
    #expect(try states() == ["open", "closed"])
    #expect(try read().entries.map { clock.now.wall - $0.time } == [60, 0])
  }

  @Test func aStateThatStaysInTheFutureDoesNotHoldThere() throws {
    try save([.change(1, "open", "closed"), change("closed", "open")])
    clock = BootClock(boot: "two", now: Instant(uptime: 20, wall: clock.now.wall - 3600))
    try save([change("open", "closed")])
    #expect(try states() == ["closed", "closed", "open", "unknown"])
    #expect(file.takeNotices().map { $0.contains("after now") } == [true])
  }

  @Test func aBatchSurvivesItsFormInTheBacklog() throws {
    var batch = HistoryBatch(clock: clock, isFromWatcher: true)
    batch.entries["left"] = [.command(1, "open", by: .cron), .change(1.000_001, "closed", "open")]
    batch.numbers["left"] = [NumberSummary(at: monday, mean: 0.1, low: -1, high: 2)]
    batch.watches = [WatchPeriod(id: "w", start: 1, end: 2, devices: ["left"], process: 7)]
    (batch.lostSince, scope.keep) = (monday, .day)
    let read = try #require(HistoryBatch.read(batch.json(in: scope), for: scope.file))
    #expect(read == (batch, scope))
  }
}
