import SQLite
import TextKit

/// The tables. docs/development/formats.md describes them, and later releases must open them.
enum Schema {
  static let version = 1

  /// The keys keep each device's rows together in order of time, so no index is needed.
  static let tables = """
    CREATE TABLE configs (
      id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, cleared INTEGER NOT NULL DEFAULT 0);
    CREATE TABLE devices (
      id INTEGER PRIMARY KEY AUTOINCREMENT, config INTEGER NOT NULL REFERENCES configs,
      name TEXT NOT NULL, kind TEXT NOT NULL, unit TEXT, source TEXT NOT NULL);
    CREATE TABLE clocks (
      id INTEGER PRIMARY KEY, boot TEXT NOT NULL, boot_time REAL NOT NULL,
      first_uptime REAL NOT NULL, last_uptime REAL NOT NULL);
    CREATE TABLE events (
      device INTEGER NOT NULL REFERENCES devices, time INTEGER NOT NULL, event TEXT NOT NULL,
      state TEXT, previous TEXT, verb TEXT, exit INTEGER, actor TEXT, pressed INTEGER NOT NULL,
      message TEXT, clock INTEGER REFERENCES clocks,
      PRIMARY KEY (device, time)) WITHOUT ROWID;
    CREATE TABLE minutes (
      device INTEGER NOT NULL REFERENCES devices, minute INTEGER NOT NULL,
      mean REAL NOT NULL, low REAL, high REAL,
      PRIMARY KEY (device, minute)) WITHOUT ROWID;
    CREATE TABLE hours (
      device INTEGER NOT NULL REFERENCES devices, hour INTEGER NOT NULL,
      mean REAL NOT NULL, low REAL, high REAL,
      PRIMARY KEY (device, hour)) WITHOUT ROWID;
    CREATE TABLE watches (
      id TEXT PRIMARY KEY, config INTEGER NOT NULL REFERENCES configs, start INTEGER NOT NULL,
      until INTEGER NOT NULL, devices TEXT, process INTEGER, clock INTEGER REFERENCES clocks)
      WITHOUT ROWID;
    CREATE VIEW history AS
      SELECT datetime(unix_time, 'unixepoch', 'localtime') AS time, name, kind, event, state,
        previous, min, max, unit, verb, exit, actor, message, unix_time, path AS config
      FROM (
        SELECT device, time / 1e6 AS unix_time, event, state, previous, NULL AS min, NULL AS max,
          verb, exit, actor, message FROM events
        UNION ALL SELECT device, minute * 60, 'state', mean, NULL, ifnull(low, mean),
          ifnull(high, mean), NULL, NULL, NULL, NULL FROM minutes
        UNION ALL SELECT device, hour * 3600, 'state', mean, NULL, ifnull(low, mean),
          ifnull(high, mean), NULL, NULL, NULL, NULL FROM hours)
      JOIN devices ON devices.id = device JOIN configs ON configs.id = devices.config;
    """

  /// Release 1.1 lacks these, and ignores them, so they need no new format.
  static let additions = """
    CREATE TABLE IF NOT EXISTS config_files (
      path TEXT PRIMARY KEY, config INTEGER NOT NULL REFERENCES configs, broker TEXT NOT NULL,
      sources TEXT NOT NULL, keep REAL);
    CREATE TABLE IF NOT EXISTS corrections (
      clock INTEGER PRIMARY KEY REFERENCES clocks, target INTEGER NOT NULL REFERENCES clocks);
    CREATE TABLE IF NOT EXISTS clearings (
      config INTEGER NOT NULL, source TEXT, boot TEXT NOT NULL, uptime REAL NOT NULL);
    CREATE TABLE IF NOT EXISTS losses (
      config INTEGER, device INTEGER, start INTEGER NOT NULL, until INTEGER NOT NULL);
    CREATE TABLE IF NOT EXISTS successions (source TEXT NOT NULL, heir TEXT NOT NULL);
    """

  /// The tables of devices' records, each with its column of time and that column's unit.
  static let series: [(table: String, key: String, unit: Seconds)] = [
    ("events", "time", 1e-6), ("minutes", "minute", 60), ("hours", "hour", 3600),
  ]
}

extension Database {
  var version: Int {
    get throws(SQLiteError) { try first("PRAGMA user_version") { $0.integer(0) } ?? 0 }
  }

  /// Adds what is missing of the schema, in one transaction.
  func migrate() throws(SQLiteError) {
    func has(_ table: String) throws(SQLiteError) -> Bool {
      try first("SELECT 1 FROM sqlite_master WHERE name = ?", .text(table)) { _ in true } ?? false
    }
    guard try version <= Schema.version else {
      throw SQLiteError("it is from a newer garagectl; upgrade this one")
    }
    if try version > 0, try has("successions") { return }
    try transaction(writes: true) { () throws(SQLiteError) in
      // A restored `.dump` has the tables, and no version.
      if try !has("events") { try execute(Schema.tables) }
      try execute(Schema.additions + "PRAGMA user_version = \(Schema.version)")
    }
  }

  /// Adds a whole row, unless its key is taken.
  func insert(_ row: [Value], into table: String) throws(SQLiteError) {
    let marks = row.map { _ in "?" }.joined(separator: ",")
    try run("INSERT OR IGNORE INTO \(table) VALUES (\(marks))", row) { _ in }
  }

  var lastID: Int? {
    get throws(SQLiteError) { try first("SELECT last_insert_rowid()") { $0.integer(0) } }
  }
}

extension Value {
  /// Events and watches have their times in microseconds.
  static func time(_ time: Seconds) -> Value { whole(time * 1e6 + 0.5) }

  /// A watch's devices.
  static func ids(_ ids: [Int]?) -> Value {
    .text(ids.map { "[\($0.map(String.init).joined(separator: ","))]" })
  }

  /// Rounded down, and held within what SQLite can take.
  static func whole(_ number: Double) -> Value {
    .integer(Int(min(max(number, -9e18), 9e18).rounded(.down)))
  }
}

extension Row {
  func time(_ column: Int32) -> Seconds? { real(column).map { $0 / 1e6 } }

  func ids(_ column: Int32) -> [Int]? {
    text(column)?.split { !$0.isNumber }.compactMap { Int($0) }
  }
}
