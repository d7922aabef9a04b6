import GarageAlerts
import JSON
import SystemKit
import TextKit

/// The files in which one config's alerts outlive the watcher.
package struct AlertStore {
  /// The memory and the outbox. Only the leading watcher writes it.
  let ledger: StoredFile
  /// `snooze` writes it, and watchers read it.
  let snoozeFile: StoredFile
  private let scheduler: any Scheduler

  init(stem: String, on system: System, _ diagnostics: Diagnostics) {
    ledger = StoredFile(
      path: stem + ".json", content: "memory", files: system.files, diagnostics: diagnostics)
    snoozeFile = StoredFile(
      path: stem + ".snoozes.json", content: "snoozes", migrations: [Self.nestSnoozes],
      files: system.files, diagnostics: diagnostics)
    scheduler = system.scheduler
  }

  package var memory: AlertMemory {
    AlertMemory(json: (try? ledger.read())?["memory"], coder: scheduler.coder)
  }
  package var outbox: Outbox {
    let file = try? ledger.read()
    return Outbox(json: file?["outbox"], lost: file?["lost"], coder: scheduler.coder)
  }
  /// The ids that the config had when the ledger was saved.
  var recipients: [String] {
    (try? ledger.read())?["recipients"]?.array?.compactMap(\.string) ?? []
  }
  package var snoozes: Snoozes {
    Snoozes(json: (try? snoozeFile.read())?["snoozes"], coder: scheduler.coder)
  }

  /// For each device, the names of the alerts that are raised, as the last watcher saved them.
  package func raised(among rules: [AlertRule]) -> [String: [String]] {
    guard !rules.isEmpty else { return [:] }
    let memory = memory
    return Dictionary(grouping: rules.filter { memory.raised($0) != nil }, by: \.device)
      .mapValues { $0.map(\.name) }
  }

  package func snooze(_ rules: [AlertRule], for length: Seconds) throws(SystemError) {
    try snoozeFile.update { json in
      var snoozes = Snoozes(json: json["snoozes"], coder: scheduler.coder)
      snoozes.snooze(rules, for: length, at: scheduler.now)
      json["snoozes"] = snoozes.json(coder: scheduler.coder)
    }
  }

  /// Releases 1.0 and 1.1 had the snoozes at the top, and no version.
  private static func nestSnoozes(_ file: JSONValue) -> JSONValue { ["snoozes": file] }
}
