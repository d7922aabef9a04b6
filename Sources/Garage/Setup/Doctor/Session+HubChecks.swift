import GarageCore
import GarageHub
import GarageRuntime
import TextKit

extension Session {
  /// Checks that the broker holds what a hub needs to see the published doors.
  package func checkHub(timeout: Seconds) -> [Diagnosis] {
    let faults = workspace.config.faults.filter { $0.path.first == .key("publish") }
    var found = faults.map { Diagnosis(.fault, "hub", $0.text) }
    guard let hub = workspace.config.hub else { return found }
    func add(_ level: Diagnosis.Level, _ text: String) {
      found.append(Diagnosis(level, "hub", text))
    }
    let (prefix, topics) = (hub.prefix.escaped, Set(hub.allTopics))
    let acl = "its ACL needs " + hub.aclLines.map { "`\($0)`" }.listed(conjunction: "and")
    let announcements = hub.announces ? hub.doors.map(hub.announcementTopic) : []
    var kept: [String: [UInt8]] = [:]
    do {
      _ = try BrokerTap(["\(hub.prefix)/#"] + announcements, in: self, timeout: timeout) {
        message, _ in
        if message.isRetained, topics.contains(message.topic.name) {
          kept[message.topic.name] = message.payload
        }
      }.listen(by: loop.uptime + 0.3) { false }
    } catch {
      add(.fault, "\(error.message); \(acl)")
      return found
    }
    let isOnline = kept[hub.statusTopic] == Array("online".utf8)
    let publisher = kept[hub.publisherTopic].flatMap(PublisherRecord.init)
    let missing = hub.retainedTopics.first { kept[$0] == nil }
    if let refusal = publisher.flatMap(workspace.refusal(toFollow:)) {
      add(.fault, refusal)
    } else if isOnline, let publisher, publisher.id != workspace.published.id {
      add(
        .note, "a watcher on \(publisher.machine) publishes under \(prefix), so one here stands by")
    } else if !workspace.hasWatcher {
      add(.fault, "no watcher is running, so no door is published; run `garagectl service install`")
    } else if let topic = isOnline ? missing : hub.statusTopic {
      add(.fault, "the broker has not kept what the watcher publishes on \(topic.escaped); \(acl)")
    } else {
      add(.ok, "the watcher publishes \(hub.doors.listedBriefly()) under \(prefix)")
    }
    for topic in hub.doors.flatMap({ [hub.topic(.set, of: $0), hub.topic(.setHold, of: $0)] })
    where kept[topic] != nil {
      add(.note, "a command is retained on \(topic.escaped), and ignored; send it without retain")
    }
    return found
  }
}
