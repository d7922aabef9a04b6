import GarageHistory
import Platform
import SQLite
import SystemKit
import TextKit

extension HistoryFile {
  /// Whether a copy by `save(copy:)` stands for this path.
  package func covers(_ other: String) -> Bool {
    ["", "-wal", "-shm", "-journal", ".new"].contains { other == path + $0 }
      || other.hasPrefix(backlog.folder + "/") && other.hasSuffix(".json")
  }

  /// Writes all of it, with its backlog, to an empty file. Others may write meanwhile.
  package func save(copy target: String, for scope: HistoryScope) throws(SQLiteError) {
    try reading(scope, at: .current) { (database) throws(SQLiteError) in
      try database.checkPages()
      let copy = try Database(path: target, busyTimeout: 0)
      try copy.replace(with: database)
      try copy.execute("UPDATE watches SET process = NULL WHERE process IS NOT NULL")
    }
  }

  /// Throws unless the file is sound, and of a format that we read.
  package static func check(_ path: String) throws(SQLiteError) {
    let database = try Database(path: path, busyTimeout: 0)
    try database.checkPages()
    try database.migrate()
  }

  /// The times of its first and last record, and whether the user has ever cleared any.
  package static func extent(of path: String) throws(SQLiteError) -> (
    time: ClosedRange<Seconds>?, wasCleared: Bool
  ) {
    let database = try Database(path: path, busyTimeout: 0)
    let times = Schema.series.map { "SELECT \($0.key) * \($0.unit) AS time FROM \($0.table)" }
    let time = try database.first(
      "SELECT min(time), max(time) FROM (\(times.joined(separator: " UNION ALL ")))"
    ) { row in row.real(0).map { $0...(row.real(1) ?? $0) } }
    return (time, try database.first("SELECT 1 FROM clearings LIMIT 1") { _ in true } ?? false)
  }

  /// Gives the config of `scope` what the copy has for the config at `old`, in one transaction, also
  /// while others have the file open. No other config loses a record.
  package func restore(from path: String, old: String, as scope: HistoryScope) throws(SQLiteError) {
    let copy = try Database(path: path, busyTimeout: 0)
    var former = scope
    former.config = old
    let own = try House(of: former, in: copy).id
    // A watcher that is running would go on to claim the time since the copy was made.
    let end = try copy.first("SELECT max(until) FROM watches WHERE config = ?", .integer(own)) {
      $0.time(0)
    }
    let gap = [Value.integer(nil), .time(end ?? 0), .time(Clock.wall)]
    try using { (database) throws(SQLiteError) in
      try database.checkPages()
      defer { try? database.execute("PRAGMA wal_checkpoint(TRUNCATE)") }
      guard try database.first("SELECT 1 FROM configs", as: { _ in true }) == nil else {
        return try database.transaction(writes: true) { () throws(SQLiteError) in
          try database.restore(own, of: copy, as: scope, gap: gap)
        }
      }
      for table in ["config_files", "configs"] {
        try copy.run(
          "UPDATE OR IGNORE \(table) SET path = ? WHERE path = ?", .text(scope.config), .text(old))
      }
      try copy.insert([.integer(own)] + gap, into: "losses")
      try database.replace(with: copy)
    }
  }
}

extension Database {
  fileprivate func restore(_ own: Int?, of source: Database, as scope: HistoryScope, gap: [Value])
    throws(SQLiteError)
  {
    let house = try Catalog.updated(for: scope, in: self).house
    if !house.isShared {
      for (id, _) in try devices(of: house.id) { try remove(of: id, before: .infinity) }
      for table in ["watches", "losses"] {
        try run("DELETE FROM \(table) WHERE config = ?", .integer(house.id))
      }
      // A loss of the whole file stays one for the other houses only.
      try run(
        """
        INSERT INTO losses SELECT id, device, start, until FROM losses, configs
        WHERE config IS NULL AND device IS NULL AND id != ?
        """, .integer(house.id))
      try run("DELETE FROM losses WHERE config IS NULL AND device IS NULL")
      try insert([.integer(house.id)] + gap, into: "losses")
    }
    let here = Set(
      try all("SELECT path FROM configs UNION SELECT path FROM config_files") { $0.text(0) })
    for (id, path) in try source.all(
      "SELECT id, path FROM configs", as: { ($0.integer(0), $0.text(1) ?? "") })
    where id == own || !here.contains(path) {
      if id != own { try run("INSERT INTO configs (path) VALUES (?)", .text(path)) }
      let target = id == own ? house.id : try lastID
      try copy(id, of: source, into: target)
    }
  }
}
