import GarageCore
import SystemKit
import TextKit

/// Waits until nothing more can be learned about some devices. The monitor then has their states,
/// or the failures of their links.
package final class Reader {
  /// What the caller wants to know.
  package struct Needs {
    /// The most that it is worth waiting for.
    let expectation: Expectation
    /// Whether to allow for a late retained message even where the last look found none.
    let isCautious: Bool
    /// How long a device that was asked may take to correct its retained state. With no limit, a
    /// watcher's word does not stand in for the answer either.
    let replyTime: Seconds

    package init(
      _ expectation: Expectation = .firstReport, isCautious: Bool = false, replyTime: Seconds = 1
    ) {
      self.expectation = expectation
      self.isCautious = isCautious
      self.replyTime = replyTime
    }
  }

  private enum WatcherAnswer {
    case notAsked, awaited, had
  }

  private let monitor: Monitor
  private let scheduler: any Scheduler
  let watchers: WatcherClient

  init(_ monitor: Monitor, in workspace: Workspace) {
    self.monitor = monitor
    scheduler = workspace.system.scheduler
    watchers = WatcherClient(monitor, in: workspace)
  }

  /// The timeout that a read of `devices` gets when the user names none.
  package static func defaultTimeout(for devices: [Device]) -> Seconds {
    5 + 1.5 * (devices.compactMap(\.reportInterval).max() ?? 0)
  }

  /// `done` runs once, by `deadline` if the links were given the same, and never before this returns.
  @discardableResult
  package func read(
    _ devices: [Device], _ needs: Needs = Needs(), deadline: Seconds, done: @escaping () -> Void
  )
    -> Cancellable
  {
    var subscription: EventQueue.Subscription?
    var timer: Cancellable?
    var answer = needs.expectation == .none ? WatcherAnswer.had : .notAsked
    // Each link that reports brings a check, which need not start from the first device again.
    var unconnected = devices[...]
    let read = Cancellable {
      _ = subscription.take()
      timer?.cancel()
    }
    func check() {
      timer?.cancel()
      // A link that is still connecting reports by its own deadline, and says why it failed.
      unconnected = unconnected.drop { !isConnecting($0) }
      guard read.isActive, unconnected.isEmpty else { return }
      let isAnyConnecting = monitor.connections.contains { $0.state == .connecting }
      if isAnyConnecting, devices.contains(where: isConnecting) { return }
      var end = min(deadline, devices.lazy.map { self.end(for: $0, needs) }.max() ?? 0)
      // Ask the watchers once the retained messages are in: theirs may be newer.
      if answer == .notAsked, scheduler.uptime >= end || monitor[.broker]?.caughtUp != nil {
        let isAsked = watchers.ask(about: devices, deadline: deadline) {
          answer = .had
          check()
        }
        answer = isAsked ? .awaited : .had
      }
      if answer == .awaited { end = deadline }
      guard scheduler.uptime >= end else {
        timer = scheduler.at(end, check)
        return
      }
      read.cancel()
      monitor.release(devices.map(\.name))
      done()
    }
    subscription = monitor.events.subscribe({ _, _ in }, burstEnded: check)
    scheduler.soon(check)
    return read
  }

  private func isConnecting(_ device: Device) -> Bool {
    monitor.connections(of: device).contains { $0.state == .connecting }
  }

  /// The uptime until which one device is worth listening for.
  private func end(for device: Device, _ needs: Needs) -> Seconds {
    let (house, connections) = (monitor.house, monitor.connections(of: device))
    guard connections.allSatisfy({ $0.state == .up }) else { return 0 }
    let retained = house.retainedDue(for: device.name, isCautious: needs.isCautious)
    let hope = house.expectation(for: device.name, needsAnswer: needs.replyTime == .infinity)
    let times = connections.compactMap(\.caughtUp)
    guard times.count == connections.count else {
      // A command needs a round trip anyway, and this one is nearly over.
      return hope == .none && retained <= scheduler.uptime && !needs.isCautious ? 0 : .infinity
    }
    let start = max(times.max() ?? 0, house.openQuestion(to: device.name) ?? 0)
    switch min(needs.expectation, hope) {
    case .none: return needs.expectation == .none ? 0 : retained
    case .briefWait: return max(retained, start + 0.3)
    case .fresherReply: return max(retained, start + needs.replyTime)
    case .firstReport: return .infinity
    }
  }
}
