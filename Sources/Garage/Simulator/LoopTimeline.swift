import Platform
import TextKit

/// A `Timeline` on the event loop's clock. No action runs after `end`.
package final class LoopTimeline: Timeline {
  private let loop: EventLoop
  private var hasEnded: Bool = false

  package init(_ loop: EventLoop) { self.loop = loop }

  package var now: Seconds { Clock.uptime }

  package func after(_ delay: Seconds, _ action: @escaping () -> Void) {
    loop.after(delay) { [weak self] in
      if self?.hasEnded == false { action() }
    }
  }

  package func end() { hasEnded = true }
}
