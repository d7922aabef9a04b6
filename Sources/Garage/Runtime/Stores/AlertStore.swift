import GarageAlerts
import JSON
import SystemKit
import TextKit

/// The files in which one config's alerts outlive the watcher.
package struct AlertStore {
  private static let sizeLimit = 64 << 20

  private let stem: String
  private let files: any FileSystem
  private let scheduler: any Scheduler

  init(stem: String, on system: System) {
    self.stem = stem
    files = system.files
    scheduler = system.scheduler
  }

  /// The memory and the outbox. Only the leading watcher writes it.
  var ledger: String { stem + ".json" }
  /// `snooze` writes it, and watchers read it.
  var snoozeFile: String { stem + ".snoozes.json" }

  package var memory: AlertMemory {
    AlertMemory(json: read(ledger)?["memory"], coder: scheduler.coder)
  }
  package var outbox: Outbox { Outbox(json: read(ledger)?["outbox"], coder: scheduler.coder) }
  package var snoozes: Snoozes { Snoozes(json: read(snoozeFile), coder: scheduler.coder) }

  /// For each device, the names of the alerts that are raised, as the last watcher saved them.
  package func raised(among rules: [AlertRule]) -> [String: [String]] {
    guard !rules.isEmpty else { return [:] }
    let memory = memory
    return Dictionary(grouping: rules.filter { memory.raised($0) != nil }, by: \.device)
      .mapValues { $0.map(\.name) }
  }

  var isDamaged: Bool { files.info(ledger) != nil && read(ledger)?["memory"] == nil }

  package func snooze(_ rules: [AlertRule], for length: Seconds) throws(SystemError) {
    let lock = try files.lock(for: snoozeFile, timeout: 2)
    defer { lock.cancel() }
    var snoozes = snoozes
    snoozes.snooze(rules, for: length, at: scheduler.now)
    try files.save(snoozes.json(coder: scheduler.coder), to: snoozeFile)
  }

  /// It does not wait for the disk, since a notice is waiting for it.
  func save(_ json: JSONValue) throws(SystemError) {
    try files.save(json, to: ledger)
  }

  private func read(_ path: String) -> JSONValue? {
    files.json(at: path, limit: Self.sizeLimit)
  }
}
