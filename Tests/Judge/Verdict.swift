/// What garagectl must never do.
package enum Fault: String, CaseIterable, Sendable {
  case unaskedPress = "presses that nobody asked for, or that were called off"
  case unmetCondition = "presses whose --if was false, or could not be told"
  case secondPress = "second presses"
  case latePress = "late presses"
  case wrongDirection = "presses in the wrong direction"
  case unsafeClose = "closes onto an obstruction, unwarned, or after two failures"
  case staleAnswer = "answers that the device had corrected at the broker"
  case falseSuccess = "false successes, and refusals that sent something"
  case missedAlert = "missed alerts and all-clears"
  case doubledAlert = "doubled alerts"
  case lastingRefusal = "refusals after the faults had ended"
  case overrun = "commands that ran past their time"
}

/// Why garagectl could not have known better. docs/reliability.md explains each.
package enum Excuse: String, CaseIterable, Sendable {
  case untold = "the device had not told the broker"
  case unheard = "the correction was not retained, and no working watcher had it"
  case held = "the correction was dropped or held up on its way"
  case hurried = "a --timeout under a second left no time to ask a watcher"
  case storeLost = "the broker had lost its store"
  case fickleStore = "a device that retains only at times spoke during a backlog"
  case lateWord = "an old message came late, and looked like the door's arrival"
  case oneSwitch = "one switch hid a movement or a halt"
  case answerOrStart = "a door's start looked like its answer to a request"
  case overtaken = "the door changed while the press was on its way"
  case leftMachine = "a press was held up after it had left the machine"
  case clockAhead = "the clock was set forward across a reboot"
  case forced = "the user gave --force"
}

package struct Verdict {
  package struct Finding {
    package let fault: Fault
    package let time: Time
    package let text: String
  }

  package private(set) var findings: [Finding] = []
  package private(set) var excuses: [Excuse: Int] = [:]

  mutating func find(_ fault: Fault, at time: Time, _ text: String) {
    findings.append(Finding(fault: fault, time: time, text: text))
  }

  mutating func excuse(_ excuse: Excuse) { excuses[excuse, default: 0] += 1 }
}
