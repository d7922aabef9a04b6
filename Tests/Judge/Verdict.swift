/// What garagectl must never do.
package enum Fault: String, CaseIterable, Sendable {
  case unaskedPress = "presses that nobody asked for, or that were called off"
  case unmetCondition = "presses whose --if was false, or could not be told"
  case secondPress = "second presses"
  case latePress = "late presses"
  case wrongDirection = "wrong moves that could have been foreseen"
  case unfoundedPress = "other presses against the evidence"
  case unsafeClose = "closes onto an obstruction, unwarned, or after failed ones"
  case staleAnswer = "answers against the evidence"
  case falseSuccess = "exits 0 against the evidence, and refusals that sent something"
  case missedAlert = "missed alerts and all-clears"
  case doubledAlert = "doubled alerts"
  case healthyRefusal = "refusals of a healthy door that the manual does not name"
  case lastingRefusal = "refusals after the faults had ended"
  case overrun = "commands that ran past their time"
  case hubCommand = "a hub's commands obeyed though retained, stale or not allowed"
  case hubMirror = "a hub showing closed when no watcher says so"
}

/// What is counted against the door's true position, before any excuse.
package enum Measure: String, CaseIterable, Sendable {
  case presses = "unforced presses of open, close and stop"
  case closedAnswers = "answers of closed"
  case exits = "exits 0"
  case assumed = "answers of closed, and exits 0 from close, under assume_closed"
  case otherAnswers = "other answers"
}

/// Why nothing showed otherwise. docs/development/reliability.md explains each.
package enum Excuse: String, CaseIterable, Sendable {
  case untold = "the device had not told the broker"
  case unheard = "the correction was not retained, and no garagectl had heard it"
  case held = "the correction was dropped, or still on its way"
  case storeLost = "the broker had brought back an old store"
  case bounce = "a contact bounced"
  case lateWord = "an old message came late, and looked like the door's arrival"
  case unseenPress = "somebody had pressed unseen"
  case unfinishedTravel = "the door had jammed unseen, or was slower than its travel_time"
  case assumed = "closed was assumed from a switch at the top"
  case overtaken = "the door changed while the press was on its way"
  case reversed = "the opener turns round when it is told to stop"
  case leftMachine = "a press was held up after it had left the machine"
  case clockAhead = "failed closes lapsed, as the clock was set forward across a reboot"
  case forced = "the user gave --force"
}

/// Why the manual lets garagectl refuse a healthy door, or say that it cannot tell.
package enum NamedRefusal: String, CaseIterable, Sendable {
  case moving = "it may still be moving"
  case unseenClose = "it has not been seen closed since a press that should have closed it"
  case assumed = "closed is only assumed"
  case mayStandStill = "a push button that may stand still takes no stop"
  case reversed = "a stop turned it round"
  case noReport = "its state is not retained, and no watcher has heard it"
  case overruled = "its retained state has been overruled"
  case noWitness = "its retained state needs a witness under expire_after"
}

/// How a claim or a press stands against the evidence.
package enum Standing {
  case upheld
  /// It was wrong, but nothing showed that.
  case excused(Excuse)
  case refuted(String)

  /// A refutation beats an excuse, and of two that are alike the first stands.
  func or(_ other: @autoclosure () -> Standing) -> Standing {
    switch self {
    case .refuted: self
    case .upheld: other()
    case .excused: if case .refuted(let reason) = other() { .refuted(reason) } else { self }
    }
  }

  var isRefuted: Bool { if case .refuted = self { true } else { false } }
}

package struct Verdict {
  package struct Finding {
    package let fault: Fault
    package let time: Time
    package let text: String
  }

  /// Each case that was wrong is either preventable or excused.
  package struct Count: Equatable {
    package var total: Int = 0
    package var preventable: Int = 0
    package var excuses: [Excuse: Int] = [:]

    package var wrong: Int { excuses.values.reduce(preventable, +) }
  }

  package private(set) var findings: [Finding] = []
  package private(set) var counts: [Measure: Count] = [:]
  /// For the rules that no measure covers, such as `--if` and obstructions.
  package private(set) var excuses: [Excuse: Int] = [:]
  package private(set) var refusals: [NamedRefusal: Int] = [:]

  mutating func find(_ fault: Fault, at time: Time, _ text: String) {
    findings.append(Finding(fault: fault, time: time, text: text))
  }

  /// A wrong case that has no excuse is preventable.
  mutating func count(_ measure: Measure, isWrong: Bool, _ standing: Standing) {
    counts[measure, default: Count()].total += 1
    guard isWrong else { return }
    if case .excused(let excuse) = standing {
      counts[measure, default: Count()].excuses[excuse, default: 0] += 1
    } else {
      counts[measure, default: Count()].preventable += 1
    }
  }

  mutating func excuse(_ excuse: Excuse) { excuses[excuse, default: 0] += 1 }
  mutating func allow(_ refusal: NamedRefusal) { refusals[refusal, default: 0] += 1 }
}
