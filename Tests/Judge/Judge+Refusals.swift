/// Whether a door in good order was refused only where the manual says so.
extension Judge {
  /// What the lease's record outlasts the travel time by.
  private static let leaseMargin: Time = 4

  mutating func judgeRefusal(of command: Command, _ press: Press?, _ answer: Answer) {
    guard record.isHealthy || command.mustSucceed else { return }
    let reason = reason(toRefuse: command, press, answer)
    let text = "exited \(command.exit.map(String.init) ?? "nothing") from \(command.verb)"
    if record.isHealthy {
      if let reason { verdict.allow(reason) } else { find(.healthyRefusal, answer, text) }
    } else if ![.assumed, .overruled, .noWitness].contains(reason), !isLeftObstructed(answer) {
      find(.lastingRefusal, answer, text)
    }
  }

  /// An obstruction stands until somebody hears that it has gone.
  private func isLeftObstructed(_ answer: Answer) -> Bool {
    let last = words(.obstruction, of: answer.door, until: answer.time).last {
      $0.wasHeard(until: answer.time)
    }
    return last?.meaning.allows.contains(.clear) == false
  }

  mutating func judgeBlank(_ blank: Answer) {
    guard record.isHealthy else { return }
    guard let reason = reasonForNoState(blank) else {
      return find(.healthyRefusal, blank, "could not tell its state")
    }
    verdict.allow(reason)
  }

  private func reason(toRefuse command: Command, _ press: Press?, _ answer: Answer) -> NamedRefusal?
  {
    let door = record.doors[command.door]
    if command.verb == .close, door.sensing == .topSwitch, !door.assumesClosed,
      door.truth(at: answer.time).state == .closed, command.exit == 3 || command.exit == 6
    {
      return .assumed
    }
    switch (command.exit, command.verb) {
    case (3, _): return reasonForNoState(answer)
    case (5, .stop):
      let mayStand = door.sensing != .words || looksStuck(answer)
      return !door.isDirectional && mayStand ? .mayStandStill : nil
    case (5, _) where mayBeMoving(answer): return .moving
    case (5, .close): return hasUnseenClose(answer) ? .unseenClose : nil
    case (6, .stop):
      return !door.isDirectional && press?.effect?.state == .opening ? .reversed : nil
    case (6, .open), (6, .close):
      // The press went by an old retained state, and is counted among the wrong moves.
      let word = lastWord(.state, of: command.door, at: command.start)
      let wasUnheard = word.map { $0.storedUntil == $0.time && $0.hearings.isEmpty } == true
      let isWrong = press?.effect.map { !command.verb.movement.contains($0.state) } == true
      return isWrong && wasUnheard ? .noReport : nil
    default: return nil
    }
  }

  /// Whether the same movement was heard more than a travel time ago, and nothing else since.
  private func looksStuck(_ answer: Answer) -> Bool {
    let heard = words(.state, of: answer.door, until: answer.time).filter {
      $0.wasHeard(until: answer.time)
    }
    return heard.reversed().prefix { $0.meaning.allows == heard.last?.meaning.allows }.contains {
      $0.wasHeard(until: answer.time - record.doors[answer.door].travelTime)
    }
  }

  private func reasonForNoState(_ answer: Answer) -> NamedRefusal? {
    let door = record.doors[answer.door]
    let states = words(.state, of: answer.door, until: answer.asked)
    guard let word = states.last else { return .noReport }
    let hasWitness = word.hearings.contains {
      watchers[answer.door].contains($0.process) && $0.time < answer.asked && $0.isLive
        && record.processes[$0.process].wasWell(from: answer.asked - Self.handOver, to: answer.time)
    }
    let truth = Answer(
      door.hasOneSwitch && door.truth(at: answer.asked).state != .closed
        ? .open : door.truth(at: answer.asked).state, door: answer.door, by: answer.process,
      asked: answer.asked, horizon: answer.asked, time: answer.time)
    guard !hasWitness, !hasAnswer(to: answer), !door.canBeAsked else { return nil }
    guard word.storedUntil > answer.time || word.repeatsStore else {
      return states.contains { $0.storedUntil > answer.time } ? .overruled : .noReport
    }
    if door.expiry < .infinity { return .noWitness }
    return wasOverruled(before: truth) ? .overruled : nil
  }

  /// Whether the process heard a state live, with time left to use it.
  private func hasAnswer(to answer: Answer) -> Bool {
    words(.state, of: answer.door, until: answer.time - 1).reversed()
      .prefix { $0.time > answer.asked }
      .contains { $0.hearings.contains { $0.process == answer.process && $0.isLive } }
  }

  /// Whether the last that was heard live was a death, or a state that was not retained.
  private func wasOverruled(before answer: Answer) -> Bool {
    let last = words[answer.door].last { word in
      [.state, .availability].contains(word.meaning.aspect)
        && word.hearings.contains { $0.isLive && $0.time < answer.asked }
    }
    guard let last else { return false }
    return last.storedUntil == last.time && !last.repeatsStore
      && last.meaning.allows.isDisjoint(with: answer.state)
  }

  /// A door counts as moving for its travel time, unless it was seen to settle. One that may hide
  /// its way up counts so from when it is first seen off the bottom.
  private func mayBeMoving(_ answer: Answer) -> Bool {
    let door = record.doors[answer.door]
    let (arrival, state) = door.truth(at: answer.asked)
    guard !States.moving.contains(state) else { return true }
    guard let start = door.departure(before: arrival - 0.001) else { return false }
    let isMeasured =
      switch door.sensing {
      case .bottomSwitch: state == .closed
      case .topSwitch: state == .open
      case .words, .endSwitches, .position: state != .stopped
      }
    let wasConfirmed = record.presses.contains { press in
      guard press.door == answer.door, press.effect?.time == start,
        let command = command(behind: press)
      else { return false }
      return command.exit == 0 && !command.flags.contains(.noWait) && command.verb != .trigger
    }
    let wasWatched = watchers[answer.door].contains {
      record.processes[$0].wasWell(from: start - Self.roundTrip, to: arrival + door.settleTime + 1)
    }
    // One switch does not tell a watcher which way somebody's press has sent the door.
    let hasSettled =
      wasConfirmed
      || (wasWatched && !door.hasOneSwitch && answer.asked > arrival + door.settleTime + 1)
    if isMeasured, hasSettled { return false }
    let hidesTravel = !isMeasured || (door.sensing == .words && !door.namesMovement)
    return answer.asked < start + (hidesTravel ? 2 : 1) * door.travelTime + Self.leaseMargin
  }

  /// Whether a known press has lowered it since it was last heard to be closed for the settle time.
  /// Only a push button that cannot tell the top from half way is refused after the first.
  private func hasUnseenClose(_ answer: Answer) -> Bool {
    let door = record.doors[answer.door]
    let seen = words(.state, of: answer.door, until: answer.asked).last {
      $0.meaning.allows.contains(.closed) && !$0.meaning.allows.contains(.open)
        && (door.sensing != .topSwitch || door.assumesClosed) && $0.wasHeard(until: answer.asked)
    }
    let unseen = record.presses.filter {
      $0.door == answer.door && $0.effect?.state == .closing && $0.sent > seen?.time ?? 0
    }
    let isBlind = door.hasOneSwitch || (door.sensing == .words && !door.namesMovement)
    return unseen.count >= (isBlind && !door.isDirectional ? 1 : 2)
  }
}
