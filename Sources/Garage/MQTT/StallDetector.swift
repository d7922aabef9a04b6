import SystemKit
import TextKit

/// Notices when the process has not run for a while: stopped, suspended, or blocked on its output.
/// What it reads after that may have waited in the kernel all the time.
final class StallDetector {
  private static let interval: Seconds = 0.1
  private static let longestGap: Seconds = 0.35

  private let scheduler: any Scheduler
  private var lastLook: Seconds = 0
  private var lastStall: Seconds = -.infinity
  @AutoCancel private var timer: Cancellable?

  init(on scheduler: any Scheduler) { self.scheduler = scheduler }

  /// It wakes the process ten times a second, so run it only while an answer is awaited.
  var isRunning: Bool {
    get { timer != nil }
    set {
      guard newValue != isRunning else { return }
      lastLook = scheduler.uptime
      timer = newValue ? scheduler.every(Self.interval) { [unowned self] in look() } : nil
    }
  }

  /// It must have been running since `start`, an uptime.
  func hasStalled(since start: Seconds) -> Bool {
    look()
    return lastStall >= start
  }

  private func look() {
    let now = scheduler.uptime
    if now - lastLook > Self.longestGap { lastStall = now }
    lastLook = now
  }
}
