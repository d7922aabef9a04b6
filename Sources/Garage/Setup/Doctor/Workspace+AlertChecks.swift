import GarageAlerts
import GarageCore
import GarageRuntime
import Platform
import TextKit

extension Workspace {
  /// Checks that somebody runs the alerts, and that their notices arrive.
  package func checkAlerts() -> [Diagnosis] {
    let now = system.scheduler.now
    let undelivered = alerts.outbox.undelivered(at: now)
    let needsWatcher =
      !config.alertEntries.isEmpty || !config.rules.isEmpty || config.heartbeat != nil
      || undelivered.contains { !$0.isLost }
    guard needsWatcher else { return checkHooks() }
    var found = [
      hasWatcher
        ? Diagnosis(.ok, "watcher", "it is running")
        : Diagnosis(
          .fault, "watcher",
          "none is running, so no alert or heartbeat goes out and no rule acts; run `garagectl service install`"
        )
    ]
    if config.heartbeat != nil, ChildProcess.locate("curl") == nil {
      found.append(Diagnosis(.fault, "heartbeat", "there is no curl; install curl"))
    }
    let groups = Dictionary(grouping: undelivered, by: \.notifier)
    for (id, notices) in groups.sorted(by: { $0.key < $1.key }) {
      let (shown, name) = (notices.last(where: \.isFault) ?? notices[0], Recipient(id: id).name)
      let more = notices.count > 1 ? " (`garagectl alert list` has \(notices.count - 1) more)" : ""
      let cure =
        shown.isFault
        ? "; try `garagectl notifier test \(name)`. This is a fault until a notice arrives there, or for a day"
        : ""
      found.append(
        Diagnosis(
          shown.isFault ? .fault : .note, name,
          "not delivered: \(shown.text(at: now))\(more)\(cure)"))
    }
    return found + checkHooks()
  }

  /// Finds the hooks that command a door, in their arguments or in a script that those name.
  private func checkHooks() -> [Diagnosis] {
    let doors = config.devices.filter { $0.kind == .door || $0.scene?.doorSteps.isEmpty == false }
    let names = Set(doors.compactMap { $0.name.lowercased().split(separator: " ").first })
    func isProgram(_ word: Substring) -> Bool {
      let name = word.split(separator: "/").last ?? ""
      return name.hasSuffix("garagectl") || name.hasPrefix("garagectl-")
    }
    func movesDoor(_ line: Substring) -> Bool {
      let words = line.lowercased().split { $0.isWhitespace || "\"',;()[]".contains($0) }
      let rest = words.drop { !isProgram($0) }.prefix {
        !["&&", "||", "|"].contains($0)
      }
      let verbs = ["open", "close", "trigger", "is", "wait", "status", "history", "alert"]
      let verb = rest.first { verbs.contains(String($0)) }
      let isFirst =
        verb == "open" || verb == "close"
        || (verb == "trigger" && rest.contains(where: names.contains))
      let later = line.split(maxSplits: 1) { ";&|".contains($0) }.dropFirst()
      return words.first?.first != "#" && (isFirst || later.contains(where: movesDoor))
    }
    return config.notifiers.filter { notifier in
      guard let command = notifier.command.map(file.folder.resolve(command:)) else { return false }
      let scripts = command.prefix(2).compactMap {
        try? system.files.read(ChildProcess.locate($0) ?? file.folder.resolve($0), limit: 1 << 16)
      }
      return
        ([command.joined(separator: " ")] + scripts.map { String(decoding: $0, as: UTF8.self) })
        .flatMap { $0.split(whereSeparator: \.isNewline) }.contains { movesDoor($0.prefix(2000)) }
    }.map { Diagnosis(.fault, $0.name, HookMark.doorBan) }
  }
}

extension HookMark {
  package static let doorBan: String = "a hook moves no door; use a rule, with `garagectl add rule`"
}
