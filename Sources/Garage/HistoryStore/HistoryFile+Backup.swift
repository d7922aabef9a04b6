import GarageHistory
import Platform
import SQLite
import SystemKit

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

  /// Replaces all of it in one transaction, also while others have it open. What the copy has for
  /// the config at `old` is from now on that of `new`.
  package func restore(from path: String, old: String, new: String) throws(SQLiteError) {
    let copy = try Database(path: path, busyTimeout: 0)
    try copy.run(
      "UPDATE OR IGNORE config_files SET path = ? WHERE path = ?", .text(new), .text(old))
    try copy.run("UPDATE OR IGNORE configs SET path = ? WHERE path = ?", .text(new), .text(old))
    // A watcher that is running would go on to claim the time since the copy was made.
    try copy.run(
      "INSERT INTO losses SELECT NULL, NULL, ifnull(max(until), 0), ? FROM watches",
      .time(Clock.wall))
    try using { (database) throws(SQLiteError) in
      try database.replace(with: copy)
      try? database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    }
  }
}
