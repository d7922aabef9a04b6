import GarageCore
import JSON
import SystemKit
import TextKit

/// `state.json`: the last reading of every device that any of the user's configs has seen, and
/// what each broker retained.
package final class ReadingStore {
  private struct Contents {
    var readings: [String: JSONValue]
    var brokers: JSONValue

    init(_ file: JSONValue?) {
      readings = Dictionary((file?["readings"]?.members ?? []).map { ($0.key, $0.value) }) { $1 }
      brokers = file?["brokers"] ?? [:]
    }
  }

  /// A reading that only got older is saved again after this long.
  private static let refreshInterval: Seconds = 60
  /// A reading that nobody has looked at for this long belongs to a device that is gone.
  private static let lifetime: Seconds = 400 * 86400

  private let paths: Paths
  private let diagnostics: Diagnostics
  private let file: StoredFile
  private let scheduler: any Scheduler
  private lazy var contents: Contents = load()

  init(in paths: Paths, on system: System, _ diagnostics: Diagnostics) {
    self.paths = paths
    self.diagnostics = diagnostics
    file = StoredFile(
      path: paths.readings, content: "readings", files: system.files, diagnostics: diagnostics)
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
        || learned.isNews(to: habits(of: broker))
    else { return }
    do {
      try file.update(durably: true) { json in
        contents = Contents(json)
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
        json = ["readings": .object(members), "brokers": .object(brokers ?? [])]
      }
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

  private func load() -> Contents {
    do { return Contents(try file.read()) } catch {
      diagnostics.warn(of: error, in: paths)
      return Contents(nil)
    }
  }
}
