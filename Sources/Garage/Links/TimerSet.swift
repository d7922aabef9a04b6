import SystemKit
import TextKit

/// Timers that end together, with their link.
final class TimerSet {
  private let scheduler: any Scheduler
  private var timers: [Cancellable] = []

  init(on scheduler: any Scheduler) { self.scheduler = scheduler }

  @discardableResult
  func after(_ delay: Seconds, _ action: @escaping () -> Void) -> Cancellable {
    let timer = scheduler.after(delay, action)
    timers = timers.filter(\.isActive) + [timer]
    return timer
  }

  func cancel() {
    for timer in timers { timer.cancel() }
    timers = []
  }
}
