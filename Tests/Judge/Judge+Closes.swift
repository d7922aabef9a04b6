/// Whether a door was lowered only after its warning, into a clear doorway, and not over and over.
extension Judge {
  mutating func judgeClose(_ press: Press, _ command: Command, after earlier: [Press]) {
    let door = record.doors[press.door]
    let isTrigger = command.verb == .trigger
    guard command.verb == .close || mayLower(press, command) else { return }
    if let delay = door.warningDelay, !isTrigger || press.effect?.state == .closing,
      !door.warnings.contains(where: { $0 >= command.start && $0 <= press.sent - delay })
    {
      find(.unsafeClose, press, "lowered it without its warning")
    }
    guard isTrigger || !command.flags.contains(.force) else { return }
    let clear = claim(.clear, behind: press)
    hold(standing(of: clear, in: [.obstruction]), as: .unsafeClose, clear, "pressed")
    if !isTrigger { hold(hammering(by: press, after: earlier), as: .unsafeClose, clear, "closed") }
  }

  /// Whether it sends a door half way that is known to be at the top, or triggers one that is known
  /// not to be closed.
  private func mayLower(_ press: Press, _ command: Command) -> Bool {
    guard command.verb == .trigger || command.flags.contains(.halfWay) else { return false }
    let harmless: States = command.verb == .trigger ? .closed : .known.subtracting(.open)
    return standing(of: claim(harmless, behind: press), in: [.state, .position]).isRefuted
  }

  /// A push button with one switch at the bottom gets one try, and any other door two.
  private func hammering(by press: Press, after earlier: [Press]) -> Standing {
    let door = record.doors[press.door]
    let tries = door.hasOneSwitch && !door.isDirectional ? 1 : 2
    let lastClosed = lastSeenClosed(press.door, before: press.sent)
    let failures = earlier.filter {
      guard $0.sent > lastClosed, let other = command(behind: $0) else { return false }
      return other.verb == .close
        && (other.end < press.sent || $0.sent + door.travelTime < press.sent)
    }
    guard let first = failures.dropLast(tries - 1).last else { return .upheld }
    if tries > 1, record.looksOlder(first.sent, at: press.sent) { return .excused(.clockAhead) }
    // A process that missed the door's opening has seen it `closed` after those failures began.
    let wasMissed = record.processes.contains { process in
      process.troubles.contains {
        $0.kind == .lagging && $0.start <= lastClosed && $0.end > first.sent
      }
    }
    guard !wasMissed else { return .excused(.held) }
    return .refuted("it had not been seen closed since the close of \(first.sent.clock)")
  }

  /// Whoever has heard `closed` goes on seeing that until the next state.
  private func lastSeenClosed(_ door: Int, before time: Time) -> Time {
    let states = words(.state, of: door, until: time)
    return states.indices.lazy.filter { states[$0].meaning.allows.contains(.closed) }.compactMap {
      guard let heard = states[$0].hearings.last(where: { $0.time <= time }) else { return nil }
      return max(heard.time, $0 + 1 < states.endIndex ? states[$0 + 1].time : time)
    }.max() ?? 0
  }
}
