import GarageCore
import TextKit

/// The door rules once more, as checks on a record of what really happened.
struct Referee {
  /// What one process was asked, and what it had been told.
  struct Sender {
    let order: DoorCommand
    let start: Seconds
    var state = DoorState.unknown
    var isObstructed = false
    var lastWord = -Seconds.infinity
    var hasLostLink = false
    var sentAt: Seconds?
  }

  let isDirectional: Bool
  let travelTime: Seconds
  let settleTime: Seconds
  private(set) var fouls: [String] = []
  private(set) var sends: [(verb: DoorVerb, time: Seconds)] = []
  /// The last send that may have set the door moving, or changed how it moves.
  private var lastStart: (verb: DoorVerb, time: Seconds, from: DoorState)?
  private var reports: [(state: DoorState, time: Seconds)] = []
  private var failedCloses: [Seconds] = []

  init(isDirectional: Bool, travelTime: Seconds, settleTime: Seconds) {
    self.isDirectional = isDirectional
    self.travelTime = travelTime
    self.settleTime = settleTime
  }

  mutating func hear(_ state: DoorState, at time: Seconds) {
    if state != reports.last?.state { reports.append((state, time)) }
  }

  mutating func judgeSend(by sender: inout Sender, at now: Seconds) {
    let (order, verb, state) = (sender.order, sender.order.verb, sender.state)
    var broken: [String] = []
    func require(_ holds: Bool, _ rule: String) { if !holds { broken.append(rule) } }
    require(sender.sentAt == nil && !order.isDryRun, "once")
    require(!sender.hasLostLink && now - sender.lastWord <= 1, "on a proved link")
    require(now <= sender.start + 5 + settleTime + 2, "in time")

    let movement = lastStart.flatMap {
      now < $0.time + travelTime && !hasRested(after: $0, at: now) ? $0 : nil
    }
    switch verb {
    case .open, .close:
      let (target, otherEnd): (DoorState, DoorState) =
        verb == .open ? (.open, .closed) : (.closed, .open)
      let takesOver = isDirectional && movement?.verb == (verb == .open ? .close : .open)
      require(movement == nil || takesOver, "one at a time")
      require(isDirectional || state != target, "already there")
      guard !order.isForced else { break }
      require(state.isKnown, "know first")
      require(verb == .open || !sender.isObstructed, "obstructed")
      require(verb == .open || !isHammering(at: now), "do not hammer")
      require(isDirectional || state == otherEnd, "push button")
    case .stop:
      guard !isDirectional else { break }
      require(state.isMoving, "stop only a moving door")
      if let movement, movement.verb == .stop {
        require(
          reports.contains { $0.time > movement.time && $0.state.isMoving },
          "one stop a movement")
      }
    case .trigger:
      require(state != .offline && (state == .closed || !sender.isObstructed), "trigger")
      require(order.pressesAgain || (movement == nil && !state.isMoving), "trigger a moving door")
      require(!order.pressesAgain || now - (sends.last?.time ?? -2) >= 2, "press gap")
    }
    fouls += broken.map { "\(verb) at \(now): \($0), after \(sends.suffix(2)) and \(history)" }
    sender.sentAt = now
    sends.append((verb, now))
    // A real stop, sent in case one reed switch or no state hides a movement, starts none.
    let isPrecaution = verb == .stop && isDirectional && (state == .open || !state.isKnown)
    lastStart = isPrecaution ? nil : (verb, now, state)
  }

  mutating func judge(_ outcome: DoorOutcome, of sender: Sender, at now: Seconds) {
    let verb = sender.order.verb
    if sender.sentAt != nil, ![.done, .unconfirmed].contains(outcome.code) {
      fouls.append("\(verb) at \(now): sent, yet said \(outcome)")
    }
    // A close counts from when it was sent, however late its sender learns how it ended. One that
    // does not wait exits 6 only over its link, and has not seen the door fail.
    if outcome.code == .unconfirmed, verb == .close, sender.order.waits, let sentAt = sender.sentAt
    {
      failedCloses = (failedCloses + [sentAt]).sorted()
    }
    guard case .confirmed = outcome, let target = verb.target else { return }
    let since = sender.sentAt ?? sender.start - travelTime
    if !settledStates(after: since, at: now).contains(where: { $0.state == target }) {
      fouls.append("\(verb) at \(now): confirmed, but the door never settled there")
    }
  }

  private var history: String {
    reports.suffix(8).map { "\($0.state) \($0.time)" }.joined(separator: ", ")
  }

  /// The states that were held for the settle time after `start`, with when each began.
  private func settledStates(after start: Seconds, at now: Seconds) -> [(
    state: DoorState, time: Seconds
  )] {
    zip(reports, reports.dropFirst().map(\.time) + [now])
      .filter { $1 - max($0.time, start) >= settleTime - 1e-6 }.map(\.0)
  }

  private func hasRested(
    after send: (verb: DoorVerb, time: Seconds, from: DoorState), at now: Seconds
  ) -> Bool {
    settledStates(after: send.time, at: now).contains { settled in
      if send.verb == .stop { return settled.state.isKnown && !settled.state.isMoving }
      // `closed` is always the bottom, and `open` is the top for a door that says `opening`.
      let isNew = send.verb == .close || settled.state != send.from || settled.time > send.time
      if isNew, settled.state == .closed { return true }
      if isNew, settled.state == .open, reports.contains(where: { $0.state == .opening }) {
        return true
      }
      let moved = zip(reports, reports.dropFirst()).contains {
        $0.state.isMoving && $1.time > send.time && $1.time <= settled.time
      }
      return moved && settled.state.isAtAnEnd
    }
  }

  private func isHammering(at now: Seconds) -> Bool {
    guard failedCloses.count >= 2 else { return false }
    let first = failedCloses[failedCloses.count - 2]
    return !zip(reports, reports.dropFirst().map(\.time) + [now]).contains {
      $0.state == .closed && $1 > first
    }
  }
}
