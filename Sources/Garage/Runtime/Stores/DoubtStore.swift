import GarageCore
import JSON
import SystemKit

/// A file for each door whose retained messages have been overruled. It goes by where the door's
/// state comes from, since a config that cannot move the door must doubt it too.
struct DoubtStore {
  let folder: String
  let files: any FileSystem
  let key: (Device) -> String

  subscript(device: Device) -> StoredDoubt? {
    files.json(at: path(of: device), limit: 1 << 20).flatMap(StoredDoubt.init)
  }

  func store(_ doubt: StoredDoubt?, of device: Device) throws(SystemError) {
    let path = path(of: device)
    guard let doubt else { return files.remove(path) }
    let lock = try files.lock(for: path, timeout: 1)
    defer { lock.cancel() }
    try files.save(doubt.json, to: path)
  }

  private func path(of device: Device) -> String {
    "\(folder)/\(Path.digest(of: key(device)))-doubt.json"
  }
}
