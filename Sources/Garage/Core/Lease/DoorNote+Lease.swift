import TextKit

/// How other machines' presses get into the note, and out of it again.
extension DoorNote {
  /// Notes the press that a sent record tells of. Returns whether that is news to this machine.
  mutating func adopt(
    _ record: LeaseRecord, from topic: LeaseTopic, until end: Seconds, at now: Instant
  ) -> Bool {
    guard let sighting = sightings[topic], [.seen, .missing].contains(sighting.status) else {
      return false
    }
    sightings.set(topic, to: .noted)
    // Release 1.0 drops the sightings when it saves a note.
    guard last?.id != topic.commandID else { return false }
    let earlier = movement(at: now)
    var press = record.press(
      id: Press.foreign + topic.id, until: max(end, earlier?.end ?? end), at: now)
    press.sender = Press.Sender(
      machine: record.machine, topic: topic, isOnlyEvidence: earlier == nil)
    // A watcher hears the press itself before the record says that it was sent.
    guard var heard = earlier, !heard.isOurs, heard.sender == nil,
      heard.time.uptime >= sighting.firstSeen.uptime
    else {
      self.record(press, at: now)
      return sighting.status == .seen
    }
    heard.verb = press.verb
    heard.position = press.position
    heard.sender = press.sender
    heard.travelTime = press.end - heard.time.uptime
    self.record(heard, at: now)
    return heard.id.hasPrefix(Press.unpressed)
  }

  /// A record is gone. If nothing else says that the door moves, it no longer counts as moving.
  mutating func release(_ topic: LeaseTopic, as status: Sightings.Status, at now: Instant) {
    guard sightings[topic]?.status != .done else { return }
    sightings.set(topic, to: status)
    guard var press = movement(at: now), let sender = press.sender, sender.topic == topic,
      sender.isOnlyEvidence
    else { return }
    press.travelTime = press.time.age(at: now)
    record(press, at: now)
  }
}
