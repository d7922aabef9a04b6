import GarageCore
import GarageLease
import GarageRuntime
import Platform
import SystemKit
import TextKit

extension Session {
  /// Makes a claim on a topic that belongs to no door, whatever the broker has answered before.
  package func checkLease(deadline: Seconds) -> [Diagnosis] {
    let config = workspace.config
    guard let broker = config.broker, broker.service == nil,
      broker.lease == .required || config.doors.contains(where: { $0.commandTopic != nil })
    else { return [] }
    guard broker.lease != .off else {
      let advice = "if another machine commands these doors too, run `garagectl broker --lease on`"
      return [Diagnosis(.note, "lease", "it is off; \(advice)")]
    }
    let client = workspace.makeLeaseClient(by: connector)
    let topic = LeaseTopic(.lease, key: "test", id: workspace.system.crypto.randomID())
    let limit = loop.at(deadline) {}
    var isChecked: Bool { client.board(for: topic.key).checked.contains(topic) }
    defer {
      limit.cancel()
      client.close()
    }
    client.connect(anew: true)
    client.giveUp(after: LeaseClient.patience, isBrokerUp: true)
    // After a hang-up, the client connects once more.
    while limit.isActive, !isChecked, client.state == .ready || client.state == .connecting {
      let state = client.state
      if state == .ready { client.perform(.put(.test, on: topic, lifetime: 10)) }
      loop.run { client.state != state || isChecked || !limit.isActive }
    }
    let cause: String
    switch client.state {
    case .ready where isChecked:
      client.perform(.delete(topic))
      client.flush { limit.cancel() }
      loop.run { !limit.isActive }
      return [
        Diagnosis(
          .ok, "lease", "the broker keeps its records, as `\(LeaseObstacle.aclLine)` allows")
      ]
    case .denied(let obstacle): cause = obstacle.text
    case .down(let failure): cause = failure.message
    case .ready, .connecting: cause = LeaseObstacle.noAnswer.text
    }
    guard broker.lease == .required || client.standing.wasGiven else {
      return [
        Diagnosis(.note, "lease", "there is none, so two machines could both press: \(cause)")
      ]
    }
    let advice = "doors take no command until that is mended, or `garagectl broker --lease off`"
    return [Diagnosis(.fault, "lease", "\(cause); \(advice)")]
  }
}
