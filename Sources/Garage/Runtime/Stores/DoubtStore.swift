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

  /// A doubt is removed only if it is still the `earlier` one: another process may have heard more.
  func store(_ doubt: StoredDoubt?, over earlier: StoredDoubt?, of device: Device)
    throws(SystemError)
  {
    let path = path(of: device)
    let lock = try files.lock(for: path, timeout: 1)
    defer { lock.cancel() }
    if let doubt { return try files.save(doubt.json, to: path) }
    if self[device] == earlier { files.remove(path) }
  }

  private func path(of device: Device) -> String {
    "\(folder)/\(Path.digest(of: key(device)))-doubt.json"
  }
}

extension Workspace {
  /// Call once a door's retained message has been removed.
  package func noteCleared(_ topic: Topic, of device: Device) throws(SystemError) {
    guard var doubt = doubts[device] else { return }
    doubt.noteCleared(topic)
    try doubts.store(doubt, over: nil, of: device)
  }
}
