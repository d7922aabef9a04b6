import GarageCore
import TextKit

/// The wall clock at one moment of one boot. Two of these tell whether it was set in between.
package struct BootClock: Equatable, Sendable {
  /// Any clock that is earlier than this program is wrong.
  private static let earliest: Seconds = 1_735_689_600

  package var boot: String
  package var now: Instant

  package init(boot: String, now: Instant) {
    self.boot = boot
    self.now = now
  }

  /// When the machine started, by this clock.
  package var bootTime: Seconds { now.wall - now.uptime }

  package var isPlausible: Bool { now.wall >= Self.earliest }

  package func isSame(as later: BootClock) -> Bool {
    boot == later.boot && abs(later.bootTime - bootTime) < 2
  }

  /// What to add to this clock's times, now that it has been set to `later`.
  ///
  /// A virtual machine that was paused also jumps ahead, and its earlier times were right. So a
  /// jump counts only in the first hour after boot, if it is longer than any pause, or if it goes
  /// back far enough to put new records before old ones.
  package func correction(by later: BootClock) -> Seconds {
    guard boot == later.boot, !isSame(as: later), later.isPlausible else { return 0 }
    let step = (later.bootTime - bootTime).rounded()
    return now.uptime < 3600 || abs(step) > 30 * .day || later.now.wall < now.wall ? step : 0
  }
}

extension Seconds {
  package static let day: Seconds = 86400
}
