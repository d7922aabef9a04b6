import GarageCore
import TextKit

/// What came of one try to deliver a notice. A reason never holds a secret.
package enum DeliveryResult: Equatable, Sendable {
  case delivered
  /// It may succeed later.
  case deferred(String)
  case rejected(String)

  package var failure: String? {
    switch self {
    case .delivered: nil
    case .deferred(let reason), .rejected(let reason): reason
    }
  }
}

/// The notices that have yet to reach their recipients, and those that never will. Those about one
/// device reach one recipient in order, unless one is urgent; nothing else waits for them.
package struct Outbox: Equatable {
  package struct PendingDelivery: Equatable {
    enum Stage {
      case waiting, underWay
      /// Under way, but not to be tried again: an urgent notice has newer news.
      case overtaken
    }

    package let id: String
    /// A recipient's id.
    package var notifier: String
    package var notice: Notice
    var serial = 0
    var failures = 0
    /// Why the last try failed.
    var failure: String?
    var due: Seconds = -.infinity
    var stage = Stage.waiting

    var isUrgent: Bool { notice.priority == .urgent }
  }

  package static let capacity: Int = 200
  package static let longestWait: Seconds = 24 * 3600
  static let longestPause: Seconds = 5 * 60
  private static let mostLosses = 50

  package internal(set) var pending: [PendingDelivery] = []
  /// Hooks that were running when the last leader saved.
  var interrupted: [PendingDelivery] = []
  var losses: [Undelivered] = []
  private var outcomes: [NoticeOutcome] = []
  private var serials = 0

  package init() {}

  package var isBusy: Bool { pending.contains { $0.stage != .waiting } }

  /// The uptime at which `takeDue` has something to give.
  package var deadline: Seconds { ready.map { pending[$0].due }.min() ?? .infinity }

  /// `id` tells this notice from all others. To make room, waiting ones are summed up.
  package mutating func add(_ notice: Notice, id: String) {
    var plain = notice
    plain.notifiers = []
    if notice.notifiers.isEmpty, notice.kind != .change {
      outcomes.append(
        NoticeOutcome(
          .held, names: notice.names, isRoutine: false, "\(notice.alert), as it has no notifier"))
    }
    for notifier in notice.notifiers {
      pending.removeAll {
        $0.notifier == notifier && $0.notice.kind == .reminder && $0.stage == .waiting
          && $0.notice.thread == notice.thread
      }
      if notice.priority == .urgent { overtake(by: notice, at: notifier) }
      append(PendingDelivery(id: id, notifier: notifier, notice: plain))
    }
    while pending.count > Self.capacity, sumUpLargestGroup() {}
  }

  /// The deliveries to send now. Report on each with `finish`.
  package mutating func takeDue(at now: Instant) -> [PendingDelivery] {
    var taken: [PendingDelivery] = []
    while let index = ready.first(where: { pending[$0].due <= now.uptime }) {
      pending[index].stage = .underWay
      taken.append(pending[index])
    }
    return taken
  }

  /// Returns a line for the log after a first failure, and when the delivery is given up.
  package mutating func finish(_ taken: PendingDelivery, _ result: DeliveryResult, at now: Instant)
    -> String?
  {
    guard let index = pending.firstIndex(where: { $0.serial == taken.serial }) else { return nil }
    let delivery = pending[index]
    switch result {
    case .delivered:
      note(.delivered, of: pending.remove(at: index))
      noteArrival(at: delivery.notifier, time: now)
      return nil
    case .deferred where delivery.stage == .overtaken:
      note(.held, of: pending.remove(at: index), "an urgent notice took its place")
      return nil
    case .deferred(let reason) where delivery.notice.time.age(at: now) < Self.longestWait:
      let pause = min(Seconds(2 << min(delivery.failures, 10)), Self.longestPause)
      (pending[index].stage, pending[index].due) = (.waiting, now.uptime + pause)
      (pending[index].failures, pending[index].failure) = (delivery.failures + 1, reason)
      guard delivery.failures == 0 else { return nil }
      note(.delayed, of: delivery, reason)
      return "notifier \(Recipient(id: delivery.notifier).label) will be tried again: \(reason)"
    case .deferred(let reason), .rejected(let reason):
      return giveUp(pending.remove(at: index), reason, isFault: true, at: now)
    }
  }

  package func contains(_ taken: PendingDelivery) -> Bool {
    pending.contains { $0.serial == taken.serial }
  }

  /// What a recipient lost before a notice arrived there is no fault any more.
  package mutating func noteArrival(at notifier: String, time: Instant) {
    for place in losses.indices
    where losses[place].notifier == notifier && losses[place].time.uptime <= time.uptime {
      losses[place].isFault = false
    }
  }

  /// A hook is not run twice, so nobody will learn how these ended. Returns lines for the log.
  package mutating func giveUpInterrupted(at now: Instant) -> [String] {
    defer { interrupted = [] }
    return interrupted.map {
      giveUp(
        $0, "its watcher ended while it ran, so it may not have finished", isFault: false, at: now)
    }
  }

  package mutating func takeOutcomes() -> [NoticeOutcome] {
    defer { outcomes = [] }
    return outcomes
  }

  /// What has no heir stays, to be given up at its next try.
  package mutating func follow(_ succession: Succession) {
    let before = pending
    pending = []
    for var delivery in before {
      let heirs = succession.heirs(of: delivery.notifier)
      delivery.notifier = heirs.first ?? delivery.notifier
      pending.append(delivery)
      for heir in heirs.dropFirst() {
        append(PendingDelivery(id: delivery.id, notifier: heir, notice: delivery.notice))
      }
    }
    // A notifier that was edited or removed has had its cure.
    for place in losses.indices
    where succession.heirs(of: losses[place].notifier) != [losses[place].notifier] {
      losses[place].isFault = false
    }
  }

  mutating func append(_ delivery: PendingDelivery) {
    serials += 1
    pending.append(delivery)
    pending[pending.count - 1].serial = serials
  }

  /// The first delivery in each lane, unless it or too many others are under way. Urgent ones have
  /// lanes and room of their own.
  private var ready: [Int] {
    let room = { (delivery: PendingDelivery) in
      delivery.isUrgent ? delivery.notifier + "\t!" : delivery.notifier
    }
    var busy: [String: Int] = [:]
    for delivery in pending where delivery.stage != .waiting {
      busy[room(delivery), default: 0] += 1
    }
    var lanes: Set<[String]> = []
    return pending.indices.filter { index in
      let (delivery, notice) = (pending[index], pending[index].notice)
      var taken = notice.names.count { !lanes.insert([delivery.notifier, $0]).inserted }
      if delivery.isUrgent {
        taken = notice.names.count {
          !lanes.insert([delivery.notifier, $0, notice.alert]).inserted
        }
      }
      return taken == 0 && delivery.stage == .waiting
        && busy[room(delivery), default: 0] < (delivery.isUrgent ? 32 : 4)
    }
  }

  /// What an urgent notice passes must not arrive after it as if it were newer.
  private mutating func overtake(by urgent: Notice, at notifier: String) {
    let names = Set(urgent.names)
    for index in pending.indices.reversed() {
      let (delivery, notice) = (pending[index], pending[index].notice)
      guard delivery.notifier == notifier, !delivery.isUrgent,
        notice.names.contains(where: names.contains)
      else { continue }
      let isStale =
        notice.kind == .change
        || (notice.alert, notice.condition) == (urgent.alert, urgent.condition)
      if !isStale || !notice.names.allSatisfy(names.contains) {
        let mark = " (from before the urgent notice)"
        if !notice.message.hasSuffix(mark) { pending[index].notice.message += mark }
      } else if delivery.stage == .waiting {
        note(.held, of: pending.remove(at: index), "an urgent notice took its place")
      } else {
        pending[index].stage = .overtaken
      }
    }
  }

  /// Puts one notice in the place of the most that wait for one recipient with one thread, or else
  /// one cause, or else one kind. Returns false if no two do.
  private mutating func sumUpLargestGroup() -> Bool {
    let waiting = pending.indices.filter { pending[$0].stage == .waiting }
    for level in 0..<3 {
      let groups = Dictionary(grouping: waiting) { index -> [String] in
        let notice = pending[index].notice
        return [pending[index].notifier]
          + (level == 0 ? notice.thread : Array(notice.cause.prefix(3 - level)))
      }
      let candidates = groups.values.filter { $0.count > 1 }.map { level == 0 ? $0 : movable($0) }
      guard let group = candidates.max(by: { ($0.count, $1[0]) < ($1.count, $0[0]) }),
        group.count > 1, let last = group.last
      else { continue }
      pending[last].notice = Notice(summing: group.map { pending[$0].notice })
      pending[last].failure = group.compactMap { pending[$0].failure }.last
      for index in group.dropLast().reversed() { pending.remove(at: index) }
      return true
    }
    return false
  }

  /// Those that can move to the place of the last without passing later news of their devices.
  private func movable(_ group: [Int]) -> [Int] {
    let (last, members) = (group[group.count - 1], Set(group))
    var (passed, kept) = (Set<String>(), [Int]())
    for index in (group[0]...last).reversed()
    where pending[index].notifier == pending[last].notifier {
      let names = pending[index].notice.names
      if members.contains(index), passed.isDisjoint(with: names) {
        kept.append(index)
      } else {
        passed.formUnion(names)
      }
    }
    return kept.reversed()
  }

  private mutating func giveUp(
    _ delivery: PendingDelivery, _ reason: String, isFault: Bool, at now: Instant
  ) -> String {
    let message = delivery.notice.message
    note(.lost, of: delivery, reason)
    losses = losses.suffix(Self.mostLosses - 1).filter { $0.time.age(at: now) < Self.longestWait }
    losses.append(
      Undelivered(
        notifier: delivery.notifier, message: message, reason: reason, time: now, isLost: true,
        isFault: isFault))
    return "gave up telling \(Recipient(id: delivery.notifier).label) \(message.quoted): \(reason)"
  }

  private mutating func note(
    _ kind: NoticeOutcome.Kind, of delivery: PendingDelivery, _ reason: String? = nil
  ) {
    let (notice, label) = (delivery.notice, Recipient(id: delivery.notifier).label)
    let text = "to \(label)\(reason.map { " (\($0))" } ?? ""): \(notice.message)"
    outcomes.append(
      NoticeOutcome(kind, names: notice.names, isRoutine: notice.kind == .change, text))
  }
}
