import TextKit

/// The clocks, and the one thread on which everything runs.
public protocol Scheduler: AnyObject {
  /// Time since boot, suspends included. Nobody can set it, so every duration uses it.
  var uptime: Seconds { get }
  /// Unix time, which only labels events.
  var wall: Seconds { get }
  /// How far local time is ahead of UTC just now, in seconds.
  var zone: Int { get }
  /// Tells whether a saved uptime belongs to this boot.
  var bootID: String { get }
  /// Runs `action` after the handlers now in progress, and before the thread sleeps.
  func soon(_ action: @escaping () -> Void)
  @discardableResult
  func at(_ uptime: Seconds, _ action: @escaping () -> Void) -> Cancellable
}

extension Scheduler {
  public var zone: Int { Timestamp(wall).offset }

  @discardableResult
  public func after(_ delay: Seconds, _ action: @escaping () -> Void) -> Cancellable {
    at(uptime + delay, action)
  }

  /// Repeats on whole multiples of `interval`, so that timers of one interval share a wake-up.
  @discardableResult
  public func every(_ interval: Seconds, _ action: @escaping () -> Void) -> Cancellable {
    var next: Cancellable?
    func schedule() {
      next = at(((uptime / interval).rounded(.down) + 1) * interval) {
        schedule()
        action()
      }
    }
    schedule()
    return Cancellable { next?.cancel() }
  }
}
