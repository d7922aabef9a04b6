import GarageCore
import GarageLease
import SystemKit
import TextKit

/// Follows the doors' holds for a watcher, whoever placed them: it ends those that have had their
/// time, and passes all on to other machines.
package final class HoldKeeper: Observer {
  private let monitor: Monitor
  private let workspace: Workspace
  /// For each door that has one, the hold that was asked for and the one that bars closing.
  private(set) var standing: [String: (asked: Hold?, bar: Hold?)] = [:]
  private var stamp: [FileInfo] = []
  @AutoCancel private var ticks: Cancellable?

  init(_ monitor: Monitor, in workspace: Workspace) {
    self.monitor = monitor
    self.workspace = workspace
    ticks = workspace.system.scheduler.every(.tick) { [self] in look() }
    look()
  }

  /// The hold that somebody has asked for. A change is posted as `Event.holdChanged`.
  package subscript(name: String) -> Hold? { standing[name]?.asked }

  /// Returns a line for the user. `author` is for the log.
  @discardableResult
  package func set(_ term: HoldTerm, on door: Device, by author: String) throws(Failure) -> String {
    defer { look() }
    return try workspace.hold(door, term, id: workspace.system.crypto.randomID(), by: author)
  }

  package func handle(_ event: Event, at now: Instant) {
    switch event {
    case .reloaded, .leaseChanged(key: nil):
      stamp = []
      look(at: Array(standing.keys))
    case .leaseChanged: look(at: Array(standing.keys))
    case .state(let report) where standing[report.status.name] != nil:
      look(at: [report.status.name])
    default: break
    }
  }

  package func stop(done: @escaping () -> Void) {
    ticks = nil
    done()
  }

  /// Looks at the doors whose holds may have changed, and at `chosen`.
  func look(at chosen: [String] = []) {
    guard ticks != nil else { return }
    let (latest, now) = (workspace.holdStamp, workspace.system.scheduler.now)
    let ending = standing.filter { name, holds in
      holds.asked?.stands(at: now) == false || monitor.house.status(of: name)?.doorState == .closed
    }
    var names = Set(chosen + ending.keys)
    if latest != stamp {
      workspace.carryHolds()
      names.formUnion(workspace.config.doors.map(\.name) + standing.keys)
    }
    stamp = latest
    for name in names.sorted() {
      let old = standing[name]
      let holds = monitor.house.status(of: name).map { update($0, at: now) } ?? Holds()
      // A ledger that is locked just now still has its holds.
      guard let holds else { continue }
      let (asked, bar) = (holds.asked(at: now), holds.bar(at: now))
      standing[name] = asked == nil && bar == nil ? nil : (asked, bar)
      if old?.asked?.id != asked?.id || old?.bar?.id != bar?.id {
        monitor.events.post([.holdChanged(name)])
      }
    }
  }

  private func update(_ status: DeviceStatus, at now: Instant) -> Holds? {
    guard let door = status.device.door, door.actuator != nil else { return Holds() }
    let (seen, lease) = (monitor.observation(of: status), monitor.leases.lease(of: status.device))
    let holds = try? workspace.ledgers.update(status.device) { ledger in
      lease?.adopt(into: &ledger.holds, at: now)
      ledger.holds.expire(at: now)
      if !monitor.isBehind, !seen.mayBeCorrected {
        ledger.updateHolds(for: seen, of: door, at: now)
      }
      return ledger.holds
    }
    if holds == nil { stamp = [] }
    if let holds, let lease {
      monitor.leases.perform(lease.publish(holds, at: now), for: status.device)
    }
    return holds
  }
}

extension Runtime {
  /// Sees that the broker has a hold that was just saved, in place of other machines' too. `done`
  /// gets the lease's state if that kept it from doing so.
  package func share(
    _ term: HoldTerm, id: String, of door: Device, deadline: Seconds,
    done: @escaping (LeaseClient.State?) -> Void
  ) {
    let (leases, scheduler) = (monitor.leases, workspace.system.scheduler)
    monitor.start(deadline: deadline)
    // Its state tells whether its next closing counts, and a door may have to say who it is.
    reader.read([door], .init(.briefWait), deadline: deadline) { [self] in
      let isUp = monitor[.broker]?.state == .up
      _ = leases.awaitRecords(within: LeaseClient.patience, isBrokerUp: isUp) { [self] in
        let (now, lease) = (scheduler.now, leases.lease(of: door))
        let seen = monitor.house.status(of: door.name).map(monitor.observation)
        let holds = try? workspace.ledgers.update(door, durably: true) { ledger in
          lease?.adopt(into: &ledger.holds, at: now)
          ledger.holds.ask(term, id: id, at: now)
          if let seen, let keys = door.door { ledger.updateHolds(for: seen, of: keys, at: now) }
          return ledger.holds
        }
        workspace.carryHolds()
        guard let lease else { return done(nil) }
        leases.confirm(lease.publish(holds ?? Holds(), at: now), for: door, done: done)
      }
    }
  }
}
