import GarageCore
import TextKit

/// A notice that has not arrived.
package struct Undelivered: Equatable {
  /// A recipient's id.
  package let notifier: String
  package let message: String
  /// Nil while it only waits for its turn.
  package let reason: String?
  /// When it was made or, if it is lost, given up.
  package let time: Instant
  package let isLost: Bool
  /// Whether its recipient has failed, and not worked since.
  package var isFault: Bool

  package func text(at now: Instant) -> String {
    let (label, age) = (Recipient(id: notifier).label, time.age(at: now).ageText)
    let lead =
      isLost
      ? "gave up telling \(label) \(message.quoted) \(age) ago"
      : "\(message.quoted) has waited for \(label) for \(age)"
    return lead + (reason.map { ": \($0)" } ?? "")
  }
}

extension Outbox {
  /// What was lost in the last day, and then what waits.
  package func undelivered(at now: Instant) -> [Undelivered] {
    losses.filter { $0.time.age(at: now) < Self.longestWait }
      + pending.map {
        Undelivered(
          notifier: $0.notifier, message: $0.notice.message, reason: $0.failure,
          time: $0.notice.time, isLost: false, isFault: $0.failure != nil)
      }
  }

  /// Whether the user may be missing a notice. A lost one counts for an hour, so that a monitor has
  /// the time to notice.
  package func isStuck(at now: Instant) -> Bool {
    undelivered(at: now).contains { $0.isFault && (!$0.isLost || $0.time.age(at: now) < 3600) }
  }
}
