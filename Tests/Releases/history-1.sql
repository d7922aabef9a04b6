-- A history in its first format. The tests put their config's path in place of the placeholder.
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
PRAGMA user_version = 1;
INSERT INTO configs VALUES (1, 'CONFIG', 0);
INSERT INTO devices VALUES (1, 1, 'left', 'door', NULL, ''), (2, 1, 'heat', 'sensor', NULL, '');
INSERT INTO clocks VALUES (1, 'boot', 1772448800, 400, 7600);
INSERT INTO watches VALUES ('a', 1, 1772449200000000, 1772456400000000, NULL, NULL, 1);
INSERT INTO events VALUES
  (1, 1772449200000000, 'state', 'closed', 'unknown', NULL, NULL, NULL, 0, NULL, 1),
  (1, 1772452799000000, 'command', NULL, NULL, 'open', 0, 'cron', 1, NULL, 1),
  (1, 1772452800000000, 'state', 'open', 'closed', NULL, NULL, NULL, 0, NULL, 1),
  (1, 1772453100000000, 'state', 'closed', 'open', NULL, NULL, NULL, 0, NULL, 1);
INSERT INTO hours VALUES (2, 492347, 1, -3, 4);
INSERT INTO minutes VALUES (2, 29540880, 1, NULL, NULL);
