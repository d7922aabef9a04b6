import Glibc
import TextKit

/// The machine's clocks, which `Scheduler` describes.
public enum Clock {
  public static var uptime: Seconds { read(CLOCK_BOOTTIME) }
  public static var wall: Seconds { read(CLOCK_REALTIME) }

  public static let bootID: String = {
    let bytes = try? File.read("/proc/sys/kernel/random/boot_id", limit: 64)
    return String(decoding: bytes ?? [], as: UTF8.self).trimmed()
  }()

  private static func read(_ clock: clockid_t) -> Seconds {
    var time = timespec()
    clock_gettime(clock, &time)
    return Seconds(time.tv_sec) + Seconds(time.tv_nsec) / 1e9
  }
}
