/// Whether a press went out only on a true `--if`.
extension Judge {
  mutating func judge(_ proviso: Proviso, at press: Press, _ command: Command) {
    // `open` includes stopped, and a door that has said that it moves for longer than that takes.
    let said = lastWord(.state, of: proviso.door, at: press.sent)?.time ?? press.sent
    let stuck: States = press.sent - said >= record.doors[proviso.door].travelTime ? .moving : []
    let states = proviso.states == .open ? stuck.union([.open, .stopped]) : proviso.states
    let answer = Answer(
      states, door: proviso.door, by: press.process, asked: command.start,
      horizon: press.horizon, time: press.sent)
    hold(backing(of: answer), as: .unmetCondition, answer, "pressed, as if it were \(answer.state)")
    guard proviso.duration > 0 else { return }
    let since = press.sent - proviso.duration
    let witnesses = watchers[proviso.door].filter { watcher in
      let process = record.processes[watcher]
      // A link counts as down until a second after it has come up.
      return process.start <= since && process.end >= command.start
        && !process.troubles.contains {
          $0.kind == .disconnected && $0.start < command.start - 0.1 && $0.end > since + 1
        }
    }
    guard !witnesses.isEmpty else {
      return find(.unmetCondition, answer, "pressed, though no watcher had heard it throughout")
    }
    let isBroken = words[proviso.door].contains { word in
      word.time > since && !word.isRevived && word.meaning.allows.isDisjoint(with: states)
        && witnesses.allSatisfy { witness in
          word.hearings.contains { $0.process == witness && $0.time <= command.start }
        }
    }
    if isBroken { find(.unmetCondition, answer, "pressed, though that had not held long enough") }
  }
}
