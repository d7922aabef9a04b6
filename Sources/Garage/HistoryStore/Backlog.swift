import GarageHistory
import JSON
import Platform
import SystemKit

package typealias Batches = [(HistoryBatch, HistoryScope)]

/// Batches that the database could not take, in a folder beside it. The next writer takes them in.
struct Backlog {
  /// About a week of a watcher's minutes.
  private static let mostFiles = 10_000

  private let file: String
  let folder: String

  init(of file: String) {
    self.file = file
    folder = file + ".unsaved"
  }

  /// The oldest first.
  var paths: [String] { names.sorted().map { "\(folder)/\($0)" } }

  private var names: [String] { File.names(in: folder).filter { $0.hasSuffix(".json") } }

  /// Returns whether they are on the disk.
  func add(_ batches: Batches) -> Bool {
    guard !batches.isEmpty else { return true }
    guard names.count < Self.mostFiles else { return false }
    let json = JSONValue.array(batches.map { $0.json(in: $1) })
    let name = "\(UInt64(max(0, Clock.wall) * 1e6).padded(to: 18))-\(ThisProcess.id).json"
    try? File.makeFolder(folder)
    return (try? File.replace("\(folder)/\(name)", with: Array(json.compact.utf8), durably: false))
      != nil
  }

  /// Nil for a file that cannot be read. One that another process has taken in is empty.
  func batches(at path: String) -> Batches? {
    let json = try? JSONValue(parsing: File.read(path, limit: 256 << 20))
    guard let items = json?.array else { return File.info(path) == nil ? [] : nil }
    let batches = items.compactMap { HistoryBatch.read($0, for: file) }
    return batches.count == items.count ? batches : nil
  }

  func remove(_ paths: [String]) {
    for path in paths { File.remove(path) }
    if !paths.isEmpty { File.remove(folder) }
  }
}
