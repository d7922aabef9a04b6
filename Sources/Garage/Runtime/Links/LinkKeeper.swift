import GarageCore
import Platform
import TextKit

/// Keeps one link up, with a new connection for every attempt.
final class LinkKeeper {
  /// After a sleep this long, the other end has probably dropped us, and what we hold is stale.
  private static let longSleep: Seconds = 30
  /// A connection that lasted this long was good. One that a retained message kills never is.
  private static let goodRun: Seconds = 5
  private static let longestDelay: Seconds = 30

  private let id: LinkID
  private let workspace: Workspace
  private let policy: Monitor.Reconnection
  private let onState: (LinkState) -> Void
  private let onEvent: (LinkEvent) -> Void
  var topics: [String] = []
  private(set) var link: (any Link)?
  private(set) var state: LinkState = .connecting
  private(set) var failure: Failure?
  private var timers: (retry: EventLoop.Registration?, tick: EventLoop.Registration?)
  private var lastTick = Clock.uptime
  private var upSince: Seconds?
  private var wasEverUp = false
  private var failures = 0

  init(
    _ id: LinkID, workspace: Workspace, policy: Monitor.Reconnection,
    onState: @escaping (LinkState) -> Void, onEvent: @escaping (LinkEvent) -> Void
  ) {
    self.id = id
    self.workspace = workspace
    self.policy = policy
    self.onState = onState
    self.onEvent = onEvent
  }

  /// Starts an attempt now, in place of any connection or wait.
  func connect(deadline: Seconds = Clock.uptime + 10) {
    if state == .up { end(Failure(.unreachable, "reconnecting to \(name)"), retry: 0) }
    close()
    lastTick = Clock.uptime
    timers.tick = workspace.loop.every(EventLoop.tick) { [unowned self] in tick() }
    failure = nil
    change(to: .connecting)
    do {
      let link = try workspace.makeLink(id)
      self.link = link
      link.open(topics: topics, deadline: deadline) { [unowned self] in handle($0) }
    } catch {
      handle(.down(error))
    }
  }

  /// Ends the connection, and stays away until `connect`.
  func disconnect() { end(Failure(.unreachable, "disconnected from \(name)"), retry: nil) }

  /// Gives the connection up as broken.
  func drop(because reason: String) { handle(.down(Failure(.unreachable, reason))) }

  func close() {
    timers.retry?.cancel()
    timers.tick?.cancel()
    let closing = link
    link = nil
    closing?.close()
  }

  private var name: String { workspace.name(of: id) }

  private func handle(_ event: LinkEvent) {
    switch event {
    case .up:
      (upSince, wasEverUp) = (Clock.uptime, true)
      change(to: .up)
    case .down(let failure):
      if let upSince, Clock.uptime - upSince >= Self.goodRun { failures = 0 }
      // The jitter keeps many clients from all coming back in the same instant.
      let ceiling = min(Self.longestDelay, 0.25 * Seconds(1 << min(failures, 10)))
      failures += 1
      let retries = policy == .always || (policy == .onceUp && wasEverUp)
      end(failure, retry: retries ? .random(in: ceiling / 2...ceiling) : nil)
    default: onEvent(event)
    }
  }

  private func end(_ failure: Failure, retry delay: Seconds?) {
    let ending = link
    (link, upSince, self.failure) = (nil, nil, failure)
    ending?.close()
    timers.retry?.cancel()
    let due = delay.map { Clock.uptime + $0 }
    timers.retry = due.map { workspace.loop.at($0) { [unowned self] in connect() } }
    if due == nil { timers.tick?.cancel() }
    change(to: .down(reason: failure.message, retry: due))
  }

  private func tick() {
    let gap = Clock.uptime - lastTick
    lastTick += gap
    guard gap >= Self.longSleep else { return }
    failures = 0
    drop(because: "woke after \(gap.durationText), and gave up the link to \(name)")
    if case .down(_, .some) = state { connect() }
  }

  private func change(to state: LinkState) {
    self.state = state
    onState(state)
  }
}
