import JSON
import TextKit

/// What keeps rules off a door. People's commands ignore it.
package struct Hold: Equatable, Sendable {
  package enum Cause: String, Sendable {
    /// Somebody asked for it, and no rule may touch the door.
    case asked
    /// A rule's close has gone out, or was called off, so no rule may close the door.
    case unconfirmed, calledOff
  }

  /// It only moves forward, so machines agree in whatever order they hear of it.
  package enum Stage: Equatable, Sendable {
    case placed
    /// The door has been seen away from closed, so its next closing counts.
    case opened(Instant)
    case lifted

    package var rank: Int { self == .placed ? 0 : self == .lifted ? 2 : 1 }
  }

  package let id: String
  package let cause: Cause
  package let start: Instant
  /// Nil until the door has next been closed.
  package let length: Seconds?
  package var stage: Stage
  /// Whether this machine has told the user of it.
  package var isTold: Bool = false

  package init(id: String, _ cause: Cause, from start: Instant, for length: Seconds? = nil) {
    self.id = id
    self.cause = cause
    self.start = start
    self.length = length
    stage = cause == .asked ? .placed : .opened(start)
  }

  package var end: Instant? { length.map { start + $0 } }

  package func stands(at now: Instant) -> Bool {
    stage != .lifted && start.age(at: now) < length ?? .infinity
  }

  /// How long it lasts, in words that follow "held".
  package func term(at now: Instant) -> String {
    end.map { "for \(($0.uptime - now.uptime).rounded().durationText)" }
      ?? "until it has next been closed"
  }
}

/// What somebody asks of a door's hold.
package enum HoldTerm: Equatable, Sendable {
  case untilClosed, off
  case lasting(Seconds)
}

/// A door's holds, and the last that have ended, since other machines may still have those.
package struct Holds: Equatable, Sendable {
  package static let mostEnded: Int = 8
  private static let capacity = 64

  package private(set) var all: [Hold] = []

  package init() {}

  /// The longest that somebody has asked for.
  package func asked(at now: Instant) -> Hold? {
    all.filter { $0.cause == .asked && $0.stands(at: now) }
      .max { $0.end?.uptime ?? .infinity < $1.end?.uptime ?? .infinity }
  }

  /// The latest that forbids only closing.
  package func bar(at now: Instant) -> Hold? {
    all.last { $0.cause != .asked && $0.stands(at: now) }
  }

  /// Adds a hold, or takes what has become of one that it has.
  package mutating func merge(_ hold: Hold, at now: Instant) {
    if let index = all.firstIndex(where: { $0.id == hold.id }) {
      if hold.stage.rank > all[index].stage.rank { all[index].stage = hold.stage }
    } else if hold.stands(at: now), all.count < Self.capacity {
      let forgotten = all.filter { !$0.stands(at: now) }.dropLast(Self.mostEnded)
      all = all.filter { !forgotten.contains($0) } + [hold]
    }
  }

  /// Takes the place of all that was asked for before. It may be repeated with the same `id`.
  package mutating func ask(_ term: HoldTerm, id: String, at now: Instant) {
    lift { $0.cause == .asked && $0.id != id }
    if term == .untilClosed { merge(Hold(id: id, .asked, from: now), at: now) }
    if case .lasting(let time) = term { merge(Hold(id: id, .asked, from: now, for: time), at: now) }
  }

  /// Marks those that have had their time, so that no wrong clock can bring one back.
  package mutating func expire(at now: Instant) { lift { !$0.stands(at: now) } }

  package mutating func markTold() {
    for index in all.indices where all[index].cause != .asked { all[index].isTold = true }
  }

  mutating func lift(where isChosen: (Hold) -> Bool) {
    for index in all.indices where isChosen(all[index]) { all[index].stage = .lifted }
  }

  mutating func noteOpen(at now: Instant) {
    for index in all.indices where all[index].stage == .placed && all[index].length == nil {
      all[index].stage = .opened(now)
    }
  }

  /// A contact may bounce back just after the door has left it, for less than `bounceTime`.
  mutating func noteClosed(bounceTime: Seconds, at now: Instant) {
    lift { if case .opened(let time) = $0.stage { time.age(at: now) >= bounceTime } else { false } }
  }
}

extension Holds {
  package init(json: JSONValue?, coder: InstantCoder) {
    all = (json?.array ?? []).compactMap { entry in
      guard let id = entry["id"]?.string, let start = coder.decode(entry["from"]),
        let cause = entry["cause"]?.string.flatMap(Hold.Cause.init)
      else { return nil }
      var hold = Hold(id: id, cause, from: start, for: entry["for"]?.double)
      let opened = coder.decode(entry["opened"]).map(Hold.Stage.opened)
      hold.stage = entry["lifted"] == true ? .lifted : opened ?? .placed
      hold.isTold = entry["told"] == true
      return hold
    }
  }

  package func json(coder: InstantCoder) -> JSONValue {
    .array(
      all.map { hold in
        let opened: Instant? = if case .opened(let time) = hold.stage { time } else { nil }
        return [
          "id": .string(hold.id), "cause": .string(hold.cause.rawValue),
          "from": coder.encode(hold.start), "for": JSONValue(hold.length),
          "opened": coder.encode(opened), "lifted": .bool(hold.stage == .lifted),
          "told": .bool(hold.isTold),
        ]
      })
  }
}

extension DoorLedger {
  /// Ends the holds that wait for the door to be closed. `previous` is what it said until just now.
  package mutating func updateHolds(
    for seen: DoorObservation, after previous: DoorState? = nil, of door: Door, at now: Instant
  ) {
    let agrees = seen.state == .closed && belief.poses == [.closed]
    guard seen.state.isKnown, agrees || !isNewer(than: seen) else { return }
    if seen.state != .closed || (previous ?? .closed) != .closed { holds.noteOpen(at: now) }
    guard seen.state == .closed, movement(at: now) == nil,
      seen.isSurelyClosed || (door.assumesClosed && !belief.mayMove(at: now))
    else { return }
    holds.noteClosed(bounceTime: door.settleTime, at: now)
  }
}
