import GarageCore
import JSON

/// The form in which a batch waits in a file while the database cannot take it.
extension HistoryBatch {
  package func json(in scope: HistoryScope) -> JSONValue {
    let entries = entries.map { name, list in JSONMember(name, .array(list.map(\.row))) }
    let numbers = numbers.map { name, list in JSONMember(name, .array(list.map(\.row))) }
    return [
      "version": 1, "config": .string(scope.config), "devices": .array(scope.devices.map(\.row)),
      "boot": .string(clock.boot), "uptime": JSONValue(clock.now.uptime),
      "wall": JSONValue(clock.now.wall), "watcher": .bool(isFromWatcher),
      "entries": .object(entries), "numbers": .object(numbers),
      "watches": .array(watches.map(\.row)), "lost": JSONValue(lostSince),
      "broker": JSONValue(scope.broker), "keep": JSONValue(scope.keep),
    ]
  }

  /// `file` is the database that it waits for.
  package static func read(_ json: JSONValue, for file: String) -> (HistoryBatch, HistoryScope)? {
    guard json["version"]?.int == 1, let config = json["config"]?.string,
      let boot = json["boot"]?.string, let uptime = json["uptime"]?.double,
      let wall = json["wall"]?.double
    else { return nil }
    var batch = HistoryBatch(
      clock: BootClock(boot: boot, now: Instant(uptime: uptime, wall: wall)),
      isFromWatcher: json["watcher"]?.bool ?? false)
    for member in json["entries"]?.members ?? [] {
      batch.entries[member.key] = member.value.array?.compactMap(HistoryEntry.init(row:))
    }
    for member in json["numbers"]?.members ?? [] {
      batch.numbers[member.key] = member.value.array?.compactMap(NumberSummary.init(row:))
    }
    batch.watches = json["watches"]?.array?.compactMap(WatchPeriod.init(row:)) ?? []
    let devices = json["devices"]?.array?.compactMap(HistoryDevice.init(row:)) ?? []
    batch.lostSince = json["lost"]?.double
    let scope = HistoryScope(
      file: file, config: config, broker: json["broker"]?.string, devices: devices,
      keep: json["keep"]?.double)
    return (batch, scope)
  }
}

extension HistoryDevice {
  fileprivate var row: JSONValue { .array([name, kind, unit, source].map { JSONValue($0) }) }

  fileprivate init?(row: JSONValue) {
    guard let name = row[0]?.string, let kind = row[1]?.string else { return nil }
    self.init(name: name, kind: kind, unit: row[2]?.string, source: row[3]?.string ?? "")
  }
}

extension HistoryEntry {
  fileprivate var row: JSONValue {
    let texts = [kind.rawValue, state, previous, verb, by?.rawValue, message].map { JSONValue($0) }
    return .array(texts + [JSONValue(time), JSONValue(exit), .bool(isPress)])
  }

  fileprivate init?(row: JSONValue) {
    guard let kind = row[0]?.string.flatMap(Kind.init), let time = row[6]?.double else {
      return nil
    }
    self.init(kind, at: time, state: row[1]?.string, previous: row[2]?.string)
    verb = row[3]?.string
    by = row[4]?.string.flatMap(Caller.init)
    message = row[5]?.string
    exit = row[7]?.int
    isPress = row[8]?.bool ?? false
  }
}

extension NumberSummary {
  fileprivate var row: JSONValue { .array([time, mean, low, high].map { JSONValue($0) }) }

  fileprivate init?(row: JSONValue) {
    guard let numbers = row.array?.compactMap(\.double), numbers.count == 4 else { return nil }
    self.init(at: numbers[0], mean: numbers[1], low: numbers[2], high: numbers[3])
  }
}

extension WatchPeriod {
  fileprivate var row: JSONValue {
    let names = devices.map { JSONValue.array($0.map(JSONValue.string)) } ?? .null
    return [.string(id), JSONValue(start), JSONValue(end), names, JSONValue(process)]
  }

  fileprivate init?(row: JSONValue) {
    guard let id = row[0]?.string, let start = row[1]?.double, let end = row[2]?.double else {
      return nil
    }
    self.init(
      id: id, start: start, end: end, devices: row[3]?.array?.compactMap(\.string),
      process: row[4]?.int)
  }
}
