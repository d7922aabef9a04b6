import TextKit

/// How other machines' presses get into the ledger, and out of it again.
extension DoorLedger {
  /// Enters the press that a sent record tells of. Returns whether that is news to this machine.
  mutating func adopt(
    _ record: LeaseRecord, from topic: LeaseTopic, of door: Door, until end: Seconds,
    at now: Instant
  ) -> Bool {
    guard let sighting = sightings[topic], [.seen, .missing].contains(sighting.status) else {
      return false
    }
    sightings.set(topic, to: .noted)
    guard last?.commandID != topic.commandID else { return false }
    let earlier = movement(at: now)
    let press = record.press(on: topic, until: max(end, earlier?.end ?? end), at: now)
    // A watcher hears the press itself before the record says that it was sent.
    guard var heard = earlier, heard.author == .stranger,
      heard.time.uptime >= sighting.firstSeen.uptime
    else {
      if press.origin.state.isKnown, !belief.mayMove(at: now) {
        let origin = (learnedSensing ?? door.sensing).poses(reading: press.origin.state)
        belief = DoorBelief()
        belief.learn(.report(origin), travelTime: door.travelTime, at: now)
      }
      begin(press, door.order(for: press.verb, toPosition: press.position != nil))
      return sighting.status == .seen
    }
    (heard.author, heard.verb, heard.position) = (press.author, press.verb, press.position)
    heard.travelTime = press.end - heard.time.uptime
    self.record(heard, at: now)
    return false
  }

  /// A record is gone, so its press no longer holds the door. The belief may still say that it moves.
  mutating func release(_ topic: LeaseTopic, as status: Sightings.Status, at now: Instant) {
    guard sightings[topic]?.status != .done else { return }
    sightings.set(topic, to: status)
    guard var press = movement(at: now), press.sender?.topic == topic, status == .done else {
      return
    }
    press.travelTime = press.time.age(at: now)
    record(press, at: now)
  }
}
