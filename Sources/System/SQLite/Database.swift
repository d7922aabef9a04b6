import CSQLite

package struct SQLiteError: Error, CustomStringConvertible {
  let code: Int32
  package let description: String

  package init(_ description: String, code: Int32 = SQLITE_ERROR) {
    self.code = code
    self.description = description
  }

  package var isDamage: Bool { code == SQLITE_CORRUPT || code == SQLITE_NOTADB }
  package var isBusy: Bool { code == SQLITE_BUSY }
}

/// One connection, for one thread at a time. Dropping it closes it.
package final class Database {
  nonisolated(unsafe) private static let library: UnsafePointer<SQLiteLibrary>? = sqlite_load()

  private let sqlite: UnsafePointer<SQLiteLibrary>
  private var handle: OpaquePointer?
  private var statements: [String: OpaquePointer] = [:]

  package static func inMemory() throws(SQLiteError) -> Database {
    try Database(path: ":memory:", busyTimeout: 0)
  }

  /// Opens a file that nobody writes, without the side files that a lock would need.
  package static func immutable(_ path: String) throws(SQLiteError) -> Database {
    let escaped = path.utf8.map { ($0 < 16 ? "%0" : "%") + String($0, radix: 16) }.joined()
    return try Database(path: "file:\(escaped)?immutable=1", busyTimeout: 0)
  }

  /// The file must exist. A call waits `busyTimeout` seconds for another connection's lock.
  package init(path: String, busyTimeout: Double) throws(SQLiteError) {
    guard let library = Self.library else {
      throw SQLiteError("SQLite is missing; install libsqlite3-0")
    }
    sqlite = library
    let flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI
    try check(sqlite.pointee.open_v2(path, &handle, flags, nil))
    try check(sqlite.pointee.busy_timeout(handle, Int32(busyTimeout * 1000)))
  }

  deinit {
    for statement in statements.values { _ = sqlite.pointee.finalize(statement) }
    _ = sqlite.pointee.close_v2(handle)
  }

  /// Runs any number of statements that take no values.
  package func execute(_ script: String) throws(SQLiteError) {
    try check(sqlite.pointee.exec(handle, script, nil, nil, nil))
  }

  /// Runs one statement. A row is valid only during its call of `each`.
  package func run(_ sql: String, _ values: Value..., each: (Row) -> Void = { _ in })
    throws(SQLiteError)
  {
    try run(sql, values, each)
  }

  package func all<Result>(_ sql: String, _ values: Value..., as read: (Row) -> Result?)
    throws(SQLiteError) -> [Result]
  {
    var results: [Result] = []
    try run(sql, values) { if let result = read($0) { results.append(result) } }
    return results
  }

  package func first<Result>(_ sql: String, _ values: Value..., as read: (Row) -> Result?)
    throws(SQLiteError) -> Result?
  {
    var result: Result?
    try run(sql, values) { result = result ?? read($0) }
    return result
  }

  /// All of `body` or none. One that `writes` takes the lock at once, and so cannot be overtaken.
  package func transaction<Result>(writes: Bool, _ body: () throws(SQLiteError) -> Result)
    throws(SQLiteError) -> Result
  {
    try execute(writes ? "BEGIN IMMEDIATE" : "BEGIN")
    do {
      let result = try body()
      try execute("COMMIT")
      return result
    } catch {
      try? execute("ROLLBACK")
      throw error
    }
  }

  /// Replaces all that it holds, in one transaction, by SQLite's own backup.
  package func replace(with source: Database) throws(SQLiteError) {
    guard let backup = sqlite.pointee.backup_init(handle, "main", source.handle, "main") else {
      return try check(SQLITE_ERROR)
    }
    let code = sqlite.pointee.backup_step(backup, -1)
    _ = sqlite.pointee.backup_finish(backup)
    guard code != SQLITE_DONE else { return }
    throw SQLiteError(sqlite.pointee.errstr(code).map { String(cString: $0) } ?? "", code: code)
  }

  /// Throws as for damage unless every page is sound.
  package func checkPages() throws(SQLiteError) {
    guard try first("PRAGMA quick_check(1)", as: { $0.text(0) }) != "ok" else { return }
    throw SQLiteError("database disk image is malformed", code: SQLITE_CORRUPT)
  }

  package func run(_ sql: String, _ values: [Value], _ each: (Row) -> Void) throws(SQLiteError) {
    var statement = statements[sql]
    if statement == nil {
      try check(sqlite.pointee.prepare_v2(handle, sql, -1, &statement, nil))
      statements[sql] = statement
    }
    defer { _ = sqlite.pointee.reset(statement) }
    for (index, value) in values.enumerated() {
      try check(bind(value, at: Int32(index + 1), in: statement))
    }
    while true {
      let code = sqlite.pointee.step(statement)
      guard code == SQLITE_ROW else { return try check(code) }
      each(Row(sqlite: sqlite, statement: statement))
    }
  }

  private func bind(_ value: Value, at index: Int32, in statement: OpaquePointer?) -> Int32 {
    // SQLITE_TRANSIENT, a macro that Swift cannot import: SQLite copies the text.
    let copy = unsafeBitCast(-1, to: sqlite3_destructor_type.self)
    return switch value {
    case .integer(let number?): sqlite.pointee.bind_int64(statement, index, Int64(number))
    case .real(let number?): sqlite.pointee.bind_double(statement, index, number)
    case .text(let text?):
      sqlite.pointee.bind_text(statement, index, text, Int32(clamping: text.utf8.count), copy)
    default: sqlite.pointee.bind_null(statement, index)
    }
  }

  private func check(_ code: Int32) throws(SQLiteError) {
    guard code != SQLITE_OK, code != SQLITE_DONE else { return }
    throw SQLiteError(sqlite.pointee.errmsg(handle).map { String(cString: $0) } ?? "", code: code)
  }
}
