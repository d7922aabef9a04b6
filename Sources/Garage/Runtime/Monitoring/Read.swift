import GarageCore
import Platform
import TextKit

/// Waits until nothing more can be learned about some devices. The monitor then has their states,
/// or the failures of their links.
package final class Read {
  /// What the caller wants to know.
  package struct Needs {
    /// The most that it is worth waiting for.
    package var expectation: Expectation
    /// Whether to allow for a late word on availability and obstruction too.
    package var indicators: Bool
    /// How long a device that was asked may take to correct its retained state.
    package var replyTime: Seconds

    package init(
      expectation: Expectation = .firstReport, indicators: Bool = false, replyTime: Seconds = 1
    ) {
      self.replyTime = replyTime
      self.expectation = expectation
      self.indicators = indicators
    }
  }

  private let monitor: Monitor
  private let devices: [(device: Device, links: Set<LinkID>)]
  private let needs: Needs
  private let deadline: Seconds
  private var done: (() -> Void)?
  private var subscription: Subscription?
  private var timer: EventLoop.Registration?
  private var hasAskedWatchers = false
  private var awaitsWatchers = false

  /// The deadline that a read of `devices` gets when the user names none.
  package static func defaultTimeout(for devices: [Device]) -> Seconds {
    5 + 1.5 * (devices.compactMap(\.reportInterval).max() ?? 0)
  }

  /// `done` runs once, by `deadline` if the links were given the same, and never before this returns.
  @discardableResult
  package init(
    _ devices: [Device], from monitor: Monitor, needs: Needs = Needs(), deadline: Seconds,
    done: @escaping () -> Void
  ) {
    self.monitor = monitor
    self.devices = devices.map { ($0, monitor.links(of: $0)) }
    self.needs = needs
    self.deadline = deadline
    self.done = done
    subscription = monitor.lulls.listen { [self] in check() }
    monitor.workspace.loop.soon { [self] in check() }
  }

  package func cancel() {
    done = nil
    subscription?.cancel()
    timer?.cancel()
  }

  private func check() {
    guard let done else { return }
    timer?.cancel()
    // A link that is still connecting reports by its own deadline, and says why it failed.
    if devices.contains(where: { $0.links.contains { monitor.state(of: $0) == .connecting } }) {
      return
    }
    var end = min(deadline, devices.lazy.map(end).max() ?? 0)
    if Clock.uptime >= end || monitor.caughtUp[.broker] != nil { askWatchers() }
    if awaitsWatchers { end = deadline }
    guard Clock.uptime >= end else {
      timer = monitor.workspace.loop.at(end) { [self] in check() }
      return
    }
    cancel()
    done()
  }

  /// Once the broker has had its say, a running watcher may know more, or better.
  private func askWatchers() {
    guard !hasAskedWatchers, needs.expectation != .none else { return }
    hasAskedWatchers = true
    awaitsWatchers = monitor.askWatchers(about: devices.map(\.device), deadline: deadline) {
      [self] in
      awaitsWatchers = false
      check()
    }
  }

  /// The uptime until which one device is worth listening for.
  private func end(for device: Device, links: Set<LinkID>) -> Seconds {
    guard links.allSatisfy({ monitor.state(of: $0) == .up }) else { return 0 }
    let house = monitor.house
    let times = links.compactMap { monitor.caughtUp[$0] }
    guard times.count == links.count else {
      // A second source may retain something else than the first.
      let isComplete =
        device.sources.count <= 1
        && house.expectation(for: device.name, needsIndicators: true) == .none
      return isComplete ? 0 : .infinity
    }
    let caughtUp = times.max() ?? 0
    switch min(
      needs.expectation, house.expectation(for: device.name, needsIndicators: needs.indicators))
    {
    case .none: return 0
    case .lateBroker: return caughtUp + 0.3
    case .fresherReply: return caughtUp + needs.replyTime
    case .firstReport: return .infinity
    }
  }
}
