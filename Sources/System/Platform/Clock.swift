import Glibc
import TextKit

/// The machine's clocks.
public enum Clock {
  /// Time since boot, suspends included. Nobody can set it, so every duration uses it.
  public static var uptime: Seconds { read(CLOCK_BOOTTIME) }

  /// Unix time, which only labels events.
  public static var wall: Seconds { read(CLOCK_REALTIME) }

  /// Tells whether a saved uptime belongs to this boot.
  public static let bootID: String = {
    let bytes = try? File.read("/proc/sys/kernel/random/boot_id", limit: 64)
    return String(decoding: bytes ?? [], as: UTF8.self).trimmed()
  }()

  /// How far the user's zone is ahead of UTC at a Unix time, in seconds.
  public static func zoneOffset(at wall: Seconds) -> Int {
    var time = time_t(min(max(wall, 0), 1e11))
    var fields = tm()
    localtime_r(&time, &fields)
    return fields.tm_gmtoff
  }

  private static func read(_ clock: clockid_t) -> Seconds {
    var time = timespec()
    clock_gettime(clock, &time)
    return Seconds(time.tv_sec) + Seconds(time.tv_nsec) / 1e9
  }
}
