import GarageCore
import GarageHistory
import Platform
import SQLite
import TextKit

extension BootClock {
  package static var current: BootClock {
    BootClock(boot: Clock.bootID + namespace, now: Instant(uptime: Clock.uptime, wall: Clock.wall))
  }

  /// A container may count its uptime from another start. That is as good as another boot, and must
  /// not look like a clock that was set.
  static let namespace: String = {
    let bytes = (try? File.read("/proc/self/timens_offsets", limit: 4096)) ?? []
    let offsets = String(decoding: bytes, as: UTF8.self).split(whereSeparator: \.isWhitespace)
    return offsets.suffix(2).filter { $0 != "0" }.map { " " + $0 }.joined()
  }()
}

/// The row of `clocks` that new times belong to. There is one for each boot, and one more for each
/// time that the clock was set.
struct ClockRecord {
  private struct Span {
    let id: Int?
    /// At its last write.
    let clock: BootClock
    let length: Seconds
  }

  /// After a jump, the clock is believed once it has run for this long, or through as many rows.
  private static let probation: (time: Seconds, rows: Int) = (7 * .day, 8)
  private static var setBack: Value { .text("the clock was set back") }

  let now: BootClock
  /// Whether records of another clock are dated after now.
  let isBehind: Bool
  private let id: Int?

  /// If the clock has been put right since the last write, what was written by it moves along.
  init(_ now: BootClock, for batches: [HistoryBatch], in database: Database) throws(SQLiteError) {
    self.now = now
    let last = try Self.spans(of: now.boot, in: database).first
    let clocks = batches.map(\.clock) + [now]
    // A watcher notices a step itself, so it can spare an SD card this page.
    let mayLag = batches.allSatisfy { $0.isFromWatcher && $0.clock.isSame(as: now) }
    if let last, let uptime = clocks.filter(last.clock.isSame).map(\.now.uptime).max(),
      !mayLag || uptime > last.clock.now.uptime + 600
    {
      try database.run(
        "UPDATE clocks SET last_uptime = max(last_uptime, ?) WHERE id = ?", .real(uptime),
        .integer(last.id))
    }
    if let last, last.clock.isSame(as: now) {
      id = last.id
    } else {
      let step = try Self.step(to: now, in: database)
      try database.run(
        "INSERT INTO clocks VALUES (NULL, ?1, ?2, ?3, ?3)", .text(now.boot), .real(now.bootTime),
        .real(now.now.uptime))
      id = try database.lastID
      if step != 0 { try Self.move(last?.id, to: id, by: step, in: database) }
      // A state that stays in the future must not be taken to hold once that has come.
      try database.run(
        """
        INSERT OR IGNORE INTO events (device, time, event, state, previous, pressed, message, clock)
        SELECT device, max(time) + 1, 'state', 'unknown', state, 0, ?, ? FROM events
        WHERE device IN (SELECT id FROM devices WHERE kind = 'door') AND event = 'state' AND time > ?
        GROUP BY device HAVING state != 'unknown'
        """, Self.setBack, .integer(id), .time(now.now.wall + 2))
    }
    isBehind = try Self.latest(besides: id, in: database) > now.now.wall + 2
  }

  /// What to add to the records of this boot's last clock, now that it reads `now`.
  static func step(to now: BootClock, in database: Database) throws(SQLiteError) -> Seconds {
    let spans = try spans(of: now.boot, in: database)
    guard let last = spans.first, !last.clock.isSame(as: now), now.isPlausible else { return 0 }
    let step = (now.bootTime - last.clock.bootTime).rounded()
    guard last.clock.isPlausible else { return step }
    // One reading does not outweigh a day of them.
    let start = try watched(by: last.id, in: database)?.lowerBound ?? .infinity
    guard max(last.length, last.clock.now.wall - start) < .day else { return 0 }
    // A clock that is back where it was has been wrong in between.
    if abs(step) > 60, spans.contains(where: { abs($0.clock.bootTime - now.bootTime) < 60 }) {
      return step
    }
    // One that goes far back, among older records, is wrong now.
    let latest = try latest(besides: last.id, in: database)
    return step < -.day && latest > now.now.wall ? 0 : last.clock.correction(by: now)
  }

