import GarageConfig
import GarageCore
import GarageHistory
import SystemKit
import TextKit

/// The config that is in force, and the stores that it points to.
package final class Workspace {
  package let system: System
  package let file: ConfigFile
  package let diagnostics: Diagnostics
  package private(set) var config: Config
  package private(set) var paths: Paths
  package private(set) var readings: ReadingStore
  package private(set) var ledgers: LedgerStore
  /// Without one, nothing is recorded.
  package let history: (any HistoryStore)?
  /// What this config's own stores start with. It is found only once one of them is needed.
  package private(set) lazy var storeName: String = findStores(asWatcher: false)

  package init(
    _ config: Config, from file: ConfigFile, on system: System, _ diagnostics: Diagnostics,
    history: (any HistoryStore)? = nil
  ) {
    self.history = history
    self.config = config
    self.file = file
    self.system = system
    self.diagnostics = diagnostics
    paths = Paths(stateFolder: config.stateFolder.map(file.folder.resolve), system.processes)
    readings = ReadingStore(in: paths, on: system, diagnostics)
    ledgers = LedgerStore(folder: paths.doors, broker: config.name(of: .broker), on: system)
  }

  package var log: LogFile { LogFile(in: paths, on: system, diagnostics) }
  var doubts: DoubtStore { DoubtStore(folder: paths.doors, files: system.files, key: key(of:)) }
  package var alerts: AlertStore {
    AlertStore(
      stem: "\(paths.shared)/alerts/\(storeName)", rules: config.alerts, on: system, diagnostics)
  }

  package func savedReading(of device: Device) -> SavedReading? { readings[key(of: device)] }

  /// What a device's readings go by in the store.
  func key(of device: Device) -> String { device.readingKey(linkName: config.name(of:)) }

  /// For a watcher that starts, or a config that has just been restored.
  package func claimStores() { storeName = findStores(asWatcher: true) }

  /// Only a watcher's reload changes the config.
  func adopt(_ new: Config) {
    defer {
      config = new
      ledgers = LedgerStore(folder: paths.doors, broker: new.name(of: .broker), on: system)
      claimStores()
    }
    guard new.stateFolder != config.stateFolder else { return }
    paths = Paths(stateFolder: new.stateFolder.map(file.folder.resolve), system.processes)
    readings = ReadingStore(in: paths, on: system, diagnostics)
  }
}

extension Scheduler {
  package var now: Instant { Instant(uptime: uptime, wall: wall) }
  package var coder: InstantCoder { InstantCoder(boot: bootID, now: now) }
}

extension Crypto {
  /// Tells one press, notice or watcher from those of every other process.
  package func randomID() -> String { randomNumber().padded(to: 13, radix: 36) }
}
