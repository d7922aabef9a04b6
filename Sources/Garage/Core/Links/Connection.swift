import TextKit

/// Where one link stands, and how long to wait before its next attempt.
package struct Connection {
  private enum Phase {
    case connecting
    case up(since: Seconds, caughtUp: Seconds?)
    case down(Failure, retry: Seconds?)
  }

  /// A connection that lasted this long was good. One that a retained message kills never is.
  private static let goodRun: Seconds = 5
  private static let longestDelay: Seconds = 30

  package let link: LinkID
  private var phase = Phase.connecting
  /// Counts the attempts, and so tells one connection from the next.
  package private(set) var attempt: Int = 0
  /// The uptime at which the last attempt began.
  package private(set) var started: Seconds = 0
  /// The topics that the other end will not tell us about.
  package internal(set) var refusedTopics: Set<Topic> = []
  private(set) var wasEverUp = false
  var failures = 0

  init(link: LinkID) { self.link = link }

  package var state: LinkState {
    switch phase {
    case .connecting: .connecting
    case .up: .up
    case .down(let failure, let retry): .down(reason: failure.message, retry: retry)
    }
  }

  /// The uptime at which the link had sent all that it retains.
  package var caughtUp: Seconds? {
    if case .up(_, let time) = phase { time } else { nil }
  }

  package var failure: Failure? {
    if case .down(let failure, _) = phase { failure } else { nil }
  }

  /// Whether it is down, with no attempt to come.
  package var hasGivenUp: Bool { failure != nil && retry == nil }

  var retry: Seconds? {
    if case .down(_, let retry) = phase { retry } else { nil }
  }

  mutating func startAttempt(at now: Seconds) {
    (phase, started) = (.connecting, now)
    attempt += 1
  }

  mutating func comeUp(at now: Seconds) {
    (phase, wasEverUp) = (.up(since: now, caughtUp: nil), true)
  }

  mutating func catchUp(at now: Seconds) {
    if case .up(let since, _) = phase { phase = .up(since: since, caughtUp: now) }
  }

  mutating func goDown(_ failure: Failure, retry: Seconds?) {
    phase = .down(failure, retry: retry)
    refusedTopics = []
  }

  /// Counts a failure, and returns the wait. `jitter`, from 0 to 1, keeps many clients from all
  /// coming back in the same instant.
  mutating func backOff(jitter: Double, at now: Seconds) -> Seconds {
    if case .up(let since, _) = phase, now - since >= Self.goodRun { failures = 0 }
    defer { failures += 1 }
    return min(Self.longestDelay, 0.25 * Seconds(1 << min(failures, 10))) * (1 + jitter) / 2
  }
}
