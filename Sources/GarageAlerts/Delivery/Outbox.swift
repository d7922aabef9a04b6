import GarageCore
import JSON
import TextKit

/// What came of one try to deliver a notice. A reason never holds a secret.
package enum Receipt: Equatable, Sendable {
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
  package struct Parcel: Equatable {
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

  package private(set) var parcels: [Parcel] = []

  package init() {}

  package var isBusy: Bool { parcels.contains(where: \.isUnderWay) }

  /// The uptime at which `takeDue` has something to give.
  package var deadline: Seconds { ready.map { parcels[$0].due }.min() ?? .infinity }

  /// `id` tells this notice from all others. Returns a line for each one given up to make room.
  package mutating func add(_ notice: Notice, id: String) -> [String] {
    var plain = notice
    plain.notifiers = []
    for notifier in notice.notifiers {
      if notice.kind != .change {
        parcels.removeAll {
          $0.notifier == notifier && $0.notice.alert == notice.alert && $0.notice.kind == .reminder
            && !$0.isUnderWay
        }
      }
      parcels.append(Parcel(id: id, notifier: notifier, notice: plain))
    }
    var complaints: [String] = []
    while parcels.count > Self.capacity, let index = leastMissed {
      complaints.append(giveUp(index, "\(Self.capacity) notices are waiting"))
    }
    return complaints
  }

  /// The parcels to send now. Report on each with `finish`.
  package mutating func takeDue(at now: Moment) -> [Parcel] {
    var taken: [Parcel] = []
    while let index = ready.first(where: { parcels[$0].due <= now.uptime }) {
      parcels[index].isUnderWay = true
      taken.append(parcels[index])
    }
    return taken
  }

  /// Returns a line for the log after a first failure, and when the parcel is given up.
  package mutating func finish(_ parcel: Parcel, _ receipt: Receipt, at now: Moment) -> String? {
    guard
      let index = parcels.firstIndex(where: { $0.id == parcel.id && $0.notifier == parcel.notifier }
      )
    else { return nil }
    switch receipt {
    case .delivered:
      parcels.remove(at: index)
      return nil
    case .deferred(let reason) where parcel.notice.time.age(at: now) < Self.longestWait:
      let pause = min(Seconds(2 << min(parcel.failures, 10)), Self.longestPause)
      (parcels[index].isUnderWay, parcels[index].due) = (false, now.uptime + pause)
      parcels[index].failures += 1
      return parcel.failures > 0
        ? nil : "notifier \(parcel.notifier) will be tried again: \(reason)"
    case .deferred(let reason), .rejected(let reason): return giveUp(index, reason)
    }
  }

  /// The first parcel for each notifier and device, unless it or too many others are under way.
  private var ready: [Int] {
    var busy: [String: Int] = [:]
    for parcel in parcels where parcel.isUnderWay { busy[parcel.notifier, default: 0] += 1 }
    var lanes: Set<[String]> = []
    return parcels.indices.filter { index in
      let parcel = parcels[index]
      return lanes.insert([parcel.notifier, parcel.notice.name]).inserted && !parcel.isUnderWay
        && busy[parcel.notifier, default: 0] < Self.mostAtOnce
    }
  }

  /// The oldest of the notifier that is furthest behind; a change goes before an alert.
  private var leastMissed: Int? {
    let waiting = parcels.indices.filter { !parcels[$0].isUnderWay }
    let longest = Dictionary(grouping: waiting) { parcels[$0].notifier }
      .max { ($0.value.count, $0.key) < ($1.value.count, $1.key) }?.value
    return longest?.first { parcels[$0].notice.kind == .change } ?? longest?.first
  }

  private mutating func giveUp(_ index: Int, _ reason: String) -> String {
    let parcel = parcels.remove(at: index)
    return "gave up telling \(parcel.notifier) \(parcel.notice.message.quoted): \(reason)"
  }
}

extension Outbox {
  /// After a restart, all is due at once.
  package init(json: JSONValue?, coder: MomentCoder) {
    parcels = (json?.array ?? []).suffix(Self.capacity).compactMap { entry in
      guard let id = entry["id"]?.string, let notifier = entry["notifier"]?.string,
        let notice = entry["notice"].flatMap({ Notice(json: $0, coder: coder) })
      else { return nil }
      return Parcel(id: id, notifier: notifier, notice: notice)
    }
  }

  /// Should we die, a parcel that is under way goes out again only if `mayRepeat` its notifier.
  package func json(coder: MomentCoder, mayRepeat: (String) -> Bool) -> JSONValue {
    .array(
      parcels.filter { !$0.isUnderWay || mayRepeat($0.notifier) }.map {
        [
          "id": .string($0.id), "notifier": .string($0.notifier),
          "notice": $0.notice.json(coder: coder),
        ]
      })
  }
}
