import GarageCore
import JSON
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

/// The notices that have yet to reach their notifiers. Those about one device reach one notifier
/// in order; nothing else waits for them.
package struct Outbox: Equatable {
  package struct PendingDelivery: Equatable {
    package let id: String
    package let notifier: String
    package let notice: Notice
    var failures = 0
    var due: Seconds = -.infinity
    var isUnderWay = false
  }

  package static let capacity: Int = 200
  package static let longestWait: Seconds = 24 * 3600
  static let mostAtOnce = 4
  static let longestPause: Seconds = 5 * 60

  package private(set) var pending: [PendingDelivery] = []

  package init() {}

  package var isBusy: Bool { pending.contains(where: \.isUnderWay) }

  /// The uptime at which `takeDue` has something to give.
  package var deadline: Seconds { ready.map { pending[$0].due }.min() ?? .infinity }

  /// `id` tells this notice from all others. To make room, waiting ones are summed up.
  package mutating func add(_ notice: Notice, id: String) {
    var plain = notice
    plain.notifiers = []
    for notifier in notice.notifiers {
      if notice.kind != .change {
        pending.removeAll {
          $0.notifier == notifier && $0.notice.alert == notice.alert && $0.notice.kind == .reminder
            && $0.notice.names == notice.names
            && !$0.isUnderWay
        }
      }
      pending.append(PendingDelivery(id: id, notifier: notifier, notice: plain))
    }
    while pending.count > Self.capacity, sumUpLargestGroup() {}
  }

  /// The deliveries to send now. Report on each with `finish`.
  package mutating func takeDue(at now: Instant) -> [PendingDelivery] {
    var taken: [PendingDelivery] = []
    while let index = ready.first(where: { pending[$0].due <= now.uptime }) {
      pending[index].isUnderWay = true
      taken.append(pending[index])
    }
    return taken
  }

  /// Returns a line for the log after a first failure, and when the delivery is given up.
  package mutating func finish(
    _ delivery: PendingDelivery, _ result: DeliveryResult, at now: Instant
  ) -> String? {
    guard
      let index = pending.firstIndex(where: {
        $0.id == delivery.id && $0.notifier == delivery.notifier
      }
      )
    else { return nil }
    switch result {
    case .delivered:
      pending.remove(at: index)
      return nil
    case .deferred(let reason) where delivery.notice.time.age(at: now) < Self.longestWait:
      let pause = min(Seconds(2 << min(delivery.failures, 10)), Self.longestPause)
      (pending[index].isUnderWay, pending[index].due) = (false, now.uptime + pause)
      pending[index].failures += 1
      return delivery.failures > 0
        ? nil : "notifier \(delivery.notifier) will be tried again: \(reason)"
    case .deferred(let reason), .rejected(let reason): return giveUp(index, reason)
    }
  }

  /// The first delivery for each notifier and device, unless it or too many others are under way.
  private var ready: [Int] {
    var busy: [String: Int] = [:]
    for delivery in pending where delivery.isUnderWay { busy[delivery.notifier, default: 0] += 1 }
    var lanes: Set<[String]> = []
    return pending.indices.filter { index in
      let delivery = pending[index]
      let taken = delivery.notice.names.count { !lanes.insert([delivery.notifier, $0]).inserted }
      return taken == 0
        && !delivery.isUnderWay
        && busy[delivery.notifier, default: 0] < Self.mostAtOnce
    }
  }

  /// Puts one notice in the place of the most that wait for one notifier with one cause, or else
  /// with one kind. Returns false if no two do.
  private mutating func sumUpLargestGroup() -> Bool {
    let waiting = pending.indices.filter { !pending[$0].isUnderWay }
    let groups = [2, 1].lazy.compactMap { [pending] depth in
      Dictionary(grouping: waiting) {
        [pending[$0].notifier] + pending[$0].notice.cause.prefix(depth)
      }
      .values.max { ($0.count, $1[0]) < ($1.count, $0[0]) }
    }
    guard let group = groups.first(where: { $0.count > 1 }), let last = group.last else {
      return false
    }
    let summary = Notice(summing: group.map { pending[$0].notice })
    pending[last] = PendingDelivery(
      id: pending[last].id, notifier: pending[last].notifier, notice: summary)
    for index in group.dropLast().reversed() { pending.remove(at: index) }
    return true
  }

  private mutating func giveUp(_ index: Int, _ reason: String) -> String {
    let delivery = pending.remove(at: index)
    return "gave up telling \(delivery.notifier) \(delivery.notice.message.quoted): \(reason)"
  }
}

extension Outbox {
  /// After a restart, all is due at once.
  package init(json: JSONValue?, coder: InstantCoder) {
    pending = (json?.array ?? []).compactMap { entry in
      guard let id = entry["id"]?.string, let notifier = entry["notifier"]?.string,
        let notice = entry["notice"].flatMap({ Notice(json: $0, coder: coder) })
      else { return nil }
      return PendingDelivery(id: id, notifier: notifier, notice: notice)
    }
  }

  /// Should we die, a delivery that is under way goes out again only if `mayRepeat` its notifier.
  package func json(coder: InstantCoder, mayRepeat: (String) -> Bool) -> JSONValue {
    .array(
      pending.filter { !$0.isUnderWay || mayRepeat($0.notifier) }.map {
        [
          "id": .string($0.id), "notifier": .string($0.notifier),
          "notice": $0.notice.json(coder: coder),
        ]
      })
  }
}
