/// Doors on one board have a note each. The note of their command topic stays, for a process that
/// takes them for one door, as release 1.0 does.
extension DoorNote {
  /// Starts the id of the copy of a press that only says that one of the board's doors moves.
  private static let copy = "board-"

  /// A door's own note, as it must be seen beside that of its command topic.
  package init(own: DoorNote?, shared: DoorNote) {
    self = own ?? DoorNote()
    if own == nil { failedCloses = shared.failedCloses }
    boardPress = shared.last.flatMap { $0.id.hasPrefix(Self.copy) ? nil : $0 }
  }

  /// Makes the command topic's note count as moving for as long as `own` does.
  package mutating func cover(_ own: DoorNote, at now: Instant) {
    guard let press = own.movement(at: now), press.end > movement(at: now)?.end ?? -.infinity
    else { return }
    let cover = Press(
      id: Self.copy + press.id, verb: .trigger, time: press.time, travelTime: press.travelTime,
      origin: .unknown)
    record(cover, at: now)
  }
}
