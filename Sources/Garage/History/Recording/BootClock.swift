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

  package func isSame(as later: BootClock) -> Bool {
    boot == later.boot && abs(later.bootTime - bootTime) < 2
  }

  /// What to add to this clock's times, now that it has been set to `later`.
  ///
  /// A virtual machine that was paused also jumps ahead, and its earlier times were right. So a
  /// jump counts only in the first hour after boot, or if it is longer than any pause.
  package func correction(by later: BootClock) -> Seconds {
    guard boot == later.boot, !isSame(as: later), later.now.wall >= Self.earliest else { return 0 }
    let step = (later.bootTime - bootTime).rounded()
    return now.uptime < 3600 || abs(step) > 30 * .day ? step : 0
  }

  /// The time from which ages are counted when old data is dropped. A clock that is ahead at boot
  /// must not wipe it, so for a day only the time since `lastBoot` ended is believed.
  package func cautiousTime(after lastBoot: Seconds?) -> Seconds {
    now.uptime < .day ? min(now.wall, (lastBoot ?? .infinity) + now.uptime) : now.wall
  }
}

extension Seconds {
  package static let day: Seconds = 86400
}
