import GarageHistory
import Platform
import SQLite
import SystemKit
import TextKit

/// The database file, opened when it is needed. Every call may block.
package final class HistoryFile {
  package let path: String
  let files: any FileSystem
  let busyTimeout: Seconds
  /// What the user must be told, although the work went on.
  private var notices: [String] = []
  private var told: Set<String> = []
  private var open: (database: Database, inode: UInt64?)?

  package init(_ path: String, files: any FileSystem, busyTimeout: Seconds) {
    self.path = path
    self.files = files
    self.busyTimeout = busyTimeout
  }

  var exists: Bool { files.info(path) != nil }
  var hasRecords: Bool { exists || files.info(draft) != nil || !backlog.paths.isEmpty }
  var backlog: Backlog { Backlog(of: path) }
  /// Where what can be read of a damaged file is gathered.
  private var draft: String { path + ".new" }

  package func takeNotices() -> [String] {
    defer { notices = [] }
    return notices
  }

  package func close() { open = nil }

  func tell(_ notice: String) { if told.insert(notice).inserted { notices.append(notice) } }

  func sibling(_ path: String) -> HistoryFile {
    HistoryFile(path, files: files, busyTimeout: busyTimeout)
  }

  /// Runs `work` in a transaction. Then it empties the write-ahead log into the file, so that a
  /// plain copy of that is whole.
  func writing(_ work: (Database) throws(SQLiteError) -> Void) throws(SQLiteError) {
    try using { (database) throws(SQLiteError) in
      try database.transaction(writes: true) { () throws(SQLiteError) in try work(database) }
      try? database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    }
  }

  /// `work` runs again if the file turns out to be damaged, or is replaced meanwhile.
  func using<Result>(_ work: (Database) throws(SQLiteError) -> Result) throws(SQLiteError) -> Result
  {
    let inode = files.info(path)?.inode
    if open?.inode != inode { close() }
    do throws(SQLiteError) {
      if files.info(path)?.size == 0 { try startAfresh() }
      let result = try work(try database())
      if open?.inode == files.info(path)?.inode { return result }
    } catch {
      guard error.isDamage else { throw error }
      try repair(inode)
    }
    close()
    return try work(try database())
  }

  private func database() throws(SQLiteError) -> Database {
    if let open { return open.database }
    if !exists {
      try locked {
        guard !exists else { return }
        // A repair was killed before its last step.
        if files.info(draft) != nil { return try files.move(draft, to: path) }
        try makeFile()
      }
    }
    let database = try Database(path: path, busyTimeout: busyTimeout)
    if try database.version <= Schema.version,
      try database.first("PRAGMA journal_mode", as: { $0.text(0) }) != "wal"
    {
      // Two processes that switch to the write-ahead log at once do not wait for each other.
      try locked { try? database.execute("PRAGMA journal_mode = WAL") }
    }
    try database.migrate()
    // The checkpoint after each write waits for the disk, so the commit need not.
    try database.execute("PRAGMA cache_size = -128; PRAGMA synchronous = NORMAL")
    open = (database, files.info(path)?.inode)
    return database
  }

  /// The file appears with its first page, so an empty one has lost all that it had.
  private func makeFile(_ fill: (Database) throws -> Void = { _ in }) throws {
    let first = "\(Path.folder(of: path))/.\(Path.name(of: path)).first"
    for suffix in ["", "-journal", "-wal", "-shm"] { files.remove(first + suffix) }
    // SQLite would make it readable by all. Its two side files take this one's mode and owner.
    try files.append([], to: first)
    try fill(Database(path: first, busyTimeout: 0))
    try Database(path: first, busyTimeout: 0).execute("PRAGMA journal_mode = WAL")
    try files.move(first, to: path)
  }

  private func startAfresh() throws(SQLiteError) {
    close()
    tell("the history is lost, as \(path.escaped) was empty; restore a backup to get it back")
    try locked {
      guard files.info(path)?.size == 0 else { return }
      for suffix in ["-wal", "-shm"] { files.remove(path + suffix) }
      try makeFile { database in
        try database.migrate()
        // A watcher that is running would claim to have seen nothing in that time.
        try database.run("INSERT INTO losses VALUES (NULL, NULL, 0, ?)", .time(Clock.wall))
      }
    }
  }

  /// Sets the file aside, and puts one in its place with all that can still be read.
  private func repair(_ inode: UInt64?) throws(SQLiteError) {
    close()
    try locked {
      guard files.info(path)?.inode == inode else { return }
      let source = try Database(path: path, busyTimeout: busyTimeout)
      defer { withExtendedLifetime(source) {} }
      // The first lets SQLite read a file that is cut short. The second keeps writers out.
      try? source.execute("PRAGMA writable_schema = ON; BEGIN IMMEDIATE")
      for suffix in ["", "-journal"] { files.remove(draft + suffix) }
      try files.append([], to: draft)
      let hasSchema = (try? source.run("SELECT 1 FROM events, devices LIMIT 0")) != nil
      let count = try Database(path: draft, busyTimeout: 0)
        .salvage(hasSchema ? source : try withNewFirstPage())
      var (target, number) = (path + ".damaged", 1)
      while files.info(target) != nil {
        number += 1
        target = "\(path).damaged-\(number)"
      }
      for suffix in ["-wal", "-shm"] { try? files.move(path + suffix, to: target + suffix) }
      try files.move(path, to: target)
      try files.move(draft, to: path)
      tell(
        "the history was damaged. It goes on with the \(count.counting("record")) that could be"
          + " read, and the old file is \(target.escaped)")
    }
  }

  /// A copy for when the schema is lost. It fills the first page, and names the same pages for the
  /// tables in every file, so a new file's will do.
  private func withNewFirstPage() throws -> Database {
    let (copy, pageSize) = (draft + "-source", 4096)
    defer { files.remove(copy) }
    try files.replace(copy, with: [], durably: false)
    try Database(path: copy, busyTimeout: 0).execute(Schema.tables)
    var page = Array(try files.read(copy, limit: 1 << 20).prefix(pageSize))
    // Without a count of pages here, SQLite goes by the file's size.
    page.replaceSubrange(28..<32, with: [0, 0, 0, 0])
    let rest = try files.read(path, limit: 1 << 30).dropFirst(pageSize)
    try files.replace(copy, with: page + rest, durably: false)
    let database = try Database.immutable(copy)
    try database.execute("PRAGMA writable_schema = ON")
    return database
  }

  func locked(_ work: () throws -> Void) throws(SQLiteError) {
    do {
      let lock = try files.lock(for: path, timeout: busyTimeout)
      defer { lock.cancel() }
      try work()
    } catch {
      throw error as? SQLiteError ?? SQLiteError("\(error)")
    }
  }
}
