import GarageHistory
import Platform
import SQLite
import TextKit

extension HistoryFile {
  /// The config's devices, and then those that have left it.
  package func devices(in scope: HistoryScope) throws(SQLiteError) -> [HistoryDevice] {
    guard exists else { return scope.devices }
    return try using { (database) throws(SQLiteError) in
      try Catalog(of: scope, in: database).devices.map(\.device)
    }
  }

  /// The histories of the devices that are `wanted`, and the times without any watcher.
  package func read(
    _ time: Range<Seconds>, in scope: HistoryScope, at clock: BootClock = .current,
    wanted: (HistoryDevice) -> Bool
  ) throws(SQLiteError) -> (devices: [DeviceHistory], gaps: [Range<Seconds>]) {
    guard exists else {
      return (scope.devices.filter(wanted).map { DeviceHistory($0, in: time) }, [time])
    }
    // A reader can do without it.
    try? takeInBacklog()
    return try using { (database) throws(SQLiteError) in
      try database.transaction(writes: false) { () throws(SQLiteError) in
        let catalog = try Catalog(of: scope, in: database)
        let watches = try database.watches(of: catalog.config, after: -.infinity, at: clock)
        var histories: [DeviceHistory] = []
        for (id, device) in catalog.devices where wanted(device) {
          var history = DeviceHistory(device, in: time)
          history.watched = Intervals(watches.filter { $0.covers(id) }.map(\.time))
          try database.fill(&history, of: id)
          histories.append(history)
        }
        return (histories, Intervals(watches.map(\.time)).holes(in: time))
      }
    }
  }

  /// Each device's latest means of a minute, the oldest first.
  package func recentNumbers(count: Int, since: Seconds, in scope: HistoryScope) throws(SQLiteError)
    -> [String: [Double]]
  {
    guard exists else { return [:] }
    return try using { (database) throws(SQLiteError) in
      var numbers: [String: [Double]] = [:]
      for case (let id?, let device) in try Catalog(of: scope, in: database).devices.prefix(
        scope.devices.count)
      {
        var means: [Double] = []
        try database.run(
          "SELECT mean FROM minutes WHERE device = ? AND minute >= ? ORDER BY minute DESC LIMIT ?",
          .integer(id), .whole(since / 60), .integer(count)
        ) { means.append($0.real(0) ?? 0) }
        if !means.isEmpty { numbers[device.name] = means.reversed() }
      }
      return numbers
    }
  }

  func takeInBacklog() throws(SQLiteError) {
    if !backlog.paths.isEmpty { try save([]) }
  }
}

/// A row of `watches`.
struct StoredWatch {
  let time: Range<Seconds>
  let devices: Set<Int>?

  func covers(_ device: Int?) -> Bool { devices?.contains(device ?? -1) ?? true }
}

extension Database {
  /// A watcher saves how far it has got once a minute. One that is running has got as far as now.
  func watches(of config: Int?, after time: Seconds, at clock: BootClock) throws(SQLiteError)
    -> [StoredWatch]
  {
    var watches: [StoredWatch] = []
    try run(
      """
      SELECT start, until, devices, process, boot FROM watches
      LEFT JOIN clocks ON clocks.id = clock WHERE config = ? AND until >= ?
      """, .integer(config), .time(time)
    ) { row in
      guard let start = row.time(0), var end = row.time(1) else { return }
      if let process = row.integer(3), row.text(4) == clock.boot, clock.now.wall - end < 75,
        ProcessStatus(of: process)?.isRunning == true
      {
        end = max(end, clock.now.wall)
      }
      let devices = row.text(2).map { Set($0.split { !$0.isNumber }.compactMap { Int($0) }) }
      watches.append(StoredWatch(time: start..<max(start, end), devices: devices))
    }
    return watches
  }

  fileprivate func fill(_ history: inout DeviceHistory, of id: Int?) throws(SQLiteError) {
    let (device, time) = (Value.integer(id), history.time)
    // A door's openings are read whole, though they reach beyond the time that was asked for.
    let rest = Value.text(history.device.isDoor ? "closed" : nil)
    let states =
      "SELECT time FROM events WHERE device = ?1 AND event = 'state' AND state = ifnull(?2, state)"
    let start =
      try first(
        states + " AND time < ?3 ORDER BY time DESC LIMIT 1", device, rest, .time(time.lowerBound)
      ) { $0.time(0) }
    let end =
      try first(
        states + " AND time >= ?3 ORDER BY time LIMIT 1", device, rest, .time(time.upperBound)
      ) { $0.time(0) }
    try run(
      """
      SELECT time, event, state, previous, verb, exit, actor, pressed, message FROM events
      WHERE device = ? AND time BETWEEN ? AND ? ORDER BY time
      """, device, .time(start ?? -.infinity), .time(end ?? .infinity)
    ) { row in
      guard let kind = row.text(1).flatMap(HistoryEntry.Kind.init) else { return }
      var entry = HistoryEntry(
        kind, at: row.time(0) ?? 0, state: row.text(2), previous: row.text(3))
      entry.verb = row.text(4)
      entry.message = row.text(8)
      if kind != .state {
        entry.exit = row.integer(5)
        entry.by = row.text(6).flatMap(Caller.init)
        entry.isPress = row.integer(7) == 1
      }
      history.entries.append(entry)
    }
    func numbers(_ unit: String, of length: Seconds) throws(SQLiteError) -> [NumberSummary] {
      var numbers: [NumberSummary] = []
      try run(
        "SELECT \(unit), mean, low, high FROM \(unit)s WHERE device = ? AND \(unit) BETWEEN ? AND ?",
        device, .whole(time.lowerBound / length), .whole((time.upperBound - 0.001) / length)
      ) { row in
        guard let start = row.real(0), let mean = row.real(1), mean.isFinite else { return }
        numbers.append(
          NumberSummary(
            at: start * length, mean: mean, low: row.real(2) ?? mean, high: row.real(3) ?? mean))
      }
      return numbers
    }
    history.hours = try numbers("hour", of: 3600)
    history.minutes = try numbers("minute", of: 60)
  }
}
