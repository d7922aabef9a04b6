import GarageCore
import TextKit

/// Notices a device that keeps going back and forth. A run of new values is not flapping.
struct FlapDetector {
  private static let window: Seconds = 60
  /// A door that makes two round trips within the window returns five times.
  private static let mostReturns = 6
  private static let remembered = 16

  private var recent: [(value: String, time: Seconds, isReturn: Bool)] = []
  /// When it began to flap, while it does.
  private(set) var since: Instant?
  /// The uptime at which it counts as calm again.
  private(set) var deadline: Seconds = .infinity

  init(since: Instant?, at now: Instant) {
    self.since = since
    if since != nil { deadline = now.uptime + Self.window }
  }

  mutating func observe(_ value: String, at now: Instant) {
    guard value != recent.last?.value else { return }
    recent = recent.suffix(Self.remembered).filter { now.uptime - $0.time < Self.window }
    recent.append((value, now.uptime, recent.contains { $0.value == value }))
    if since == nil, recent.count(where: \.isReturn) > Self.mostReturns { since = now }
    if since != nil {
      // The slower it flaps, the longer a pause must be to mean anything.
      let pace = (now.uptime - recent[0].time) / Seconds(max(1, recent.count - 1))
      deadline = now.uptime + min(max(10, 10 * pace), Self.window)
    }
  }

  mutating func calmDown() { (recent, since, deadline) = (recent.suffix(1), nil, .infinity) }
}
