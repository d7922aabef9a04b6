import GarageHistory
import SQLite
import SystemKit
import TextKit

extension HistoryFile {
  /// Adds all that another file has, in one transaction, and then removes that file.
  func takeIn(_ path: String) throws(SQLiteError) {
    let other = sibling(path)
    guard other.hasRecords, !exists || files.info(path) != files.info(self.path) else { return }
    defer { other.takeNotices().forEach(tell) }
    do { try other.save([]) } catch {
      return tell("the records in \(path.escaped) are missing, as it cannot be used: \(error)")
    }
    try other.using { (source) throws(SQLiteError) in
      try source.checkPages()
      let configs = try source.all("SELECT id, path FROM configs") {
        (id: $0.integer(0), path: $0.text(1) ?? "")
      }
      try writing { (database) throws(SQLiteError) in
        for (id, config) in configs {
          let devices = try source.devices(of: id).map(\.device)
          let scope = HistoryScope(file: self.path, config: config, devices: devices)
          try database.copy(id, of: source, into: try House.enter(scope, in: database))
        }
      }
    }
    other.close()
    for suffix in ["", "-wal", "-shm"] { files.remove(path + suffix) }
  }
}

extension Database {
  /// Moves one house's records to another.
  func merge(_ house: Int, into target: Int?) throws(SQLiteError) {
    try copy(house, of: self, into: target)
    for (id, _) in try devices(of: house) { try remove(of: id, before: .infinity) }
    try run("DELETE FROM devices WHERE config = ?", .integer(house))
    try run("DELETE FROM configs WHERE id = ?", .integer(house))
    for table in ["config_files", "losses"] {
      try run("UPDATE \(table) SET config = ? WHERE config = ?", .integer(target), .integer(house))
    }
  }

  /// Doing it twice changes nothing.
  func copy(_ house: Int?, of source: Database, into target: Int?) throws(SQLiteError) {
    let (theirs, ours) = (try source.devices(of: house), try devices(of: target))
    // Another file's clocks are not ours.
    let clock = source === self ? "clock" : "NULL"
    let columns = [
      "events": "time, event, state, previous, verb, exit, actor, pressed, message, \(clock)",
      "minutes": "minute, mean, low, high", "hours": "hour, mean, low, high",
    ]
    var ids: [Int?: Int] = [:]
    var failure: SQLiteError?
    for (match, (old, device)) in zip(
      HistoryDevice.match(theirs.map(\.device), to: ours.map(\.device)), theirs)
    {
      ids[old] = if let match { ours[match].id } else { try add(device, to: target) }
      for (table, columns) in columns {
        try source.run(
          "SELECT ?, \(columns) FROM \(table) WHERE device = ?", .integer(ids[old]), .integer(old)
        ) { row in
          do throws(SQLiteError) { try insert(row.values, into: table) } catch { failure = error }
        }
        if let failure { throw failure }
      }
    }
    if source !== self {
      let losses = try source.all(
        "SELECT device, start, until FROM losses WHERE ifnull(config, ?1) = ?1", .integer(house)
      ) { (device: $0.integer(0), time: $0.values.dropFirst()) }
      for (device, time) in losses where device == nil || ids[device] != nil {
        try insert([.integer(target), .integer(ids[device])] + time, into: "losses")
      }
    }
    let watches = try source.all(
      "SELECT id, ?, start, until, devices, process, \(clock) FROM watches WHERE config = ?",
      .integer(target), .integer(house)
    ) { (row: $0.values, devices: $0.ids(4)) }
    for var (row, devices) in watches {
      // It heard all of its own house, which may not be all of this one.
      devices = devices?.compactMap { ids[$0] } ?? ids.values.sorted()
      row[4] = .ids(devices)
      try run("REPLACE INTO watches VALUES (?, ?, ?, ?, ?, ?, ?)", row) { _ in }
    }
  }
}
