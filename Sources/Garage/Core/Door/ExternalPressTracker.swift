import TextKit

/// Tells other people's presses from the echoes of ours, and sees presses settle that nobody waits
/// for. It belongs to a watcher, and never sends.
///
/// Each call must be made, and the ledger saved, under the door's lock.
package struct ExternalPressTracker: Sendable {
  /// The longest that a press in the ledger is taken to need to come back from the broker.
  private static let echoLimit: Seconds = 5
  /// Reports of a pulse that follow each other this closely are of one pulse.
  private static let pulseTime: Seconds = 2

  package let device: Device
  private let door: Door
  private let id: String
  private var count = 0
  private var observation = DoorObservation(.unknown)
  /// The uptime since which the door has shown no movement.
  private var heldSince: Seconds?
  private var listeningSince: Seconds?
  /// The echo of a press from before this uptime has come, or was dropped.
  private var echoesSince: Seconds = 0
  /// The last press in the ledger that we have seen on the command topic.
  private var echoedID: String?
  /// The last press that the controller has reported a pulse for, and when.
  private var reported: (id: String, time: Seconds)?
  /// The last press that we have seen the door leave for.
  private var followedID: String?

  /// `id` tells this tracker from all others.
  package init(_ device: Device, id: String) {
    self.device = device
    door = device.door ?? Door()
    self.id = id
  }

  private var state: DoorState { observation.state }

  /// The uptime from which a round trip on the link, and then `settle`, is worth making.
  package var settlesAt: Seconds? { heldSince.map { $0 + door.settleTime } }

  /// The link that carries the command topic has come up.
  package mutating func startListening(at now: Instant) { listeningSince = now.uptime }

  /// A round trip that began at this uptime has ended, so no older echo is still on its way to us.
  package mutating func caughtUp(to time: Seconds) { echoesSince = time - DoorMachine.freshness }

  /// The press was heard already, or never will be.
  package mutating func expectNoEcho(of press: Press) { echoedID = press.id }

  /// Somebody, perhaps garagectl, published to the command topic. Returns whether that is a press
  /// of which the ledger knew nothing. `isLate` says that the message may have waited to be read.
  @discardableResult
  package mutating func hear(
    _ message: Message, isLate: Bool = false, ledger: inout DoorLedger, at now: Instant
  ) -> Bool {
    let heard = Publication(String(decoding: message.payload, as: UTF8.self), to: message.topic)
    guard !message.isRetained, !device.echoesCommands, device.request != heard else { return false }
    switch door.actuator?.meaning(of: heard.payload.text, on: message.topic) {
    case .press: break
    case .pulseReport: return hearPulse(&ledger, at: now)
    case .harmless, nil: return false
    }
    let verbs = DoorVerb.allCases.filter { door.actuator?.commands[$0] == heard }
    let isPosition = message.topic == door.actuator?.positionTopic
    if let press = ledger.last, press.id != echoedID {
      // Under another name of the door, our own press may be spelled differently.
      let isIt = verbs.isEmpty || verbs.contains(press.verb) || press.author != .us
      // A watcher that was held up reads the echo of a press late, but it does read it.
      let isOwed =
        press.time.uptime >= max(listeningSince ?? .infinity, echoesSince)
        && press.failure != .ignored
      if isIt, isOwed {
        echoedID = press.id
        return false
      }
      // It is that press, or reached the broker before it, so that press stays in the ledger. If we
      // began to listen too late for its echo, it is a new one, and the door has longer to go.
      if awaitsEcho(of: press, at: now), press.holdsDoor(at: now) {
        if isIt { echoedID = press.id }
        if press.isOverdue(at: now) { ledger.restartTravel(of: door, at: now) }
        return false
      }
    }
    let movement = ledger.movement(at: now)
    if door.isDirectional {
      // It may be older than our own press, and then has not turned the door round.
      if isLate, movement?.author == .us {
        ledger.restartTravel(of: door, at: now)
        return false
      }
      if verbs == [.stop], movement == nil, state.isKnown,
        !state.isMoving || observation.marks.contains(.inferred)
      {
        ledger.belief.learn(.press(.halt), travelTime: door.travelTime, at: now)
        return false
      }
      if verbs == [movement?.verb] { return false }
    }
    let isMoving = ledger.movementEnd(at: now) != nil || state.isMoving
    echoedID = begin(isPosition ? .trigger : likelyVerb(among: verbs, isMoving), &ledger, at: now)
    return true
  }

  /// Whether a report says more than the last one did.
  package func isNews(_ next: DoorObservation) -> Bool {
    (next.state, next.marks, next.position) != (state, observation.marks, observation.position)
  }

  /// Whether a belief allows the last report. After a press in mid-travel, it allows more too.
  package func isCurrent(in belief: DoorBelief) -> Bool {
    !belief.poses.isDisjoint(
      with: (observation.settings.sensing ?? door.sensing).poses(reading: state))
  }

  /// Takes in a state. `previous` is what the door said until just now.
  package mutating func see(
    _ next: DoorObservation, after previous: DoorState?, ledger: inout DoorLedger, at now: Instant
  ) {
    // The door was where we last heard it until now, for all we know.
    if !next.state.isKnown { ledger.observe(observation, of: door, at: now) }
    if observation.update(to: next, at: now) {
      heldSince = state.isKnown && !state.isMoving ? now.uptime : nil
    }
    // What comes before a press's echo may be older than the press.
    let press = ledger.movement(at: now)
    if let press, awaitsEcho(of: press, at: now), !press.isOverdue(at: now) { return }
    ledger.observe(observation, after: previous, of: door, at: now)
    guard let press, !awaitsEcho(of: press, at: now) else { return }
    if PressReading(press, observation, of: door, in: ledger, at: now).hasLeft {
      followedID = press.id
    }
  }

  /// Call after a round trip that began at the uptime `asked`.
  package mutating func settle(
    roundTripFrom asked: Seconds, ledger: inout DoorLedger, at now: Instant
  ) {
    observation.asOf = asked
    ledger.observe(observation, of: door, at: now)
    guard let heldSince, asked >= heldSince + door.settleTime else { return }
    self.heldSince = nil
    guard var press = ledger.movement(at: now), press.id == followedID,
      heldSince >= press.time.uptime
    else { return }
    if press.progress == .sent { press.progress = .left }
    let reading = PressReading(press, observation, of: door, in: ledger, at: now)
    if reading.mayRest, !reading.mayBeOlder { ledger.settle(reading, at: now) }
  }

  /// The first report after a press is that press. Any other is one that we did not hear.
  private mutating func hearPulse(_ ledger: inout DoorLedger, at now: Instant) -> Bool {
    // However slow the controller was, and whoever pressed, the door may set off only now.
    if ledger.last?.isOverdue(at: now) == true { ledger.restartTravel(of: door, at: now) }
    let press = ledger.movement(at: now)
    if let reported, now.uptime - reported.time < Self.pulseTime, press != nil { return false }
    guard let press, press.id != reported?.id else {
      let id = begin(.trigger, &ledger, at: now)
      (echoedID, reported) = (id, (id, now.uptime))
      return true
    }
    reported = (press.id, now.uptime)
    return false
  }

  private func awaitsEcho(of press: Press, at now: Instant) -> Bool {
    press.id != echoedID && press.time.age(at: now) < Self.echoLimit
      && device.commandTopic?.link.has(.brokered) == true
  }

  /// A push button does what its word says only from the other end, and at rest.
  private func likelyVerb(among verbs: [DoorVerb], _ isMoving: Bool) -> DoorVerb {
    if verbs.count == 1, door.isDirectional || (verbs == [.stop] && isMoving) { return verbs[0] }
    return verbs.first { !isMoving && $0.opposite?.target == state } ?? .trigger
  }

  /// Returns the press's id.
  private mutating func begin(_ verb: DoorVerb, _ ledger: inout DoorLedger, at now: Instant)
    -> String
  {
    count += 1
    let press = Press(
      id: "\(id)-\(count)", by: .stranger, verb: verb, time: now, travelTime: door.travelTime,
      from: observation)
    ledger.begin(press, door.order(for: verb))
    return press.id
  }
}
