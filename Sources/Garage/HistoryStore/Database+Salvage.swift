import Platform
import SQLite
import TextKit

extension Database {
  /// Fills this new database with what can be read of a damaged one. What lies between becomes a
  /// gap. Returns the number of records.
  func salvage(_ source: Database) throws(SQLiteError) -> Int {
    try migrate()
    return try transaction(writes: true) { () throws(SQLiteError) in
      let tables = [
        "configs", "devices", "clocks", "watches", "config_files", "corrections", "clearings",
        "losses", "successions",
      ]
      for table in tables {
        let key = table == "watches" ? "id" : "rowid"
        for order in ["", "DESC"] {
          let scan = "SELECT * FROM \(table) ORDER BY \(key) \(order)"
          if try copy(scan, [], of: source, into: table).isWhole { break }
        }
      }
      let lastIDs =
        ["id) FROM devices", "seq) FROM sqlite_sequence"]
        + Schema.series.map { "device) FROM \($0.table)" }
      let last = lastIDs.compactMap { try? source.first("SELECT max(" + $0) { $0.integer(0) } }
      var count = 0
      for (table, key, unit) in Schema.series {
        for device in 0...max(0, min(last.max() ?? 0, 100_000)) {
          try salvage(table, key, unit, of: device, from: source)
        }
        count += try first("SELECT count(*) FROM \(table)") { $0.integer(0) } ?? 0
      }
      // Records whose device or config is lost get a stand-in, so that they can be asked for.
      try execute(
        """
        INSERT INTO devices
        SELECT device, (SELECT ifnull(min(id), 1) FROM configs), 'recovered-' || device,
          CASE WHEN max(state = 'closed') THEN 'door' ELSE 'sensor' END, NULL, ''
        FROM (SELECT device, state FROM events UNION SELECT device, NULL FROM minutes
          UNION SELECT device, NULL FROM hours)
        WHERE device NOT IN (SELECT id FROM devices) GROUP BY device;
        INSERT OR IGNORE INTO configs (id, path) SELECT config, 'recovered-' || config FROM devices
        """)
      return count
    }
  }

  /// Reads up to a bad page, looks for the first time past it that can be read, and reads back from
  /// there to the bad page before it goes on.
  private func salvage(
    _ table: String, _ key: String, _ unit: Seconds, of device: Int, from source: Database
  ) throws(SQLiteError) {
    let scan = "SELECT * FROM \(table) WHERE device = \(device) AND \(key) > ?1"
    let end = 1 << 53
    var reached = 0
    // A garbled key could lead back to the same page for ever.
    for _ in 0..<1000 where reached < end {
      let ahead = try copy(scan, [.integer(reached)], of: source, into: table)
      if ahead.isWhole { return }
      let lastGood = max(reached, min(ahead.key ?? 0, end))
      var step = 1
      while lastGood + step < end,
        (try? source.run(scan + " LIMIT 1", .integer(lastGood + step))) == nil
      { step += step / 8 + 1 }
      reached = lastGood + step
      let back = try copy(
        scan + " AND \(key) <= ?2 ORDER BY \(key) DESC", [.integer(lastGood), .integer(reached)],
        of: source, into: table)
      let next = try? source.first(scan + " LIMIT 1", .integer(reached)) { $0.integer(1) }
      // A lost number leaves a hole by itself. A lost change would read as no change.
      guard table == "events" else { continue }
      let until = (back.key ?? next).map { Seconds($0) * unit } ?? Clock.wall
      try insert(
        [.integer(nil), .integer(device), .time(Seconds(lastGood) * unit), .time(until)],
        into: "losses")
    }
  }

  /// Copies rows until the source fails. Returns the second column of the last one.
  private func copy(_ query: String, _ values: [Value], of source: Database, into table: String)
    throws(SQLiteError) -> (key: Int?, isWhole: Bool)
  {
    var key: Int?
    var failure: SQLiteError?
    let end: Void? = try? source.run(query, values) { row in
      key = row.integer(1)
      do throws(SQLiteError) { try insert(row.values, into: table) } catch { failure = error }
    }
    if let failure { throw failure }
    return (key, end != nil)
  }
}
