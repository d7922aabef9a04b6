import GarageCore
import Platform
import SystemKit
import TextKit

extension Session {
  /// Takes the steps of a claim on topics that belong to no door. Returns why the broker gives no
  /// lease, if it does not.
  package func tryLease(deadline: Seconds) -> String? {
    let link: any Link
    do { link = try connector.makeLink(.broker, config: workspace.config) } catch {
      return error.message
    }
    var timers: [Cancellable] = []
    defer {
      link.close()
      for timer in timers { timer.cancel() }
    }
    let id = workspace.system.crypto.randomID()
    let topics = LeaseTopic.Kind.allCases.map { LeaseTopic($0, key: "test", id: id) }
    let filters = LeaseTopic.filters(key: "test")
    var missing = Set(topics.map(\.name))
    var isUp = false
    return loop.wait { finish in
      var finish: ((String?) -> Void)? = finish
      func done(_ obstacle: String?) { finish.take()?(obstacle) }
      func cleanUp() {
        for topic in topics { link.retain([], on: topic, expiry: nil) }
        link.roundTrip(timeout: nil) { done(missing.isEmpty ? nil : LeaseObstacle.notReturned) }
      }
      func claim() {
        // As long as a real record, since a broker may limit the size of a packet.
        let payload = Array(String(repeating: "test ", count: 64).utf8)
        for topic in topics { link.retain(payload, on: topic, expiry: 10) }
        link.renew(filters)
        link.roundTrip(timeout: nil) {
          link.roundTrip(timeout: nil) {
            timers.append(loop.after(missing.isEmpty ? 0 : LeaseMachine.storeDelay, cleanUp))
          }
        }
      }
      link.askForLease()
      link.open(topics: filters, deadline: deadline) { event in
        switch event {
        case .noLease(let reason): done(reason)
        case .refused(_, let cause): done(LeaseObstacle.refused(cause: cause))
        case .down(let failure): done(isUp ? LeaseObstacle.hungUp : failure.message)
        case .up where finish != nil:
          isUp = true
          timers.append(loop.at(deadline) { done(LeaseObstacle.noAnswer) })
          link.retains ? claim() : done(LeaseObstacle.noRetain)
        case .message(let message) where message.isRetained: missing.remove(message.topic.name)
        default: break
        }
      }
    }
  }

  /// It writes to the broker only if the config has the lease on, since some brokers hang up on a
  /// topic that they do not know.
  package func checkLease(deadline: Seconds) -> [Diagnosis] {
    let config = workspace.config
    guard let broker = config.broker, broker.service == nil else { return [] }
    guard broker.lease != .off else {
      let advice =
        "it is off; if another machine commands these doors too, run `garagectl broker --lease on`"
        + " on each, and then doctor again"
      let isNeeded = config.doors.contains { $0.commandTopic?.link == .broker }
      return isNeeded ? [Diagnosis(.note, "lease", advice)] : []
    }
    return [
      tryLease(deadline: deadline).map { Diagnosis(.fault, "lease", $0) }
        ?? Diagnosis(
          .ok, "lease", "the broker keeps its records, as `\(LeaseObstacle.aclLine)` allows")
    ]
  }
}
