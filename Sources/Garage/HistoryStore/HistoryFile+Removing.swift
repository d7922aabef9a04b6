import GarageHistory
import SQLite
import TextKit

extension HistoryFile {
  /// Removes the devices at these places of `devices(in:)`, or with nil all that the config has.
  package func clear(_ places: [Int]?, in scope: HistoryScope, at clock: BootClock = .current)
    throws(SQLiteError)
  {
    try catchUp(with: scope, at: clock)
    try writing { (database) throws(SQLiteError) in
      try database.execute("PRAGMA secure_delete = ON")
      let catalog = try Catalog.updated(for: scope, in: database)
      func note(_ source: String?) throws(SQLiteError) {
        try database.insert(
          [.integer(catalog.config), .text(source), .text(clock.boot), .real(clock.now.uptime)],
          into: "clearings")
      }
      let isAll = places == nil && catalog.house.foreignSources.isEmpty
      for (place, (id, device)) in catalog.devices.enumerated()
      where places?.contains(place) ?? true {
        try database.remove(of: id, before: .infinity)
        try database.run("DELETE FROM devices WHERE id = ?", .integer(id))
        if !isAll { try note(device.source) }
      }
      guard isAll else { return }
      try note(nil)
      try database.run("DELETE FROM watches WHERE config = ?", .integer(catalog.config))
      try database.run(
        "UPDATE configs SET cleared = ? WHERE id = ?", .time(clock.now.wall),
        .integer(catalog.config))
    }
    // This only gives the space back, which can wait if the file is in use.
    try? using { (database) throws(SQLiteError) in
      try database.execute("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
    }
  }
}

extension Database {
  /// Sums up the minutes that are over 30 days old as hours, and drops what is too old to keep.
  func tidy(_ catalog: Catalog, at now: Seconds) throws(SQLiteError) {
    let keep = catalog.house.keep
    let limit = Value.whole(((now - 30 * .day) / 3600).rounded(.down) * 60)
    for case (let id?, _) in catalog.devices {
      try run(
        """
        INSERT OR IGNORE INTO hours
        SELECT device, hour, mean, nullif(low, mean), nullif(high, mean) FROM (
          SELECT device, hour, low, high,
            max(low, min(high, CASE WHEN abs(mean) < 0.1 THEN mean ELSE round(mean, 4) END)) AS mean
          FROM (
            SELECT device, minute / 60 AS hour, avg(mean / 64) * 64 AS mean,
              min(ifnull(low, mean)) AS low, max(ifnull(high, mean)) AS high
            FROM minutes WHERE device = ? AND minute < ? GROUP BY hour))
        """, .integer(id), limit)
      try run("DELETE FROM minutes WHERE device = ? AND minute < ?", .integer(id), limit)
      guard let keep else { continue }
      // The state that held at the limit still tells what came after it, as if it was found then.
      try run(
        """
        UPDATE OR IGNORE events SET time = ?2, previous = 'unknown', message = NULL
        WHERE device = ?1
          AND time = (SELECT max(time) FROM events WHERE device = ?1 AND event = 'state' AND time < ?2)
          AND EXISTS (SELECT 1 FROM watches WHERE start <= ?2 AND until >= ?2)
        """, .integer(id), .time(now - keep))
      try remove(of: id, before: now - keep)
    }
    guard let keep else { return }
    try run(
      "DELETE FROM watches WHERE config = ? AND until < ?", .integer(catalog.config),
      .time(now - keep))
  }

  func remove(of device: Int?, before time: Seconds) throws(SQLiteError) {
    try run("DELETE FROM events WHERE device = ? AND time < ?", .integer(device), .time(time))
    try run(
      "DELETE FROM minutes WHERE device = ? AND minute < ?", .integer(device), .whole(time / 60))
    try run(
      "DELETE FROM hours WHERE device = ? AND hour < ?", .integer(device), .whole(time / 3600))
  }
}
