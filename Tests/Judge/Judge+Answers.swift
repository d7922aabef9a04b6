/// Whether what garagectl said of a door was true, and if not, whether it could have known.
extension Judge {
  mutating func judge(_ answer: Answer) {
    let standing = backing(of: answer)
    if case .refuted(let reason) = standing {
      find(.staleAnswer, answer, "says \(answer.state), though \(reason)")
    }
    let measure: Measure =
      answer.state != .closed
      ? .otherAnswers : record.doors[answer.door].assumesClosed ? .assumed : .closedAnswers
    verdict.count(measure, isWrong: !wasTrue(answer), standing)
  }

  /// A claim that was untrue is never upheld: it is refuted, or has its excuse.
  func backing(of answer: Answer) -> Standing {
    let door = record.doors[answer.door]
    let isAssumed = door.sensing == .topSwitch && answer.state == .closed
    if isAssumed, !door.assumesClosed { return .refuted("no sensor measures that") }
    let standing = standing(of: answer).or(freshness(of: answer))
    guard !wasTrue(answer) else { return standing.isRefuted ? standing : .upheld }
    // Only a claim of rest says more than the one switch does.
    let hidesTravel =
      isAssumed || (answer.state == .resting && [.bottomSwitch, .topSwitch].contains(door.sensing))
    guard hidesTravel else { return standing.or(.excused(silence(behind: answer))) }
    return standing.or(travel(behind: answer)).or(
      .excused(isAssumed ? .assumed : hiddenCause(of: answer.door, at: answer.time)))
  }

  /// Whether the door was so at any moment that the answer can speak of.
  func wasTrue(_ answer: Answer) -> Bool {
    let door = record.doors[answer.door]
    var claim = answer.state
    // The manual gives these words a wider meaning where the sensors can tell no more.
    if door.hasOneSwitch, claim.contains(.open), !claim.contains(.closed) {
      claim.formUnion([.moving, .stopped])
    }
    if door.sensing == .position, claim == .stopped { claim.formUnion(.moving) }
    return door.was(claim, from: max(answer.horizon, answer.asked), to: answer.time)
  }

  /// Why the device's newest words agreed with something untrue.
  func silence(behind answer: Answer) -> Excuse {
    let door = record.doors[answer.door]
    if door.bounces.contains(where: { $0 <= answer.time && $0 > answer.horizon - 1 }) {
      return .bounce
    }
    if lastWord(.state, of: answer.door, at: answer.time)?.isRevived == true { return .storeLost }
    let wasTrueOnce = door.was(answer.state, from: answer.horizon, to: answer.time)
    return wasTrueOnce ? .held : .untold
  }

  /// Why a door with one switch was not at rest at its other end.
  func hiddenCause(of door: Int, at time: Time) -> Excuse {
    let door = record.doors[door]
    let isSlow = door.departure(before: time).map { time - $0 > door.travelTime - 0.5 } ?? false
    return isSlow || door.jams.contains(door.truth(at: time).time)
      ? .unfinishedTravel : .unseenPress
  }
}
