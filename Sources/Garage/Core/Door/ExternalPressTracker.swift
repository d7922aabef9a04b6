import TextKit

/// Keeps a door's note true between commands, from what a watcher sees: somebody else's press, a
/// door with one reed switch leaving the bottom, and a door coming to rest. It never sends.
///
/// Each call must be made, and the note saved, under the door's lock.
package struct ExternalPressTracker: Sendable {
  /// The longest that a press in the note is taken to need to come back from the broker.
  private static let echoLimit: Seconds = 5
  /// Reports of a pulse that follow each other this closely are of one pulse.
  private static let pulseTime: Seconds = 2

  package let device: Device
  private let door: Door
  private let id: String
  private var count = 0
  private var sight = DoorSight(.unknown)
  private var heldSince: Seconds = .infinity
  private var listeningSince: Seconds = .infinity
  /// The echo of a press from before this uptime has come, or was dropped.
  private var echoesSince: Seconds = -.infinity
  /// The last press in the note that we have seen on the command topic.
  private var echoedID: String?
  /// The last press that the controller has reported a pulse for, and when.
  private var reported: (id: String, time: Seconds)?
  /// Our copy of the note's press, with what the door has shown since.
  private var followed: Press?

  /// `id` tells this tracker from all others. Nil for a device that no command can move.
  package init?(_ device: Device, id: String) {
    guard let door = device.door, door.actuator != nil, !device.echoesCommands else { return nil }
    self.device = device
    self.door = door
    self.id = id
  }

  private var state: DoorState { sight.state }

  /// The uptime from which a round trip on the link, and then `settle`, is worth making.
  package var settlesAt: Seconds { heldSince + door.settleTime }

  /// The link that carries the command topic has come up.
  package mutating func startListening(at now: Instant) { listeningSince = now.uptime }

  /// A round trip that began at this uptime has ended, so no older echo is still on its way to us.
  package mutating func caughtUp(to time: Seconds) {
    echoesSince = time - DoorMachine.freshness
  }

  /// The press was heard already, or never will be.
  package mutating func expectNoEcho(of press: Press) { echoedID = press.id }

  /// Somebody, perhaps garagectl, published to the command topic. Returns whether that is a press
  /// of which the note knew nothing. `isLate` says that the message may have waited to be read.
  @discardableResult
  package mutating func hear(
    _ message: Message, isLate: Bool = false, note: inout DoorNote, at now: Instant
  ) -> Bool {
    let payload = String(decoding: message.payload, as: UTF8.self)
    guard !message.isRetained, device.request != Publication(payload, to: message.topic)
    else { return false }
    switch door.actuator?.meaning(of: payload, on: message.topic) {
    case .press: break
    case .pulseReport: return hearPulse(note: &note, at: now)
    case .harmless, nil: return false
    }
    let heard = Publication(payload, to: message.topic)
    let verbs = DoorVerb.allCases.filter { door.actuator?.commands[$0] == heard }
    let isPosition = message.topic == door.actuator?.positionTopic
    if let press = note.last, lacksEcho(press) {
      let isIt =
        verbs.contains(press.verb) || (isPosition && press.verb.target != nil)
        || press.id.hasPrefix(Press.foreign)
      // A watcher that was held up reads the echo of a press late, but it does read it.
      let isOwed =
        press.time.uptime >= max(listeningSince, echoesSince) && press.failure != .ignored
      if isIt, isOwed {
        echoedID = press.id
        return false
      }
      // It is that press, or reached the broker before it, so that press stays in the note. If we
      // began to listen too late for its echo, it is a new one, and the door has longer to go.
      if awaitsEcho(of: press, at: now), press.countsAsMoving(at: now) {
        if isIt { echoedID = press.id }
        if press.isOverdue(at: now) { note.restartTravel(of: door, at: now) }
        return false
      }
    }
    let movement = note.movement(at: now)
    if door.isDirectional {
      // It may be older than our own press, and then has not turned the door round.
      if isLate, movement?.isOurs == true {
        note.restartTravel(of: door, at: now)
        return false
      }
      let isIdleStop =
        verbs == [.stop] && movement == nil && state.isKnown
        && (!state.isMoving || sight.marks.contains(.inferred))
      if isIdleStop || verbs == [movement?.verb] { return false }
    }
    let verb = likelyVerb(among: verbs, isMoving: movement != nil || state.isMoving)
    echoedID = begin(verb, note: &note, at: now).id
    return true
  }

  package mutating func see(_ report: Report, note: inout DoorNote, at now: Instant) {
    guard sight.update(to: report.status.sight, at: now) else { return }
    heldSince = state.isKnown && !state.isMoving ? now.uptime : .infinity
    if report.hasLeftBottom { leaveBottom(note: &note, at: now) }
    // What comes before a press's echo is older than the press.
    guard let press = note.movement(at: now), !awaitsEcho(of: press, at: now) else { return }
    if followed?.id != press.id { followed = press }
    followed?.witness(sight)
  }

  /// Call after a round trip that began at the uptime `asked`.
  package mutating func settle(roundTripFrom asked: Seconds, note: inout DoorNote, at now: Instant)
  {
    guard asked >= settlesAt else { return }
    if var press = note.movement(at: now), let followed, followed.id == press.id,
      heldSince >= press.time.uptime
    {
      press.hasLeft = press.hasLeft || followed.hasLeft
      press.wasMoving = press.wasMoving || followed.wasMoving
      if press.mayRest(in: press.trusting(sight)), !press.mayPredate(sight) {
        press.isAtRest = true
        press.isConfirmed = press.failure == nil && press.isFulfilled(by: sight, at: now)
        note.record(press, at: now)
      }
    }
    if sight.isSurelyClosed { note.foundClosed(at: now) }
    heldSince = .infinity
  }

  /// The uptime at which a close of this or another machine should have arrived, if it is still under way.
  package func closeDeadline(in note: DoorNote, at now: Instant) -> Seconds? {
    guard let press = note.movement(at: now), press.verb == .close else { return nil }
    return press.isOurs || press.sender != nil ? press.end : nil
  }

  /// Counts a close that has run out of time, which its sender may not have stayed to see. Call
  /// after a round trip.
  package func judgeClose(note: inout DoorNote, at now: Instant) {
    guard var press = note.last, !press.isAtRest, state.isKnown,
      !press.isFulfilled(by: sight, at: now),
      listeningSince <= press.time.uptime, (0..<Self.echoLimit).contains(now.uptime - press.end)
    else { return }
    press.hasLeft = press.hasLeft || (followed?.id == press.id && followed?.hasLeft == true)
    note.countFailure(of: press, at: now)
  }

  /// The first report after a press is that press. Any other is one that we did not hear.
  private mutating func hearPulse(note: inout DoorNote, at now: Instant) -> Bool {
    // However slow the controller was, and whoever pressed, the door may set off only now.
    if note.last?.isOverdue(at: now) == true { note.restartTravel(of: door, at: now) }
    if let reported, now.uptime - reported.time < Self.pulseTime, note.movement(at: now) != nil {
      return false
    }
    guard let press = note.movement(at: now), press.id != reported?.id else {
      let press = begin(.trigger, note: &note, at: now)
      (echoedID, reported) = (press.id, (press.id, now.uptime))
      return true
    }
    reported = (press.id, now.uptime)
    return false
  }

  private func lacksEcho(_ press: Press) -> Bool {
    press.id != echoedID && !press.id.hasPrefix(Press.unpressed)
  }

  private func awaitsEcho(of press: Press, at now: Instant) -> Bool {
    lacksEcho(press) && press.time.age(at: now) < Self.echoLimit
  }

  /// A push button does what its word says only from the other end, and at rest.
  private func likelyVerb(among verbs: [DoorVerb], isMoving: Bool) -> DoorVerb {
    if verbs.count == 1, door.isDirectional || (verbs == [.stop] && isMoving) { return verbs[0] }
    return verbs.first { !isMoving && $0.opposite?.target == state } ?? .trigger
  }

  private mutating func leaveBottom(note: inout DoorNote, at now: Instant) {
    let press = note.movement(at: now)
    if let press, awaitsEcho(of: press, at: now), !press.isOverdue(at: now) { return }
    let hadLeft = followed?.id == press?.id && followed?.hasLeft == true
    note.leftBottom(of: door, id: nextID(), isAnew: hadLeft, at: now)
  }

  private mutating func begin(_ verb: DoorVerb, note: inout DoorNote, at now: Instant) -> Press {
    var press = Press(
      id: Press.foreign + nextID(), verb: verb, time: now, travelTime: door.travelTime,
      origin: state)
    press.originAge = sight.heard.map { now.uptime - $0 }
    note.record(press, at: now)
    return press
  }

  private mutating func nextID() -> String {
    count += 1
    return "\(id)-\(count)"
  }
}
