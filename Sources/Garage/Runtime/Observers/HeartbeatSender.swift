import GarageCore
import SystemKit
import TextKit

/// Tells a monitor that the leading watcher can hear and can tell. A beat is sent now or never:
/// one that came late would vouch for a time in which all was not well.
final class HeartbeatSender: Observer {
  private let monitor: Monitor
  private let workspace: Workspace
  private let isFit: () -> Bool
  private var lastBeat = -Seconds.infinity
  private var lastFailure: String?
  private var request: Cancellable?
  @AutoCancel private var timer: Cancellable?

  /// `isFit` says whether this watcher leads, with no notice stuck.
  init(_ monitor: Monitor, in workspace: Workspace, isFit: @escaping () -> Bool) {
    self.monitor = monitor
    self.workspace = workspace
    self.isFit = isFit
    // The links have not been opened yet.
    timer = workspace.system.scheduler.after(.tick, beat)
  }

  func handle(_ event: Event, at now: Instant) {
    switch event {
    case .caughtUp, .reloaded: if timer != nil { beat() }
    default: break
    }
  }

  func stop(done: @escaping () -> Void) {
    timer = nil
    request.take()?.cancel()
    done()
  }

  private func beat() {
    guard let heartbeat = workspace.config.heartbeat else { return }
    let scheduler = workspace.system.scheduler
    let isDue = scheduler.uptime >= lastBeat + heartbeat.interval
    if isDue, request == nil, monitor.connections.allSatisfy({ $0.state == .up }), isFit() {
      lastBeat = scheduler.uptime
      request = WebRequest(heartbeat.address, timeout: 10).send(using: workspace.system.processes) {
        [self] in
        if request.take() != nil { note($0) }
      }
    }
    let next = lastBeat + heartbeat.interval
    timer = scheduler.at(
      next > scheduler.uptime ? next : scheduler.uptime + min(.tick, heartbeat.interval), beat)
  }

  /// The server's own words are left out, as they may quote the URL.
  private func note(_ outcome: Result<WebRequest.Reply, WebRequest.Fault>) {
    var failure: String?
    switch outcome {
    case .failure(let fault): failure = fault.reason
    case .success(let reply) where !reply.isSuccess:
      failure = "the monitor answered \(reply.status); check the url"
    // healthchecks.io may answer 200 with `OK (not found)` or `OK (rate limited)`.
    case .success(let reply) where reply.body.starts(with: "OK (".utf8):
      failure = "the monitor ignored it; check the url, and beat at most 5 times a minute"
    case .success: break
    }
    if let failure, failure != lastFailure {
      monitor.events.post([.deliveryFailed("the heartbeat failed: \(failure)")])
    }
    lastFailure = failure
  }
}