  /// The row that a batch's times belong to, and what to add to them.
  func place(of clock: BootClock, in database: Database) throws(SQLiteError) -> (Int?, Seconds) {
    guard !clock.isSame(as: now) else { return (id, 0) }
    let known = try database.first(
      """
      SELECT final.id, round(final.boot_time - own.boot_time) FROM clocks AS own
      LEFT JOIN corrections ON clock = own.id JOIN clocks AS final ON final.id = ifnull(target, own.id)
      WHERE own.boot = ? AND abs(own.boot_time - ?) < 2 ORDER BY own.id DESC LIMIT 1
      """, .text(clock.boot), .real(clock.bootTime)
    ) { ($0.integer(0), $0.real(1) ?? 0) }
    let shift = clock.correction(by: now)
    return known ?? (shift == 0 ? nil : id, shift)
  }

  /// The time from which ages are counted when old records are dropped. Until the clock is
  /// believed, that is the earliest that any recent one gives, with the time that has run since.
  func cautiousTime(in database: Database) throws(SQLiteError) -> Seconds {
    var (time, run) = (now.now.wall, 0.0)
    for span in try Self.spans(of: nil, in: database) where run < Self.probation.time {
      if span.clock.isPlausible { time = min(time, span.clock.now.wall + run) }
      run += span.length
    }
    return time
  }

  /// The latest rows of one boot or of all, the newest first.
  private static func spans(of boot: String?, in database: Database) throws(SQLiteError) -> [Span] {
    try database.all(
      """
      SELECT id, boot, boot_time, first_uptime, last_uptime FROM clocks WHERE boot = ifnull(?, boot)
      ORDER BY id DESC LIMIT ?
      """, .text(boot), .integer(probation.rows)
    ) { row in
      let uptime = row.real(4) ?? 0
      let end = Instant(uptime: uptime, wall: (row.real(2) ?? 0) + uptime)
      return Span(
        id: row.integer(0), clock: BootClock(boot: row.text(1) ?? "", now: end),
        length: uptime - (row.real(3) ?? 0))
    }
  }

  /// The last time of any other clock that still has its records.
  private static func latest(besides id: Int?, in database: Database) throws(SQLiteError) -> Seconds
  {
    try database.first(
      """
      SELECT max(boot_time + last_uptime) FROM clocks
      WHERE id != ? AND id NOT IN (SELECT clock FROM corrections)
      """, .integer(id)
    ) { $0.real(0) } ?? -.infinity
  }

  private static func watched(by id: Int?, in database: Database) throws(SQLiteError)
    -> ClosedRange<Seconds>?
  {
    try database.first("SELECT min(start), max(until) FROM watches WHERE clock = ?", .integer(id)) {
      row in row.time(0).map { $0...max($0, row.time(1) ?? 0) }
    }
  }

  /// It overwrites nothing, so that a wrong step can be taken back.
  private static func move(_ old: Int?, to new: Int?, by step: Seconds, in database: Database)
    throws(SQLiteError)
  {
    let watched = try watched(by: old, in: database)
    let (shift, from, to) = (Value.time(step), Value.integer(old), Value.integer(new))
    try database.run("DELETE FROM events WHERE clock = ? AND message = ?", from, setBack)
    try database.run(
      "UPDATE OR IGNORE events SET time = time + ?, clock = ? WHERE clock = ?", shift, to, from)
    try database.run(
      "UPDATE watches SET start = start + ?1, until = until + ?1, clock = ?2 WHERE clock = ?3",
      shift, to, from)
    try database.run("UPDATE corrections SET target = ? WHERE target = ?", to, from)
    try database.run("REPLACE INTO corrections VALUES (?, ?)", from, to)
    // Numbers have no clock, but only a watcher saves them. They move only to minutes without any.
    guard let watched else { return }
    let minutes = "FROM minutes WHERE device IN (SELECT id FROM devices) AND minute"
    let span = minutes + " BETWEEN ?1 AND ?2"
    let (first, last) = (Value.whole(watched.lowerBound / 60), Value.whole(watched.upperBound / 60))
    let offset = Value.whole(step / 60 + 0.5)
    let taken = try database.first(
      "SELECT 1 \(minutes) BETWEEN ?1 + ?3 AND ?2 + ?3 AND minute NOT BETWEEN ?1 AND ?2 LIMIT 1",
      first, last, offset
    ) { _ in true }
    guard taken == nil else { return }
    // Through a copy, since a row may move onto one that has yet to move.
    try database.execute("CREATE TEMP TABLE IF NOT EXISTS moved AS SELECT * FROM minutes LIMIT 0")
    try database.run("INSERT INTO moved SELECT * " + span, first, last)
    try database.run("DELETE " + span, first, last)
    try database.run(
      "INSERT OR IGNORE INTO minutes SELECT device, minute + ?, mean, low, high FROM moved", offset)
    try database.execute("DELETE FROM moved")
  }
}
