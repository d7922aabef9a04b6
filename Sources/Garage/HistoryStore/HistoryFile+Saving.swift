import GarageHistory
import SQLite
import SystemKit
import TextKit

extension HistoryFile {
  /// Taking in a long backlog must not hold the database for long.
  private static let filesAtOnce = 200

  /// Saves all of the backlog, and then the batches.
  package func save(_ batches: Batches, at clock: @autoclosure () -> BootClock = .current)
    throws(SQLiteError)
  {
    if let former = batches.first?.1.formerFile { try takeIn(former) }
    var waiting = backlog.paths[...]
    repeat {
      let paths = waiting.prefix(Self.filesAtOnce)
      waiting = waiting.dropFirst(paths.count)
      let all = paths.flatMap(waitingBatches) + (waiting.isEmpty ? batches : [])
      // The clock is read under the lock, so that no two writers disagree on which is the newer.
      try writing { (database) throws(SQLiteError) in try database.write(all, at: clock()) }
      backlog.remove(Array(paths))
    } while !waiting.isEmpty
  }

  func waitingBatches(at path: String) -> Batches {
    if let batches = backlog.batches(at: path) { return batches }
    try? files.move(path, to: path + ".damaged")
    tell("some records of the history cannot be read, and are missing: \(path.escaped).damaged")
    return []
  }
}

extension Database {
  /// Call it inside a transaction.
  func write(_ batches: Batches, at now: BootClock) throws(SQLiteError) {
    let clock = try ClockRecord(now, for: batches.map(\.0), in: self)
    var writer = BatchWriter(database: self, clock: clock)
    for (batch, scope) in batches { try writer.write(batch, in: scope) }
  }
}

private struct BatchWriter {
  let database: Database
  let clock: ClockRecord
  var known: (scope: HistoryScope, catalog: Catalog)?

  mutating func write(_ batch: HistoryBatch, in scope: HistoryScope) throws(SQLiteError) {
    var catalog =
      if let known, known.scope == scope { known.catalog } else {
        try Catalog.updated(for: scope, in: database)
      }
    defer { known = (scope, catalog) }
    let (clockID, shift) = try clock.place(of: batch.clock, in: database)
    let clearings = try clearings(of: catalog.config, by: batch.clock)
    func cleared(_ name: String?) -> Seconds {
      let source = name.flatMap(catalog.device(named:))?.source
      return max(clearings[source] ?? -.infinity, clearings[nil] ?? -.infinity)
    }
    let watches =
      batch.isFromWatcher
      ? []
      : try database.watches(
        of: catalog.config, after: batch.clock.now.wall - .day, at: clock.now)
    for (name, entries) in batch.entries {
      let start = cleared(name)
      for var entry in entries where entry.time >= start {
        guard let device = try catalog.id(of: name, in: database) else { break }
        entry.time += shift
        if !batch.isFromWatcher, entry.kind != .command {
          let isWatched = watches.contains { $0.covers(device) && $0.time.contains(entry.time) }
          guard !isWatched, try !hasTwin(of: entry, device) else { continue }
        }
        if try isNews(entry, device) { try insert(entry, device, clock: clockID) }
      }
    }
    for (name, numbers) in batch.numbers {
      let start = cleared(name)
      for number in numbers where number.time >= start {
        guard let device = try catalog.id(of: name, in: database) else { break }
        try insert(number, device, shift: shift)
      }
    }
    let start = cleared(nil)
    for watch in batch.watches where watch.end >= start {
      // Another config of the house may have devices that this watcher does not hear.
      let names =
        watch.devices ?? (catalog.house.foreignSources.isEmpty ? nil : scope.devices.map(\.name))
      var devices: [Int] = []
      for name in names ?? [] {
        if let id = try catalog.id(of: name, in: database) { devices.append(id) }
      }
      try database.run(
        """
        INSERT INTO watches VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
        ON CONFLICT (id) DO UPDATE SET until = ?4, devices = ?5, process = ?6 WHERE until <= ?4
        """, .text(watch.id), .integer(catalog.config), .time(max(watch.start, start) + shift),
        .time(watch.end + shift), .ids(names == nil ? nil : devices), .integer(watch.process),
        .integer(clockID))
    }
    if let lost = batch.lostSince {
      try database.insert(
        [
          .integer(catalog.config), .integer(nil), .time(lost + shift),
          .time(batch.clock.now.wall + shift),
        ], into: "losses")
    }
    if batch.tidies { try database.tidy(catalog, at: clock.cautiousTime(in: database)) }
  }

