import GarageHistory
import JSON
import Platform
import SystemKit

/// Batches that the database could not take, in a folder beside it. The next writer takes them in.
struct Backlog {
  /// About a week of a watcher's minutes.
  private static let mostFiles = 10_000
  /// Taking in a long backlog must not hold the database for long.
  private static let mostAtOnce = 200

  private let file: String
  private let folder: String

  init(of file: String) {
    self.file = file
    folder = file + ".unsaved"
  }

  /// The oldest first.
  var paths: [String] { names.sorted().prefix(Self.mostAtOnce).map { "\(folder)/\($0)" } }

  private var names: [String] { File.names(in: folder).filter { $0.hasSuffix(".json") } }

  /// Returns whether they are on the disk.
  func add(_ batches: [(HistoryBatch, HistoryScope)]) -> Bool {
    guard !batches.isEmpty else { return true }
    guard names.count < Self.mostFiles else { return false }
    let json = JSONValue.array(batches.map { $0.json(in: $1) })
    let name = "\(UInt64(max(0, Clock.wall) * 1e6).padded(to: 18))-\(ThisProcess.id).json"
    try? File.makeFolder(folder)
    return (try? File.replace("\(folder)/\(name)", with: Array(json.compact.utf8), durably: false))
      != nil
  }

  func batches(at path: String) -> [(HistoryBatch, HistoryScope)] {
    let json = try? JSONValue(parsing: File.read(path, limit: 16 << 20))
    return json?.array?.compactMap { HistoryBatch.read($0, for: file) } ?? []
  }

  func remove(_ paths: [String]) {
    for path in paths { File.remove(path) }
    if !paths.isEmpty { File.remove(folder) }
  }
}
