import GarageHistory
import Platform
import SQLite
import SystemKit
import TextKit

extension HistoryFile {
  /// The config's devices, and then those that have left it.
  package func devices(in scope: HistoryScope, at clock: BootClock = .current) throws(SQLiteError)
    -> [HistoryDevice]
  {
    guard hasRecords(for: scope) else { return scope.devices }
    return try reading(scope, at: clock) { (database) throws(SQLiteError) in
      try Catalog(of: scope, in: database).devices.map(\.device)
    }
  }

  /// The histories of the devices that are `wanted`, and the times without any watcher.
  package func read(
    _ time: Range<Seconds>, in scope: HistoryScope, at clock: BootClock = .current,
    wanted: (HistoryDevice) -> Bool
  ) throws(SQLiteError) -> (devices: [DeviceHistory], gaps: [Range<Seconds>]) {
    guard hasRecords(for: scope) else {
      return (scope.devices.filter(wanted).map { DeviceHistory($0, in: time) }, [time])
    }
    return try reading(scope, at: clock) { (database) throws(SQLiteError) in
      let catalog = try Catalog(of: scope, in: database)
      let watches = try database.watches(of: catalog.config, after: -.infinity, at: clock)
      let losses = try database.all(
        "SELECT device, start, until FROM losses WHERE ifnull(config, ?1) = ?1 AND start < until",
        .integer(catalog.config)
      ) { (device: $0.integer(0), time: ($0.time(1) ?? 0)..<($0.time(2) ?? .infinity)) }
      var histories: [DeviceHistory] = []
      for (id, device) in catalog.devices where wanted(device) {
        var history = DeviceHistory(device, in: time)
        history.watched = Intervals(watches.filter { $0.covers(id) }.map(\.time))
          .subtracting(Intervals(losses.filter { $0.device ?? id == id }.map(\.time)))
        try database.fill(&history, of: id)
        histories.append(history)
        let ahead = try database.first(
          "SELECT 1 FROM events WHERE device = ? AND time > ? LIMIT 1", .integer(id),
          .time(clock.now.wall + 60)
        ) { _ in true }
        if ahead != nil {
          tell("the clock is or was wrong, so this lacks the records that are dated after now")
        }
      }
      let watched = Intervals(watches.map(\.time)).subtracting(Intervals(losses.map(\.time)))
      return (histories, watched.holes(in: time))
    }
  }

  /// Each device's latest means of a minute, the oldest first.
  package func recentNumbers(count: Int, since: Seconds, in scope: HistoryScope) throws(SQLiteError)
    -> [String: [Double]]
  {
    guard hasRecords(for: scope) else { return [:] }
    return try reading(scope, at: .current) { (database) throws(SQLiteError) in
      var numbers: [String: [Double]] = [:]
      for case (let id?, let device) in try Catalog(of: scope, in: database).devices.prefix(
        scope.devices.count)
      {
        var means: [Double] = []
        try database.run(
          "SELECT mean FROM minutes WHERE device = ? AND minute >= ? ORDER BY minute DESC LIMIT ?",
          .integer(id), .whole(since / 60), .integer(count)
        ) { means.append($0.real(0) ?? 0) }
        if !means.isEmpty { numbers[device.name] = means.reversed() }
      }
      return numbers
    }
  }

  package func hasRecords(for scope: HistoryScope) -> Bool {
    hasRecords || scope.formerFile.map { sibling($0).hasRecords } == true
  }

  /// Runs `work` on all that is on the disk. If the file is locked, full or read-only, that is a
  /// copy in memory, with the backlog added.
  func reading<Result>(
    _ scope: HistoryScope, at clock: BootClock, _ work: (Database) throws(SQLiteError) -> Result
  ) throws(SQLiteError) -> Result {
    do throws(SQLiteError) {
      try catchUp(with: scope, at: clock)
      return try using { (database) throws(SQLiteError) in
        try database.transaction(writes: false) { () throws(SQLiteError) in try work(database) }
      }
    } catch {
      // The backlog first: a batch leaves it only once it is in the file.
      let batches = backlog.paths.flatMap(waitingBatches)
      let copy = try Database.inMemory()
      if exists { try copy.replace(with: try readOnly()) }
      try copy.migrate()
      try copy.transaction(writes: true) { () throws(SQLiteError) in
        try copy.write(batches, at: clock)
        try House.enter(scope, in: copy)
      }
      if let former = scope.formerFile, sibling(former).hasRecords {
        tell("the records in \(former.escaped) are missing, as they cannot be taken in: \(error)")
      }
      return try work(copy)
    }
  }

