import GarageHistory
import SQLite

/// One config's devices in the database, under the names that they have now.
struct Catalog {
  let house: House
  /// Those of the config, and then those that have left it. Without an id, nothing is stored.
  private(set) var devices: [(id: Int?, device: HistoryDevice)]
  private var places: [String: Int] = [:]
  private var outdated: [Int] = []

  var config: Int? { house.id }

  init(of scope: HistoryScope, in database: Database) throws(SQLiteError) {
    let house = try House(of: scope, in: database)
    self.house = house
    let stored = try database.devices(of: house.id).filter {
      !house.foreignSources.contains($0.device.source)
    }
    var known = stored.map(\.device)
    var matches = HistoryDevice.match(scope.devices, to: known)
    if matches.contains(nil) {
      let matched = Set(matches)
      for (source, heir) in try database.all(
        "SELECT source, heir FROM successions ORDER BY rowid", as: { ($0.text(0), $0.text(1)) })
      {
        for place in known.indices where known[place].source == source && !matched.contains(place) {
          known[place].source = heir ?? ""
        }
      }
      matches = HistoryDevice.match(scope.devices, to: known)
    }
    devices = zip(matches, scope.devices).map { match, device in
      (match.flatMap { stored[$0].id }, device)
    }
    for (place, device) in scope.devices.enumerated().reversed() {
      places[device.name] = place
      guard let old = matches[place].map({ stored[$0].device }) else { continue }
      if (old.name, old.source) != (device.name, device.source) || old.unit != device.unit {
        outdated.append(place)
      }
    }
    let taken = Set(matches)
    devices += stored.indices.filter { !taken.contains($0) }.map { stored[$0] }
  }

  /// The catalog, once the database has the config and its present names.
  static func updated(for scope: HistoryScope, in database: Database) throws(SQLiteError) -> Catalog
  {
    try House.enter(scope, in: database)
    let catalog = try Catalog(of: scope, in: database)
    for (id, device) in catalog.outdated.map({ catalog.devices[$0] }) {
      try database.run(
        "UPDATE devices SET name = ?, unit = ?, source = ? WHERE id = ?", .text(device.name),
        .text(device.unit), .text(device.source), .integer(id))
    }
    return catalog
  }

  func device(named name: String) -> HistoryDevice? { places[name].map { devices[$0].device } }

  /// Adds the device if it is new. Nil for a name that the config lacks.
  mutating func id(of name: String, in database: Database) throws(SQLiteError) -> Int? {
    guard let place = places[name] else { return nil }
    if let id = devices[place].id { return id }
    devices[place].id = try database.add(devices[place].device, to: config)
    return devices[place].id
  }
}

extension HistoryFile {
  /// Notes that an edit gives a device a new name and new topics at once, which leaves nothing to
  /// know it by.
  package func note(_ old: HistoryDevice, becoming new: HistoryDevice) throws(SQLiteError) {
    guard hasRecords, old.name != new.name, old.source != new.source else { return }
    try writing { (database) throws(SQLiteError) in
      try database.insert([.text(old.source), .text(new.source)], into: "successions")
    }
  }
}

extension Database {
  func devices(of config: Int?) throws(SQLiteError) -> [(id: Int?, device: HistoryDevice)] {
    try all(
      "SELECT id, name, kind, unit, source FROM devices WHERE config = ? ORDER BY id",
      .integer(config)
    ) { row in
      let device = HistoryDevice(
        name: row.text(1) ?? "", kind: row.text(2) ?? "", unit: row.text(3),
        source: row.text(4) ?? "")
      return (row.integer(0), device)
    }
  }

  func add(_ device: HistoryDevice, to config: Int?) throws(SQLiteError) -> Int? {
    try run(
      "INSERT INTO devices (config, name, kind, unit, source) VALUES (?, ?, ?, ?, ?)",
      .integer(config), .text(device.name), .text(device.kind), .text(device.unit),
      .text(device.source))
    return try lastID
  }
}
