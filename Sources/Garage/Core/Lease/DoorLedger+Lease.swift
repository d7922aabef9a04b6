import TextKit

/// How other machines' presses get into the ledger, and out of it again.
extension DoorLedger {
  /// Enters the press that a sent record tells of. Returns whether that is news to this machine.
  package mutating func adopt(_ told: Press, of door: Door, at now: Instant) -> Bool {
    guard let topic = told.sender?.topic, let sighting = sightings[topic],
      [.seen, .missing].contains(sighting.status)
    else { return false }
    sightings.set(topic, to: .noted)
    guard last?.commandID != topic.commandID else { return false }
    var (press, earlier) = (told, movement(at: now))
    press.travelTime = max(press.end, earlier?.end ?? 0) - now.uptime
    // A watcher may hear the press itself before it hears the record.
    guard let heard = earlier, heard.author == .stranger,
      heard.time.uptime >= sighting.firstSeen.uptime - DoorMachine.roundTripLimit
    else {
      // What we have seen of the door may be later than the press, so the belief starts over.
      if press.origin.state.isKnown, press.verb != .stop, earlier == nil {
        let origin = (learnedSensing ?? door.sensing).poses(reading: press.origin.state)
        belief = DoorBelief()
        belief.learn(.report(origin), travelTime: door.travelTime, at: now)
      }
      begin(press, door.order(for: press.verb, toPosition: press.position != nil))
      return sighting.status == .seen
    }
    earlier?.author = press.author
    earlier?.verb = press.verb
    earlier?.position = press.position
    earlier?.travelTime = press.end - heard.time.uptime
    record(earlier ?? press, at: now)
    return false
  }

  /// Whoever takes a door over claims it first, so a mark without a claim is older than the press
  /// that is under way, and does not replace it. In case the claim was lost, it holds the door too.
  package mutating func noteLateMark(
    _ topic: LeaseTopic, until end: Seconds, of door: Door, at now: Instant
  ) {
    // Its command may still be watching the door settle.
    guard var press = movement(at: now + -(door.settleTime + DoorMachine.freshness)),
      press.author != .stranger, [.seen, .missing].contains(sightings[topic]?.status)
    else { return }
    sightings.set(topic, to: .noted)
    press.travelTime = max(press.travelTime, end - press.time.uptime)
    record(press, at: now)
  }

  /// A record is gone, so its press no longer holds the door. The belief may still say that it moves.
  package mutating func release(_ topic: LeaseTopic, as status: Sightings.Status, at now: Instant) {
    guard sightings[topic]?.status != .done else { return }
    sightings.set(topic, to: status)
    guard var press = movement(at: now), press.sender?.topic == topic, status == .done else {
      return
    }
    press.travelTime = press.time.age(at: now)
    record(press, at: now)
  }
}
