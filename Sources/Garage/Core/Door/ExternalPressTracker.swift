import TextKit

/// Keeps a door's note true between commands, from what a watcher sees: somebody else's press, a
/// door with one reed switch leaving the bottom, and a door coming to rest. It never sends.
///
/// Each call must be made, and the note saved, under the door's lock.
package struct ExternalPressTracker: Sendable {
  /// The longest that a press in the note is taken to need to come back from the broker.
  private static let echoLimit: Seconds = 5
  /// Starts the id of somebody else's press.
  private static let foreign = "seen-"
  /// Starts the id of a movement that no command began.
  private static let unpressed = "moved-"

  package let device: Device
  private let door: Door
  private let id: String
  private var count = 0
  private var state: DoorState = .unknown
  private var heldSince: Seconds = .infinity
  private var listeningSince: Seconds = .infinity
  /// The last press in the note that we have seen on the command topic.
  private var echoedID: String?
  /// Our copy of the note's press, with what the door has shown since.
  private var followed: Press?

  /// `id` tells this tracker from all others. Nil for a device that no command can move.
  package init?(_ device: Device, id: String) {
    guard let door = device.door, let actuator = door.actuator,
      !device.sources.contains(where: { $0.topic == actuator.topic })
    else { return nil }
    self.device = device
    self.door = door
    self.id = id
  }

  /// The uptime from which a round trip on the link, and then `settle`, is worth making.
  package var settlesAt: Seconds { heldSince + door.settleTime }

  /// The link that carries the command topic has come up.
  package mutating func startListening(at now: Instant) { listeningSince = now.uptime }

  /// Somebody, perhaps garagectl, published to the command topic. Returns whether that is a press
  /// of which the note knew nothing.
  @discardableResult
  package mutating func hear(_ message: Message, note: inout DoorNote, at now: Instant) -> Bool {
    let payload = String(decoding: message.payload, as: UTF8.self)
    guard !message.isRetained, device.request != Publication(payload, to: message.topic)
    else { return false }
    let verbs = DoorVerb.allCases.filter { door.actuator?.payloads[$0] == .text(payload) }
    if let press = note.last, lacksEcho(press) {
      let isIt = verbs.contains(press.verb) || press.id.hasPrefix(Self.foreign)
      // A watcher that was held up reads the echo of a press late, but it does read it.
      let isOwed = press.time.uptime >= listeningSince && press.failure != .ignored
      if isIt, isOwed || awaitsEcho(of: press, at: now) {
        echoedID = press.id
        return false
      }
      // Anything else reached the broker before that press, so that press stays in the note.
      if awaitsEcho(of: press, at: now) { return false }
    }
    let movement = note.movement(at: now)
    if door.isDirectional {
      let isIdleStop = verbs == [.stop] && movement == nil && state.isKnown && !state.isMoving
      if isIdleStop || verbs == [movement?.verb] { return false }
    }
    let verb = likelyVerb(among: verbs, isMoving: movement != nil || state.isMoving)
    echoedID = begin(verb, from: state, prefix: Self.foreign, note: &note, at: now).id
    return true
  }

  package mutating func see(_ report: Report, note: inout DoorNote, at now: Instant) {
    let next = report.status.doorState
    guard next != state else { return }
    let wasClosed = state == .closed || (!state.isKnown && report.previousValue == "closed")
    state = next
    heldSince = next.isKnown && !next.isMoving ? now.uptime : .infinity
    if wasClosed, next == .open, report.isLive {
      leaveBottom(note: &note, at: now)
    }
    // What comes before a press's echo is older than the press.
    guard let press = note.movement(at: now), !awaitsEcho(of: press, at: now) else { return }
    if followed?.id != press.id { followed = press }
    followed?.witness(next)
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
      if press.mayRest(in: state) {
        press.isAtRest = true
        press.isConfirmed = press.failure == nil && press.isFulfilled(by: state, at: now)
        note.record(press, at: now)
      }
    }
    if state == .closed { note.foundClosed(at: now) }
    heldSince = .infinity
  }

  private func lacksEcho(_ press: Press) -> Bool {
    press.id != echoedID && !press.id.hasPrefix(Self.unpressed)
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
    guard var press = note.movement(at: now) else {
      begin(.open, from: .closed, prefix: Self.unpressed, note: &note, at: now)
      return
    }
    let hadLeft = followed?.id == press.id && followed?.hasLeft == true
    guard press.origin != .closed || hadLeft, !awaitsEcho(of: press, at: now) else { return }
    // It is on its way up anew. Whoever waits for that press still hears how it ended.
    press.travelTime = press.time.age(at: now) + door.travelTime
    note.record(press, at: now)
  }

  @discardableResult
  private mutating func begin(
    _ verb: DoorVerb, from origin: DoorState, prefix: String, note: inout DoorNote, at now: Instant
  ) -> Press {
    count += 1
    var press = Press(
      id: "\(prefix)\(id)-\(count)", verb: verb, time: now, travelTime: door.travelTime,
      origin: origin)
    press.witness(state)
    note.record(press, at: now)
    return press
  }
}
