import SQLite
import TextKit

/// The tables. docs/history.md describes them, and later releases must open them.
enum Schema {
  static let version = 1

  /// The keys keep each device's rows together in order of time, so no index is needed.
  static let script = """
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
    PRAGMA user_version = \(version);
    """
}

extension Value {
  /// Events and watches have their times in microseconds.
  static func time(_ time: Seconds) -> Value { whole(time * 1e6 + 0.5) }

  /// Rounded down, and held within what SQLite can take.
  static func whole(_ number: Double) -> Value {
    .integer(Int(min(max(number, -9e18), 9e18).rounded(.down)))
  }
}

extension Row {
  func time(_ column: Int32) -> Seconds? { real(column).map { $0 / 1e6 } }
}
