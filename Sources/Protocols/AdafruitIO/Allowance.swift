import JSON
import TextKit

/// A sliding-window rate limiter for this machine's use of one Adafruit IO account.
///
/// The service counts per account, and a ban locks out the door's controller too. So the limits
/// here leave room for that, and for the user's other machines.
package struct Allowance: Equatable, Sendable {
  package enum Use: String, CaseIterable, Sendable {
    case connection, subscription, publication

    /// The service allows 20, 100 and 30, of which an AdaBox's heartbeat takes 12. The last part
    /// is kept for commands, so that a busy status script cannot lock the user out of the door.
    package func limit(isCommand: Bool) -> Int {
      switch self {
      case .connection: isCommand ? 14 : 10
      case .subscription: isCommand ? 75 : 55
      case .publication: isCommand ? 15 : 11
      }
    }
  }

  /// The service's one-minute window, plus a margin for network delay.
  package static let window: Seconds = 62

  private var uses: [Use: [Seconds]] = [:]
  private var pausedUntil: [Use: Seconds] = [:]
  /// Failed subscriptions have a far lower limit, so none is tried twice in a window.
  private var refusedAt: [String: Seconds] = [:]

  package init() {}

  /// Takes as many of `count` uses as are free, and returns how many that is.
  package mutating func take(_ use: Use, count: Int = 1, isCommand: Bool, now: Seconds) -> Int {
    uses[use] = recent(use, now: now)
    guard pausedUntil[use, default: now] <= now else { return 0 }
    let granted = min(count, max(0, use.limit(isCommand: isCommand) - uses[use, default: []].count))
    uses[use, default: []] += repeatElement(now, count: granted)
    return granted
  }

  /// Takes all of `counts` and returns 0, or takes nothing and returns how long to wait.
  package mutating func reserve(_ counts: [Use: Int], isCommand: Bool, now: Seconds) -> Seconds {
    let delays = counts.filter { $1 > 0 }.map {
      delay(before: $0, count: $1, isCommand: isCommand, now: now)
    }
    if let longest = delays.max(), longest > 0 { return longest }
    for (use, count) in counts { _ = take(use, count: count, isCommand: isCommand, now: now) }
    return 0
  }

  /// How long until `count` more uses are free.
  package func delay(before use: Use, count: Int = 1, isCommand: Bool, now: Seconds) -> Seconds {
    let blocking = recent(use, now: now).dropLast(max(0, use.limit(isCommand: isCommand) - count))
      .last
    return max(
      0, pausedUntil[use, default: now] - now, blocking.map { $0 + Self.window - now } ?? 0)
  }

  package mutating func heed(_ notice: Notice, now: Seconds) {
    for use in notice.pausedUses {
      pausedUntil[use] = max(pausedUntil[use, default: now], now + notice.pause)
    }
  }

  package mutating func noteRefusal(of topic: String, now: Seconds) {
    refusedAt = refusedAt.filter { $0.value + Self.window > now }
    refusedAt[topic] = now
  }

  package func wasRefused(_ topic: String, now: Seconds) -> Bool {
    refusedAt[topic].map { $0 + Self.window > now } ?? false
  }

  private func recent(_ use: Use, now: Seconds) -> [Seconds] {
    uses[use, default: []].filter { $0 + Self.window > now }
  }
}

/// The JSON in which processes share an allowance. Its times are uptimes, so a reboot voids it.
extension Allowance {
  package init(saved: JSONValue, bootID: String) {
    guard saved["boot"]?.string == bootID else { return }
    for use in Use.allCases {
      uses[use] = saved["uses"]?[use.rawValue]?.array?.compactMap(\.double).sorted()
      pausedUntil[use] = saved["paused"]?[use.rawValue]?.double
    }
    for member in saved["refused"]?.members ?? [] { refusedAt[member.key] = member.value.double }
  }

  package func saved(bootID: String) -> JSONValue {
    [
      "boot": .string(bootID),
      "uses": .object(uses.map { JSONMember($0.rawValue, .array($1.map { JSONValue($0) })) }),
      "paused": .object(pausedUntil.map { JSONMember($0.rawValue, JSONValue($1)) }),
      "refused": .object(refusedAt.map { JSONMember($0, JSONValue($1)) }),
    ]
  }
}