  /// When each source, or under nil the whole house, was cleared by that clock. What a process had
  /// noted by then must not come back. It goes by uptime, which nobody can set.
  private func clearings(of config: Int?, by clock: BootClock) throws(SQLiteError)
    -> [String?: Seconds]
  {
    let rows = try database.all(
      "SELECT source, max(uptime) FROM clearings WHERE config = ? AND boot = ? GROUP BY source",
      .integer(config), .text(clock.boot)
    ) { ($0.text(0), clock.bootTime + ($0.real(1) ?? 0)) }
    return Dictionary(rows) { $1 }
  }

  /// Whether another command has seen the same change.
  private func hasTwin(of entry: HistoryEntry, _ device: Int) throws(SQLiteError) -> Bool {
    try database.first(
      "SELECT 1 FROM events WHERE device = ? AND time BETWEEN ? AND ? AND state = ? AND previous = ?",
      .integer(device), .time(entry.time - 1), .time(entry.time + 1), .text(entry.state),
      .text(entry.previous)
    ) { _ in true } ?? false
  }

  /// A state that is only found again, as after a restart, is no change.
  private func isNews(_ entry: HistoryEntry, _ device: Int) throws(SQLiteError) -> Bool {
    guard entry.kind == .state || entry.kind == .obstruction, !entry.isMessage else { return true }
    // By a clock that is behind, the record before this one may not be the last.
    if clock.isBehind, entry.isChangeSeen { return true }
    let last = try database.first(
      """
      SELECT state, time FROM events WHERE device = ? AND time <= ? AND event = ?
      ORDER BY time DESC LIMIT 1
      """, .integer(device), .time(entry.time), .text(entry.kind.rawValue)
    ) { (state: $0.text(0), time: $0.time(1) ?? 0) }
    guard entry.state == last?.state ?? (entry.kind == .state ? "unknown" : "clear") else {
      return true
    }
    guard entry.kind == .state else { return false }
    // Numbers are no events, so a sensor may have had one since it was last offline.
    if Double(reading: entry.previous ?? "") != nil { return true }
    return try database.first(
      "SELECT 1 FROM minutes WHERE device = ? AND minute > ? LIMIT 1", .integer(device),
      .whole((last?.time ?? 0) / 60)
    ) { _ in true } ?? false
  }

  private func insert(_ entry: HistoryEntry, _ device: Int, clock: Int?) throws(SQLiteError) {
    // A press that comes late from the backlog must not replace its own outcome.
    let verb = entry.exit == nil ? "INSERT OR IGNORE" : "REPLACE"
    try database.run(
      verb + " INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", .integer(device),
      .time(entry.time), .text(entry.kind.rawValue), .text(entry.state), .text(entry.previous),
      .text(entry.verb), .integer(entry.exit), .text(entry.by?.rawValue),
      .integer(entry.isPress ? 1 : 0), .text(entry.message), .integer(clock))
  }

  /// Extremes that equal the mean are left NULL, which halves the usual row.
  private func insert(_ number: NumberSummary, _ device: Int, shift: Seconds) throws(SQLiteError) {
    try database.run(
      """
      INSERT INTO minutes VALUES (?1, ?2, ?3, nullif(?4, ?3), nullif(?5, ?3))
      ON CONFLICT (device, minute) DO UPDATE SET mean = ?3,
        low = nullif(min(?4, ifnull(low, mean)), ?3), high = nullif(max(?5, ifnull(high, mean)), ?3)
      """, .integer(device), .whole((number.time + shift) / 60 + 0.5), .real(number.mean),
      .real(number.low), .real(number.high))
  }
}
