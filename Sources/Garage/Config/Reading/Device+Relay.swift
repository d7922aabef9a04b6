import GarageCore

extension Device {
  /// Whether a command that moves one of these doors is a press of the other, however it is spelt.
  func sharesRelay(with other: Device) -> Bool { presses(other) || other.presses(self) }

  /// Two doors may well have one payload that stops them both.
  fileprivate var moves: [Publication] {
    [.open, .close, .trigger].compactMap { door?.actuator?.commands[$0] }
  }

  private func presses(_ other: Device) -> Bool {
    moves.contains { other.door?.actuator?.meaning(of: $0.payload.text, on: $0.topic) == .press }
  }
}

extension Config {
  /// Refuses a door, new since `old`, that sends another's press and reads another sensor: a command
  /// would move one door, and be decided by the state of the other.
  package func checkRelays(since old: Config) throws(Failure) {
    let sensed = doors.filter { !$0.sources.isEmpty }
    let known = Dictionary(grouping: old.doors, by: \.moves)
    for door in sensed.reversed() {
      let places = Set(door.sourcePlaces)
      guard known[door.moves]?.contains(where: { Set($0.sourcePlaces) == places }) != true,
        let other = sensed.first(where: {
          $0.sharesRelay(with: door) && places.isDisjoint(with: $0.sourcePlaces)
        })
      else { continue }
      throw Failure(
        .usage,
        "not saved: \(door.name) sends the press of the door \(other.name), but reads another"
          + " sensor. If they are two doors, give \(door.name) its own relay with --command-topic"
          + " or in its preset's --id, or its own payloads. If they are one, keep \(other.name), and give it both sensors"
          + " with --closed-sensor-topic and --open-sensor-topic")
    }
  }
}
