import GarageCore
import JSON
import Platform
import TextKit

/// `state.json`: the last reading of every device that any of the user's configs has seen.
package final class ReadingStore {
  private static let version = 1
  private static let sizeLimit = 256 << 20
  /// A reading that only got older is saved again after this long.
  private static let refreshInterval: Seconds = 60
  /// A reading that nobody has looked at for this long belongs to a device that is gone.
  private static let lifetime: Seconds = 400 * 86400

  private unowned let workspace: Workspace
  private var path: String { workspace.paths.readings }
  private lazy var entries: [String: JSONValue] = load(holdsLock: false)
  private var isFromNewerRelease = false

  init(workspace: Workspace) { self.workspace = workspace }

  package func reading(of device: Device) -> SavedReading? {
    entries[key(of: device)].flatMap { SavedReading(json: $0, coder: .now) }
  }

  /// Merges `records` into the file, unless it has nothing to learn from them.
  package func save(_ records: [(device: Device, reading: SavedReading)]) {
    guard records.contains(where: { isNews($0.reading, to: reading(of: $0.device)) }),
      !isFromNewerRelease
    else { return }
    do {
      let lock = try FileLock(Paths.lock(for: path), timeout: 1)
      defer { lock.release() }
      var merged = load(holdsLock: true)
      let (coder, now) = (InstantCoder.now, Instant.now)
      for (device, reading) in records {
        let key = key(of: device)
        let stored = merged[key].flatMap { SavedReading(json: $0, coder: coder) }
        merged[key] = (stored.map(reading.merged) ?? reading).json(coder: coder)
      }
      let members = merged.filter { coder.decode($1["seen"])?.age(at: now) ?? 0 < Self.lifetime }
        .sorted { $0.key < $1.key }.map { JSONMember($0, $1) }
      let file: JSONValue = ["version": JSONValue(Self.version), "readings": .object(members)]
      if !isFromNewerRelease { try File.replace(path, with: Array((file.compact + "\n").utf8)) }
      entries = merged
    } catch {
      workspace.warnOfStateFolder(error)
    }
  }

  private func key(of device: Device) -> String { device.readingKey(linkName: workspace.name(of:)) }

  private func isNews(_ reading: SavedReading, to stored: SavedReading?) -> Bool {
    guard let stored, stored.value == reading.value else { return true }
    return reading.since.uptime > stored.seen.uptime
      || reading.seen.uptime - stored.seen.uptime >= Self.refreshInterval
      || reading.time.uptime - stored.time.uptime >= 1
  }

  private func load(holdsLock: Bool) -> [String: JSONValue] {
    let file: JSONValue?
    do {
      let bytes = try File.read(path, limit: Self.sizeLimit)
      file = try? JSONValue(parsing: bytes)
    } catch {
      if !error.isMissingFile { workspace.warnOfStateFolder(error) }
      return [:]
    }
    if let version = file?["version"]?.int, version > Self.version {
      workspace.warn("\(path.escaped) is from a newer garagectl, and is left alone")
      isFromNewerRelease = true
      return [:]
    }
    guard let members = file?["readings"]?.members else { return setAside(holdsLock: holdsLock) }
    return Dictionary(members.map { ($0.key, $0.value) }) { _, last in last }
  }

  private func setAside(holdsLock: Bool) -> [String: JSONValue] {
    do {
      guard holdsLock else {
        // Somebody else may have mended it since we looked.
        let lock = try FileLock(Paths.lock(for: path), timeout: 1)
        defer { lock.release() }
        return load(holdsLock: true)
      }
      try File.move(path, to: path + ".damaged")
      workspace.warn("\(path.escaped) was damaged, and is set aside as state.json.damaged")
    } catch {
      workspace.warnOfStateFolder(error)
    }
    return [:]
  }
}
