import GarageCore
import GarageHistory
import Platform
import SQLite
import TextKit

extension BootClock {
  package static var current: BootClock {
    BootClock(boot: Clock.bootID, now: Instant(uptime: Clock.uptime, wall: Clock.wall))
  }
}

extension HistoryFile {
  /// Saves the backlog and then the batches, in one transaction.
  package func save(
    _ batches: [(HistoryBatch, HistoryScope)], at clock: @autoclosure () -> BootClock = .current
  ) throws(SQLiteError) {
    let waiting = backlog.paths
    try using { (database) throws(SQLiteError) in
      try database.transaction(writes: true) { () throws(SQLiteError) in
        // Read under the lock, so that no two writers disagree on which clock is the newer.
        var writer = try BatchWriter(database, at: clock())
        for path in waiting {
          for (batch, scope) in backlog.batches(at: path) { try writer.write(batch, in: scope) }
        }
        for (batch, scope) in batches { try writer.write(batch, in: scope) }
      }
    }
    backlog.remove(waiting)
  }
}

/// Writes batches inside a transaction.
private struct BatchWriter {
  private let database: Database
  private let clock: ClockRecord
  private var known: (scope: HistoryScope, catalog: Catalog)?

  init(_ database: Database, at now: BootClock) throws(SQLiteError) {
    self.database = database
    clock = try ClockRecord(now, in: database)
  }

  mutating func write(_ batch: HistoryBatch, in scope: HistoryScope) throws(SQLiteError) {
    var catalog =
      if let known, known.scope == scope { known.catalog } else {
        try Catalog.updated(for: scope, in: database)
      }
    defer { known = (scope, catalog) }
    let shift = batch.clock.correction(by: clock.now)
    // Only times of the present clock move when that is set.
    let clockID = shift != 0 || batch.clock.isSame(as: clock.now) ? clock.id : nil
    let watches =
      batch.isFromWatcher
      ? []
      : try database.watches(
        of: catalog.config, after: batch.clock.now.wall - .day, at: clock.now)
    for (name, entries) in batch.entries {
      guard let device = try catalog.id(of: name, in: database) else { continue }
      for var entry in entries {
        entry.time += shift
        if !batch.isFromWatcher, entry.kind != .command {
          let isWatched = watches.contains { $0.covers(device) && $0.time.contains(entry.time) }
          guard !isWatched, try !hasTwin(of: entry, device) else { continue }
        }
        if try isNews(entry, device) { try insert(entry, device, clock: clockID) }
      }
    }
    for (name, numbers) in batch.numbers {
      guard let device = try catalog.id(of: name, in: database) else { continue }
      for number in numbers { try insert(number, device, shift: shift) }
    }
    for watch in batch.watches {
      var devices: [String] = []
      for name in watch.devices ?? [] {
        if let id = try catalog.id(of: name, in: database) { devices.append(String(id)) }
      }
      try database.run(
        """
        INSERT INTO watches SELECT ?1, id, max(?3, cleared), ?4, ?5, ?6, ?7
        FROM configs WHERE id = ?2 AND ?4 >= cleared
        ON CONFLICT (id) DO UPDATE SET until = ?4, process = ?6 WHERE until <= ?4
        """, .text(watch.id), .integer(catalog.config), .time(watch.start + shift),
        .time(watch.end + shift),
        .text(watch.devices.map { _ in "[\(devices.joined(separator: ","))]" }),
        .integer(watch.process), .integer(clockID))
    }
    if batch.tidies { try database.tidy(catalog, keep: scope.keep, at: clock.cautiousTime) }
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
