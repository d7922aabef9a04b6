import GarageHistory
import Platform
import SQLite
import SystemKit
import TextKit

/// The database file, opened when it is needed. Every call may block.
package final class HistoryFile {
  package let path: String
  /// What the user must be told, although the work went on.
  private var notices: [String] = []
  private let files: any FileSystem
  private let busyTimeout: Seconds
  private var open: (database: Database, inode: UInt64?)?

  package init(_ path: String, files: any FileSystem, busyTimeout: Seconds) {
    self.path = path
    self.files = files
    self.busyTimeout = busyTimeout
  }

  package var exists: Bool { files.info(path) != nil }
  var backlog: Backlog { Backlog(of: path) }

  package func takeNotices() -> [String] {
    defer { notices = [] }
    return notices
  }

  package func close() { open = nil }

  /// If the file turns out to be damaged, it is set aside and `work` runs again on a new one.
  func using<Result>(_ work: (Database) throws(SQLiteError) -> Result) throws(SQLiteError) -> Result
  {
    let inode = files.info(path)?.inode
    // Another process may have set it aside, or the user deleted it.
    if open?.inode != inode { close() }
    do { return try work(try database()) } catch {
      guard error.isDamage else { throw error }
      try setAside(inode)
      return try work(try database())
    }
  }

  private func database() throws(SQLiteError) -> Database {
    if let open { return open.database }
    if !exists {
      // SQLite would make it readable by all. Its two side files take this one's mode and owner.
      try locked { () throws(SystemError) in if !exists { try files.append([], to: path) } }
    }
    let database = try Database(path: path, busyTimeout: busyTimeout)
    func version() throws(SQLiteError) -> Int {
      try database.first("PRAGMA user_version") { $0.integer(0) } ?? 0
    }
    if try version() == 0 {
      // Two processes that switch to the write-ahead log at once do not wait for each other.
      try locked { try? database.execute("PRAGMA journal_mode = WAL") }
      try database.transaction(writes: true) { () throws(SQLiteError) in
        if try version() == 0 { try database.execute(Schema.script) }
      }
    }
    guard try version() <= Schema.version else {
      throw SQLiteError("it is from a newer garagectl; upgrade this one")
    }
    try database.execute("PRAGMA cache_size = -128; PRAGMA journal_size_limit = 4194304")
    open = (database, files.info(path)?.inode)
    return database
  }

  private func setAside(_ inode: UInt64?) throws(SQLiteError) {
    try locked { () throws(SystemError) in
      guard files.info(path)?.inode == inode else { return }
      var (target, count) = (path + ".damaged", 1)
      while files.info(target) != nil {
        count += 1
        target = "\(path).damaged-\(count)"
      }
      for suffix in ["-wal", "-shm"] { try? files.move(path + suffix, to: target + suffix) }
      try files.move(path, to: target)
      notices.append("the history was damaged, and is set aside as \(target.escaped)")
    }
    close()
  }

  private func locked(_ work: () throws(SystemError) -> Void) throws(SQLiteError) {
    do {
      let lock = try files.lock(for: path, timeout: busyTimeout)
      defer { lock.cancel() }
      try work()
    } catch {
      throw SQLiteError("\(error)")
    }
  }
}
