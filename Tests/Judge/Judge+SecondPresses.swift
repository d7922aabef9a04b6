/// Whether a press ran into a movement that this machine knew of.
extension Judge {
  func repetition(by press: Press, _ command: Command, after earlier: [Press]) -> Standing {
    if earlier.contains(where: { $0.command == press.command }) {
      return .refuted("it had pressed already")
    }
    if command.flags.contains(.again) {
      guard let last = earlier.last, press.sent - last.sent < Self.pressGap else { return .upheld }
      return .refuted("the last press was not 2 s old")
    }
    guard command.verb != .stop else { return .upheld }
    if let last = earlier.last, isUnderWay(last, at: press, command) {
      return falseArrival(of: press.door, from: last.sent, to: press.sent).map(Standing.excused)
        ?? .refuted("#\(last.process) had set it going at \(last.sent.clock)")
    }
    // A directional door may be turned round, but a trigger is one press on any door.
    guard !record.doors[press.door].isDirectional || command.verb == .trigger else {
      return .upheld
    }
    // Off a switch at the top, the state tells of the movement, and `--force` waives the state.
    let isWaived =
      record.doors[press.door].sensing == .topSwitch && command.flags.contains(.force)
      && command.verb != .trigger
    return isWaived ? .upheld : travel(behind: claim(.resting, behind: press))
  }

  /// Whether the movement that `last` began goes on, or is still to come. A directional door may be
  /// turned round, and sent back once somebody else has done that.
  private func isUnderWay(_ last: Press, at press: Press, _ command: Command) -> Bool {
    let door = record.doors[press.door]
    guard press.sent - last.sent < door.travelTime - 0.1, let effect = last.effect,
      States.moving.contains(effect.state), door.truth(at: press.sent).time <= effect.time
    else { return false }
    guard door.isDirectional else { return true }
    let earlier = self.command(behind: last)
    return earlier?.verb == command.verb
      && earlier?.flags.contains(.halfWay) == command.flags.contains(.halfWay)
      && lastWord(.press, of: press.door, at: press.sent)?.time ?? 0 < last.sent
  }
}
