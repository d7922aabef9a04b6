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
      !config.alertEntries.isEmpty || config.heartbeat != nil || undelivered.contains { !$0.isLost }
    guard needsWatcher else { return [] }
    var found = [
      hasWatcher
        ? Diagnosis(.ok, "watcher", "it is running")
        : Diagnosis(
          .fault, "watcher",
          "none is running, so no alert or heartbeat goes out; run `garagectl service install`")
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
    return found
  }
}
