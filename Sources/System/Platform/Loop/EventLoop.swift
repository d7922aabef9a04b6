import Glibc
import SystemKit
import TextKit

/// The program's one loop: timers, descriptors and signals, all on one thread.
public final class EventLoop: Scheduler {
  /// What a descriptor is awaited for, or is ready for.
  public struct Readiness: OptionSet, Sendable {
    public let rawValue: Int16
    public init(rawValue: Int16) { self.rawValue = rawValue }

    public static let readable: Readiness = Readiness(rawValue: Int16(POLLIN))
    public static let writable: Readiness = Readiness(rawValue: Int16(POLLOUT))
    /// Reported whether or not it was asked for.
    public static let broken: Readiness = Readiness(rawValue: Int16(POLLERR | POLLHUP | POLLNVAL))
  }

  private struct Timer {
    let registration: Cancellable
    let due: Seconds
    let action: () -> Void
  }

  private struct Watch {
    let registration: Cancellable
    let descriptor: Int32
    let interest: () -> Readiness
    let action: (Readiness) -> Void
  }

  private var timers: [Timer] = []
  private var watches: [Watch] = []
  private var deferred: [() -> Void] = []
  lazy var signals: SignalSource = SignalSource(loop: self)

  public init() {}

  public var uptime: Seconds { Clock.uptime }
  public var wall: Seconds { Clock.wall }
  public var bootID: String { Clock.bootID }

  public func soon(_ action: @escaping () -> Void) { deferred.append(action) }

  @discardableResult
  public func at(_ due: Seconds, _ action: @escaping () -> Void) -> Cancellable {
    let registration = Cancellable()
    registration.onCancel = { [weak self, unowned registration] in
      self?.timers.removeAll { $0.registration === registration }
    }
    timers.append(Timer(registration: registration, due: due, action: action))
    return registration
  }

  /// `interest` is asked before every sleep. Cancel the watch before closing the descriptor.
  @discardableResult
  public func watch(
    _ descriptor: Int32, for interest: @escaping () -> Readiness = { .readable },
    _ action: @escaping (Readiness) -> Void
  ) -> Cancellable {
    let registration = Cancellable()
    registration.onCancel = { [weak self, unowned registration] in
      self?.watches.removeAll { $0.registration === registration }
    }
    watches.append(
      Watch(registration: registration, descriptor: descriptor, interest: interest, action: action))
    return registration
  }

  /// Handles events until `isDone`. Handlers must not call this.
  public func run(until isDone: () -> Bool) {
    runDeferred()
    while !isDone() { turn() }
  }

  /// Starts something that reports back once, and runs the loop until it has.
  public func wait<Value>(_ start: (@escaping (Value) -> Void) -> Void) -> Value {
    var results: [Value] = []
    start { results.append($0) }
    run { !results.isEmpty }
    return results[0]
  }

  private func turn() {
    let polled = watches
    var requests = polled.map {
      pollfd(fd: $0.descriptor, events: $0.interest().rawValue, revents: 0)
    }
    let sleep = timers.lazy.map(\.due).min().map { min(max(0, $0 - Clock.uptime), 3600) }
    let count = poll(
      &requests, nfds_t(requests.count), sleep.map { Int32(($0 * 1000).rounded(.up)) } ?? -1)
    // Timers go first: after a suspend, they discard a link before its stale data is believed.
    fireTimers()
    for (watch, request) in zip(polled, requests)
    where count > 0 && request.revents != 0 && watch.registration.isActive {
      watch.action(Readiness(rawValue: request.revents))
    }
    runDeferred()
  }

  private func fireTimers() {
    let now = Clock.uptime
    let due = timers.filter { $0.due <= now }.sorted { $0.due < $1.due }
    guard !due.isEmpty else { return }
    timers.removeAll { $0.due <= now }
    for timer in due where timer.registration.onCancel.take() != nil { timer.action() }
  }

  private func runDeferred() {
    while !deferred.isEmpty {
      let actions = deferred
      deferred = []
      for action in actions { action() }
    }
  }

}
