import GarageCore
import GarageViews
import TextKit

/// Puts times into words for one frame, and notes when the first of those words will change.
/// So an idle screen is drawn only when it would differ.
final class Stopwatch {
  let formatter: TimeFormatter
  /// The uptime at which the frame goes out of date.
  private(set) var expiry = Seconds.infinity

  init(_ formatter: TimeFormatter) { self.formatter = formatter }

  var now: Instant { formatter.now }

  /// Whether `uptime` is still to come.
  func isBefore(_ uptime: Seconds) -> Bool {
    if uptime > now.uptime { expiry = min(expiry, uptime) }
    return uptime > now.uptime
  }

  /// `12 s`, `3 h`.
  func duration(since start: Instant) -> String {
    let age = start.age(at: now)
    note(age: age, unit: age < 60 ? 1 : 60)
    return age.ageText
  }

  /// `just now`, `20 s ago`. It is coarse, since a screen of ticking seconds is restless.
  func age(of moment: Instant) -> String {
    let age = moment.age(at: now)
    note(age: age, unit: age < 60 ? 10 : 60)
    return age < 10 ? "just now" : "\(((age / 10).rounded(.down) * 10).ageText) ago"
  }

  func countdown(to uptime: Seconds) -> String {
    let left = max(0, uptime - now.uptime)
    if left > 0 { note(age: 0, unit: left > 120 ? 30 : 0.001) }
    return left.rounded(.up).ageText
  }

  /// Counts up four times a second, for an animation.
  func beat() -> Int {
    let beat = (now.uptime * 4).rounded(.down)
    _ = isBefore((beat + 1) / 4)
    return Int(beat)
  }

  /// `18:02:11`.
  func time(of moment: Instant) -> String {
    String(formatter.timestamp(moment).iso.dropFirst("2026-03-02T".count).prefix(8))
  }

  /// `18:02`.
  func clock() -> String {
    note(age: now.wall, unit: 60)
    return String(time(of: now).prefix(5))
  }

  /// Waits for a whole second, so that all tiles share one redraw.
  private func note(age: Seconds, unit: Seconds) {
    let next = now.uptime + unit - age.truncatingRemainder(dividingBy: unit)
    expiry = min(expiry, next.rounded(.up))
  }
}
