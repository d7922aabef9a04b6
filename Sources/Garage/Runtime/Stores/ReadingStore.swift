import GarageCore
import JSON
import SystemKit
import TextKit

/// `state.json`: the last reading of every device that any of the user's configs has seen, and
/// what each broker retained.
package final class ReadingStore {
  private struct Contents {
    var readings: [String: JSONValue] = [:]
    var brokers: JSONValue = [:]
  }

  private static let version = 1
  private static let sizeLimit = 256 << 20
  /// A reading that only got older is saved again after this long.
  private static let refreshInterval: Seconds = 60
  /// A reading that nobody has looked at for this long belongs to a device that is gone.
  private static let lifetime: Seconds = 400 * 86400

  private let paths: Paths
  private let diagnostics: Diagnostics
  private let files: any FileSystem
  private let scheduler: any Scheduler
  private var path: String { paths.readings }
  private lazy var contents: Contents = load(holdsLock: false)
  private var isFromNewerRelease = false

  init(in paths: Paths, on system: System, _ diagnostics: Diagnostics) {
    self.paths = paths
    self.diagnostics = diagnostics
    files = system.files
    scheduler = system.scheduler
  }

  subscript(key: String) -> SavedReading? {
    contents.readings[key].flatMap { SavedReading(json: $0, coder: scheduler.coder) }
  }

  func habits(of broker: String) -> BrokerHabits {
    BrokerHabits(json: contents.brokers[broker], at: scheduler.now)
  }

  /// Merges these into the file, unless it has nothing to learn from them.
  func save(
    _ records: [(key: String, reading: SavedReading)], habits learned: BrokerHabits,
    of broker: String
  ) {
    guard
      records.contains(where: { isNews($0.reading, to: self[$0.key]) })
        || learned.isNews(to: habits(of: broker)), !isFromNewerRelease
    else { return }
    do {
      let lock = try files.lock(for: path, timeout: 1)
      defer { lock.cancel() }
      contents = load(holdsLock: true)
      let (coder, now) = (scheduler.coder, scheduler.now)
      // Each write through a lazy property would copy the whole dictionary.
      var readings = contents.readings
      for (key, reading) in records {
        let stored = readings[key].flatMap { SavedReading(json: $0, coder: coder) }
        readings[key] = (stored.map(reading.merged) ?? reading).json(coder: coder)
      }
      contents.readings = readings
      var habits = habits(of: broker)
      habits.learn(learned)
      contents.brokers[broker] = habits.json
      let members = contents.readings
        .filter { coder.decode($1["seen"])?.age(at: now) ?? 0 < Self.lifetime }
        .sorted { $0.key < $1.key }.map { JSONMember($0, $1) }
      let brokers = contents.brokers.members?.filter { self.habits(of: $0.key) != BrokerHabits() }
      let file: JSONValue = [
        "version": JSONValue(Self.version), "readings": .object(members),
        "brokers": .object(brokers ?? []),
      ]
      if !isFromNewerRelease { try files.save(file, to: path, durably: true) }
    } catch {
      diagnostics.warn(of: error, in: paths)
    }
  }

  private func isNews(_ reading: SavedReading, to stored: SavedReading?) -> Bool {
    guard let stored, stored.value == reading.value, stored.isAssumed == reading.isAssumed else {
      return true
    }
    return reading.since.uptime > stored.seen.uptime
      || reading.seen.uptime - stored.seen.uptime >= Self.refreshInterval
      || reading.time.uptime - stored.time.uptime >= 1
  }

  private func load(holdsLock: Bool) -> Contents {
    let file: JSONValue?
    do {
      let bytes = try files.read(path, limit: Self.sizeLimit)
      file = try? JSONValue(parsing: bytes)
    } catch {
      if !error.isMissingFile { diagnostics.warn(of: error, in: paths) }
      return Contents()
    }
    if let version = file?["version"]?.int, version > Self.version {
      diagnostics.warn("\(path.escaped) is from a newer garagectl, and is left alone")
      isFromNewerRelease = true
      return Contents()
    }
    guard let members = file?["readings"]?.members else { return setAside(holdsLock: holdsLock) }
    return Contents(
      readings: Dictionary(members.map { ($0.key, $0.value) }) { _, last in last },
      brokers: file?["brokers"] ?? [:])
  }

  private func setAside(holdsLock: Bool) -> Contents {
    do {
      guard holdsLock else {
        // Somebody else may have mended it since we looked.
        let lock = try files.lock(for: path, timeout: 1)
        defer { lock.cancel() }
        return load(holdsLock: true)
      }
      try files.move(path, to: path + ".damaged")
      diagnostics.warn("\(path.escaped) was damaged, and is set aside as state.json.damaged")
    } catch {
      diagnostics.warn(of: error, in: paths)
    }
    return Contents()
  }
}
