import GarageAlerts
import GarageCore
import JSON
import Platform
import TextKit

/// The files in which one config's alerts outlive the watcher.
package struct AlertStore {
  private static let sizeLimit = 64 << 20

  private let stem: String

  package init(_ workspace: Workspace) {
    stem = "\(workspace.paths.shared)/alerts/\(workspace.file.digest)"
  }

  /// The memory and the outbox. Only the watcher on duty writes it.
  var ledger: String { stem + ".json" }
  var leaderLock: String { stem + ".lock" }
  /// `snooze` writes it, and watchers read it.
  var snoozeFile: String { stem + ".snoozes.json" }

  package var memory: AlertMemory { AlertMemory(json: read(ledger)?["memory"], coder: .now) }
  package var outbox: Outbox { Outbox(json: read(ledger)?["outbox"], coder: .now) }
  package var snoozes: Snoozes { Snoozes(json: read(snoozeFile), coder: .now) }

  var isDamaged: Bool { File.info(ledger) != nil && read(ledger)?["memory"] == nil }

  package func snooze(_ rules: [AlertRule], for length: Seconds) throws(SystemError) {
    let lock = try FileLock(Paths.lock(for: snoozeFile), timeout: 2)
    defer { lock.release() }
    var snoozes = snoozes
    for rule in rules { snoozes.snooze(rule, for: length, at: .now) }
    try File.replace(snoozeFile, with: Array(snoozes.json(coder: .now).compact.utf8))
  }

  /// It does not wait for the disk, since a notice is waiting for it.
  func save(_ json: JSONValue) throws(SystemError) {
    try File.replace(ledger, with: Array(json.compact.utf8), durably: false)
  }

  private func read(_ path: String) -> JSONValue? {
    try? JSONValue(parsing: File.read(path, limit: Self.sizeLimit))
  }
}