  /// Writes what is due before an answer can be whole. Mostly that is nothing.
  func catchUp(with scope: HistoryScope, at clock: BootClock) throws(SQLiteError) {
    if let former = scope.formerFile { try takeIn(former) }
    let isDue = try using { (database) throws(SQLiteError) in
      let step = try ClockRecord.step(to: clock, in: database)
      return try House(of: scope, in: database).hasMoved || step != 0
    }
    guard isDue || !backlog.paths.isEmpty else { return }
    try save([(HistoryBatch(clock: clock, isFromWatcher: true), scope)], at: clock)
  }

  private func readOnly() throws(SQLiteError) -> Database {
    do throws(SQLiteError) {
      let database = try Database(path: path, busyTimeout: busyTimeout)
      _ = try database.version
      return database
    } catch {
      // SQLite cannot make its side files here, so nobody has it open.
      guard !error.isBusy else { throw error }
      if files.info(path + "-wal")?.size ?? 0 > 0 {
        tell("the newest records may be missing, as \(path.escaped)-wal cannot be read: \(error)")
      }
      return try .immutable(path)
    }
  }
}

/// A row of `watches`.
struct StoredWatch {
  let time: Range<Seconds>
  let devices: Set<Int>?

  func covers(_ device: Int?) -> Bool { devices?.contains(device ?? -1) ?? true }
}

extension Database {
  /// A watcher saves how far it has got once a minute. One that is running has got as far as now.
  func watches(of config: Int?, after time: Seconds, at clock: BootClock) throws(SQLiteError)
    -> [StoredWatch]
  {
    var watches: [StoredWatch] = []
    // Without its time namespace.
    let boot = clock.boot.prefix { $0 != " " }
    try run(
      """
      SELECT start, until, devices, process, boot FROM watches
      LEFT JOIN clocks ON clocks.id = clock WHERE config = ? AND until >= ?
      """, .integer(config), .time(time)
    ) { row in
      guard let start = row.time(0), var end = row.time(1) else { return }
      if let process = row.integer(3), row.text(4)?.prefix(while: { $0 != " " }) == boot,
        clock.now.wall - end < 75,
        ProcessStatus(of: process)?.isRunning == true
      {
        end = max(end, clock.now.wall)
      }
      watches.append(StoredWatch(time: start..<max(start, end), devices: row.ids(2).map(Set.init)))
    }
    return watches
  }

  fileprivate func fill(_ history: inout DeviceHistory, of id: Int?) throws(SQLiteError) {
    let (device, time) = (Value.integer(id), history.time)
    // A door's openings are read whole, though they reach beyond the time that was asked for.
    let rest = Value.text(history.device.isDoor ? "closed" : nil)
    let states =
      "SELECT time FROM events WHERE device = ?1 AND event = 'state' AND state = ifnull(?2, state)"
    let start =
      try first(
        states + " AND time < ?3 ORDER BY time DESC LIMIT 1", device, rest, .time(time.lowerBound)
      ) { $0.time(0) }
    let end =
      try first(
        states + " AND time >= ?3 ORDER BY time LIMIT 1", device, rest, .time(time.upperBound)
      ) { $0.time(0) }
    try run(
      """
      SELECT time, event, state, previous, verb, exit, actor, pressed, message FROM events
      WHERE device = ? AND time BETWEEN ? AND ? ORDER BY time
      """, device, .time(start ?? -.infinity), .time(end ?? .infinity)
    ) { row in
      guard let kind = row.text(1).flatMap(HistoryEntry.Kind.init) else { return }
      var entry = HistoryEntry(
        kind, at: row.time(0) ?? 0, state: row.text(2), previous: row.text(3))
      entry.verb = row.text(4)
      entry.message = row.text(8)
      if kind != .state {
        entry.exit = row.integer(5)
        entry.by = row.text(6).flatMap(Caller.init)
        entry.isPress = row.integer(7) == 1
      }
      history.entries.append(entry)
    }
    func numbers(_ unit: String, of length: Seconds) throws(SQLiteError) -> [NumberSummary] {
      var numbers: [NumberSummary] = []
      try run(
        "SELECT \(unit), mean, low, high FROM \(unit)s WHERE device = ? AND \(unit) BETWEEN ? AND ?",
        device, .whole(time.lowerBound / length), .whole((time.upperBound - 0.001) / length)
      ) { row in
        guard let start = row.real(0), let mean = row.real(1), mean.isFinite else { return }
        numbers.append(
          NumberSummary(
            at: start * length, mean: mean, low: row.real(2) ?? mean, high: row.real(3) ?? mean))
      }
      return numbers
    }
    history.hours = try numbers("hour", of: 3600)
    history.minutes = try numbers("minute", of: 60)
  }
}
