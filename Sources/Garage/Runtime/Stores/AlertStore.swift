import GarageAlerts
import GarageCore
import GarageNotifiers
import JSON
import SystemKit
import TextKit

/// The files in which one config's alerts and rules outlive the watcher.
package struct AlertStore {
  /// The memory and the outbox. Only the leading watcher writes it.
  let ledger: StoredFile
  /// `snooze` writes it, and watchers read it.
  let snoozeFile: StoredFile
  /// When a test notice last reached each recipient that had lost one.
  private let testFile: StoredFile
  /// What the rules have done. Only the leading watcher writes it.
  let ruleFile: StoredFile
  /// A copy of the doors' holds.
  let holdFile: StoredFile
  private let rules: [AlertRule]
  private let scheduler: any Scheduler

  init(stem: String, rules: [AlertRule], on system: System, _ diagnostics: Diagnostics) {
    func file(_ end: String, content: String?) -> StoredFile {
      StoredFile(path: stem + end, content: content, files: system.files, diagnostics: diagnostics)
    }
    self.rules = rules
    ledger = file(".json", content: "memory")
    snoozeFile = file(".snoozes.json", content: nil)
    testFile = file(".tested.json", content: "tested")
    ruleFile = file(".rules.json", content: "rules")
    holdFile = file(".holds.json", content: "holds")
    scheduler = system.scheduler
  }

  package var memory: AlertMemory {
    AlertMemory(json: (try? ledger.read())?["memory"], coder: scheduler.coder).following(rules)
  }
  package var outbox: Outbox {
    let file = try? ledger.read()
    var outbox = Outbox(json: file?["outbox"], lost: file?["lost"], coder: scheduler.coder)
    creditTests(in: &outbox)
    return outbox
  }
  /// The ids that the config had when the ledger was saved.
  var recipients: [String] {
    (try? ledger.read())?["recipients"]?.array?.compactMap(\.string) ?? []
  }
  package var snoozes: Snoozes {
    Snoozes(json: try? snoozeFile.read(), coder: scheduler.coder).following(rules)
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
      var snoozes = Snoozes(json: json, coder: scheduler.coder).following(self.rules)
      snoozes.snooze(rules, for: length, at: scheduler.now)
      json = snoozes.json(coder: scheduler.coder)
    }
  }

  /// A test notice has arrived, so what `notifier` lost before is no fault any more.
  package func noteTest(of notifier: Notifier) throws(SystemError) {
    let failed = Set(outbox.undelivered(at: scheduler.now).filter(\.isFault).map(\.notifier))
    let ids = notifier.recipients.map(\.id).filter(failed.contains)
    guard !ids.isEmpty else { return }
    try testFile.update { json in
      var tested = json["tested"] ?? [:]
      for id in ids { tested[id] = scheduler.coder.encode(scheduler.now) }
      json["tested"] = tested
    }
  }

  func creditTests(in outbox: inout Outbox) {
    for member in (try? testFile.read())?["tested"]?.members ?? [] {
      guard let time = scheduler.coder.decode(member.value) else { continue }
      outbox.noteArrival(at: member.key, time: time)
    }
  }
}

extension Workspace {
  /// Saves and logs a snooze. Returns a line for the user.
  package func snooze(_ rules: [AlertRule], for length: Seconds) throws(Failure) -> String {
    do { try alerts.snooze(rules, for: length) } catch {
      throw Failure(
        .usage, "cannot save the snooze in \(paths.shared.escaped): \(Paths.explain(error))")
    }
    let all = rules.map { $0.pattern == nil ? $0.name : "\($0.name) of \($0.device)" }
    let names = all.listedBriefly().escaped
    let line =
      length > 0 ? "snoozed \(names) for \(length.durationText)" : "ended the snooze of \(names)"
    log.add(line)
    return line
  }
}
