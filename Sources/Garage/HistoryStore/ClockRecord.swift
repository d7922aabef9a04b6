import GarageCore
import GarageHistory
import SQLite
import TextKit

/// The row of `clocks` that new times belong to. There is one for each boot, and one more for each
/// time that the clock jumped without having been wrong.
struct ClockRecord {
  let now: BootClock
  let id: Int?
  let cautiousTime: Seconds

  /// If the clock has been put right since the last write, what was written by it moves along.
  init(_ now: BootClock, in database: Database) throws(SQLiteError) {
    self.now = now
    let last = try database.first(
      "SELECT id, boot, boot_time, first_uptime, last_uptime FROM clocks ORDER BY id DESC LIMIT 1"
    ) { row in
      let (bootTime, uptime) = (row.real(2) ?? 0, row.real(4) ?? 0)
      let clock = BootClock(
        boot: row.text(1) ?? "", now: Instant(uptime: uptime, wall: bootTime + uptime))
      return (id: row.integer(0), clock: clock, start: bootTime + (row.real(3) ?? 0))
    }
    let shift = last?.clock.correction(by: now) ?? 0
    if let last, shift != 0 || last.clock.isSame(as: now) {
      id = last.id
      if shift != 0 {
        try Self.move(id, from: last.start, to: last.clock.now.wall, by: shift, in: database)
      }
      try database.run(
        "UPDATE clocks SET boot_time = boot_time + ?, last_uptime = ? WHERE id = ?", .real(shift),
        .real(now.now.uptime), .integer(id))
    } else {
      id = (last?.id ?? 0) + 1
      try database.run(
        "INSERT INTO clocks VALUES (?1, ?2, ?3, ?4, ?4)", .integer(id), .text(now.boot),
        .real(now.bootTime), .real(now.now.uptime))
    }
    cautiousTime = now.cautiousTime(
      after: try database.first(
        "SELECT boot_time + last_uptime FROM clocks WHERE boot != ? ORDER BY id DESC LIMIT 1",
        .text(now.boot)
      ) { $0.real(0) })
  }

  private static func move(
    _ id: Int?, from start: Seconds, to end: Seconds, by shift: Seconds, in database: Database
  ) throws(SQLiteError) {
    try database.run(
      "UPDATE OR REPLACE events SET time = time + ? WHERE clock = ?", .time(shift), .integer(id))
    try database.run(
      "UPDATE watches SET start = start + ?1, until = until + ?1 WHERE clock = ?2", .time(shift),
      .integer(id))
    try database.run(
      "UPDATE configs SET cleared = cleared + ? WHERE cleared >= ?", .time(shift), .time(start))
    // Through a copy, since a row may move onto one that has yet to move.
    let span = "FROM minutes WHERE device IN (SELECT id FROM devices) AND minute BETWEEN ? AND ?"
    let (first, last) = (Value.whole(start / 60), Value.whole(end / 60))
    try database.execute("CREATE TEMP TABLE IF NOT EXISTS moved AS SELECT * FROM minutes LIMIT 0")
    try database.run("INSERT INTO moved SELECT * " + span, first, last)
    try database.run("DELETE " + span, first, last)
    try database.run(
      "REPLACE INTO minutes SELECT device, minute + ?, mean, low, high FROM moved",
      .whole(shift / 60 + 0.5))
    try database.execute("DELETE FROM moved")
  }
}
