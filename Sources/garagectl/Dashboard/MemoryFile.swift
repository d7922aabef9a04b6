import GarageDashboard
import GarageRuntime
import JSON
import Platform
import SystemKit

/// Keeps the chosen screen and panes. Losing them is harmless, so no fault is reported.
struct MemoryFile {
  private let path: String
  private(set) var saved: Memory

  init(in paths: Paths) {
    path = "\(paths.shared)/dashboard.json"
    let json = (try? File.read(path, limit: 65536)).flatMap { try? JSONValue(parsing: $0) }
    saved = Memory(json: json ?? .null)
  }

  mutating func save(_ memory: Memory) {
    guard memory != saved else { return }
    saved = memory
    try? File.makeFolder(Path.folder(of: path))
    try? File.replace(path, with: Array((memory.json.compact + "\n").utf8), durably: false)
  }
}
