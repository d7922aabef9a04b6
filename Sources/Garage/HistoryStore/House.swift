import GarageHistory
import Platform
import SQLite
import SystemKit
import TextKit

/// The row of `configs` that a config's records belong to. Configs that have a device in common on
/// one broker share a row, and so does one that has moved.
struct House {
  /// A config that has recorded something. Release 1.1 noted only its path.
  private struct Member {
    let path: String
    let house: Int
    let broker: String?
    let sources: String
    let keep: Seconds?

    /// Whether nothing is at its path, or only `config` under another name.
    func hasLeft(for config: String) -> Bool {
      guard let info = File.info(path), info != File.info(config) else { return true }
      guard broker == nil, info.kind == .regular, File.info(config)?.kind == .regular else {
        return false
      }
      return (try? File.read(path, limit: 16 << 20)) == (try? File.read(config, limit: 16 << 20))
    }
  }

  let id: Int?
  /// Whether the rows do not say so yet, so that `enter` is due before a read.
  let hasMoved: Bool
  /// The sources of the devices that only the house's other configs have.
  let foreignSources: Set<String>
  /// Whether another config that is still there belongs to it.
  let isShared: Bool
  /// The longest of its configs'; nil for ever.
  let keep: Seconds?
  /// Other rows that turn out to be this house too.
  private let strays: [Int]
  private let leavers: [String]

  init(of scope: HistoryScope, in database: Database) throws(SQLiteError) {
    let all = try database.all(
      """
      SELECT path, config, broker, sources, keep FROM config_files UNION ALL
      SELECT path, id, NULL, '', NULL FROM configs WHERE id NOT IN (SELECT config FROM config_files)
      """
    ) { row in
      Member(
        path: row.text(0) ?? "", house: row.integer(1) ?? 0, broker: row.text(2),
        sources: row.text(3) ?? "", keep: row.real(4))
    }
    let own = all.first { $0.path == scope.config }?.house
    var (kin, abandoned) = ([Int](), Int?.none)
    for (house, members) in Dictionary(grouping: all, by: \.house).sorted(by: { $0.key < $1.key })
    where house != own {
      let isAbandoned = members.allSatisfy { $0.hasLeft(for: scope.config) }
      let isSameBroker = members.contains { $0.broker.map { $0 == scope.broker } ?? isAbandoned }
      guard isAbandoned || isSameBroker else { continue }
      let stored = try database.devices(of: house).map(\.device)
      guard scope.sharesDevice(with: stored, orName: isAbandoned && isSameBroker) else { continue }
      if isSameBroker { kin.append(house) } else { abandoned = house }
    }
    // A config that has moved may have a new address for its broker as well.
    let id = own ?? kin.first ?? abandoned
    let strays = kin.filter { $0 != id }
    let rest = all.filter {
      ($0.house == id || strays.contains($0.house)) && $0.path != scope.config
    }
    let leavers = rest.filter { $0.hasLeft(for: scope.config) }.map(\.path)
    let others = rest.filter { !leavers.contains($0.path) }
    (self.id, self.strays, self.leavers) = (id, strays, leavers)
    isShared = !others.isEmpty
    hasMoved = !strays.isEmpty || (own == nil && !leavers.isEmpty)
    foreignSources = Set(others.flatMap { $0.sources.split(separator: " ").map(String.init) })
      .subtracting(scope.devices.map(\.source))
    keep = others.reduce(scope.keep) { keep, other in
      keep.flatMap { keep in other.keep.map { max($0, keep) } }
    }
  }

  /// Notes the config in its house, which is made or merged if need be.
  @discardableResult
  static func enter(_ scope: HistoryScope, in database: Database) throws(SQLiteError) -> Int? {
    let house = try House(of: scope, in: database)
    let path = Value.text(scope.config)
    var id = house.id
    if id == nil {
      try database.run("INSERT OR IGNORE INTO configs (path) VALUES (?)", path)
      id = try database.first("SELECT id FROM configs WHERE path = ?", path) { $0.integer(0) }
    }
    for stray in house.strays { try database.merge(stray, into: id) }
    guard let broker = scope.broker else { return id }
    for leaver in house.leavers {
      try database.run("DELETE FROM config_files WHERE path = ?", .text(leaver))
    }
    try database.run(
      """
      INSERT INTO config_files VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (path) DO UPDATE
      SET broker = ?3, sources = ?4, keep = ?5 WHERE (broker, sources, keep) IS NOT (?3, ?4, ?5)
      """, path, .integer(id), .text(broker),
      .text(scope.devices.map(\.source).joined(separator: " ")), .real(scope.keep))
    try database.run(
      """
      UPDATE OR IGNORE configs SET path = ?
      WHERE id = ? AND path NOT IN (SELECT path FROM config_files)
      """, path, .integer(id))
    return id
  }
}

extension HistoryScope {
  /// A scene and the broker have no topics, so they tell nothing.
  fileprivate func sharesDevice(with stored: [HistoryDevice], orName: Bool) -> Bool {
    let own = devices.filter { $0.kind != "scene" && $0 != .broker }
    let sources = Set(own.map(\.source))
    return stored.contains { sources.contains($0.source) }
      || (orName && HistoryDevice.match(own, to: stored).contains { $0 != nil })
  }
}
