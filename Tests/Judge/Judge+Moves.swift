/// Whether a press moved the door the way that was asked, and if not, whether that was to be foreseen.
extension Judge {
  mutating func judgeMove(_ press: Press, _ command: Command, after earlier: [Press]) {
    let hasWay = command.verb != .trigger && !command.flags.contains(.halfWay)
    let isWrong = hasWay && press.effect.map { !command.verb.movement.contains($0.state) } == true
    let isForced = command.flags.contains(.force) && [.open, .close].contains(command.verb)
    let repetition = repetition(by: press, command, after: earlier)
    var standing = repetition
    if !isForced { standing = standing.or(basis(of: press, command)) }
    if isWrong { standing = standing.or(cause(ofWrong: press, command, isForced, after: earlier)) }

    if case .refuted(let reason) = standing {
      let fault: Fault =
        repetition.isRefuted ? .secondPress : isWrong ? .wrongDirection : .unfoundedPress
      find(fault, press, "pressed to \(command.verb.rawValue), though \(reason)")
    }
    if hasWay, !isForced {
      verdict.count(.presses, isWrong: isWrong, standing)
    } else if case .excused(let excuse) = isWrong ? standing : repetition {
      verdict.excuse(excuse)
    }
  }

  /// How the state that the rules ask for stood against the evidence.
  private func basis(of press: Press, _ command: Command) -> Standing {
    let door = record.doors[press.door]
    if command.verb == .trigger { return basis(ofTrigger: press, command) }
    if command.verb == .stop, door.isDirectional { return .upheld }
    let isAimed = door.isDirectional || press.hasDirection
    let basis = claim(isAimed ? .known : command.verb.origin, behind: press)
    if command.verb == .stop, knewStuck(basis) { return .refuted("it was known to be stuck") }
    if !door.isDirectional, door.canBeAsked, command.verb != .stop, !hasAnswered(basis) {
      return .refuted("it had not answered")
    }
    return standing(of: basis).or(freshness(of: basis))
  }

  /// A trigger needs no state. A death that only others saw leaves the state unknown, and so does a
  /// movement that should long be over.
  private func basis(ofTrigger press: Press, _ command: Command) -> Standing {
    let alive = standing(
      of: claim(.known, behind: press), in: [.availability], countingOthers: false)
    guard !command.flags.contains(.again),
      let word = lastWord(.state, of: press.door, at: press.horizon),
      word.meaning.allowsOnly(.moving),
      let start = record.doors[press.door].departure(before: press.sent),
      press.sent - start < record.doors[press.door].travelTime - 0.5
    else { return alive }
    return alive.or(standing(of: claim(.resting, behind: press), in: [.state]))
  }

  /// Whether a live state came after the command began. A stored reply tells a watcher nothing new.
  private func hasAnswered(_ answer: Answer) -> Bool {
    let isStored = record.doors[answer.door].isReplyStored
    return words(.state, of: answer.door, until: answer.time).reversed().contains { word in
      word.hearings.contains {
        let process = record.processes[$0.process]
        return $0.isLive && $0.time <= answer.time
          && ($0.time >= answer.asked
            || (isStored && process.isWatcher && process.end > answer.asked))
      }
    }
  }

  private func cause(
    ofWrong press: Press, _ command: Command, _ isForced: Bool, after earlier: [Press]
  ) -> Standing {
    let door = record.doors[press.door]
    guard !door.isDirectional, !press.hasDirection else {
      return .refuted("the door did as it was told, and is \(press.effect?.state ?? [])")
    }
    guard !isForced else { return .excused(.forced) }
    let (basis, truth) = (
      claim(command.verb.origin, behind: press), door.truth(at: press.sent).state
    )
    if basis.state.contains(truth) {
      let hasChanged = door.truth.contains {
        $0.time > press.sent && $0.time < press.effect?.time ?? 0
      }
      if hasChanged { return .excused(.overtaken) }
      return command.verb == .stop ? .excused(.reversed) : .refuted("the door was \(truth)")
    }
    if command.verb == .open, door.sensing == .topSwitch, truth != .open {
      return .excused(.assumed)
    }
    guard command.verb == .close, door.hasOneSwitch, truth != .closed else {
      return .excused(silence(behind: basis))
    }
    return halt(behind: basis, after: earlier).or(
      .excused(hiddenCause(of: press.door, at: press.sent)))
  }

  /// Refutes that a door with one switch is at the top, if it has had two known presses since it
  /// was last closed, and the last is known to have stopped it or failed to bring it down.
  private func halt(behind answer: Answer, after earlier: [Press]) -> Standing {
    let door = record.doors[answer.door]
    guard let last = door.truth.lastIndex(where: { $0.state == .closed && $0.time < answer.time }),
      last + 1 < door.truth.count, case let left = door.truth[last + 1].time
    else { return .upheld }
    let own = earlier.filter { $0.effect?.time ?? 0 >= left }.map(\.sent)
    let heard = words(.press, of: answer.door, until: answer.time).filter { word in
      reach(word, for: answer) != nil
        && door.truth.contains { $0.time >= max(left, word.time) && $0.time < word.time + 0.5 }
    }
    // A press and its echo are one.
    let times = (own + heard.map(\.time)).sorted()
    guard let first = times.first, let second = times.last, second > first + 1,
      // If it has got to the top since, something else has made this press go wrong.
      !door.was(.open, from: second + 1, to: answer.time)
    else { return .upheld }
    // Otherwise the door may have closed, as it is assumed to, and been opened since.
    let isIntoTravel = times.contains { $0 < second - 1 && $0 > second - door.travelTime }
    let wasClose = earlier.contains { $0.sent == second && command(behind: $0)?.verb == .close }
    guard isIntoTravel || wasClose || wasSeenToStayOpen(answer, after: second) else {
      return .upheld
    }
    return falseArrival(of: answer.door, from: second, to: answer.time).map(Standing.excused)
      ?? .refuted("it may stand anywhere after the presses of \(first.clock) and \(second.clock)")
  }

  /// Whether it said `open` when a travel from `start` should just have ended, or a watcher would
  /// have heard it close.
  private func wasSeenToStayOpen(_ answer: Answer, after start: Time) -> Bool {
    let travelTime = record.doors[answer.door].travelTime
    let due = start + travelTime + 0.5
    return watchers[answer.door].contains { record.processes[$0].wasWell(from: start, to: due) }
      || words(.state, of: answer.door, until: answer.time).contains { word in
        word.hearings.contains {
          (due...due + max(0, travelTime - 1)).contains($0.time) && counts($0, for: answer)
        }
      }
  }
}
