import SimulationJudge
import Testing

/// Each count can rise: a blameless record is spoiled in one way at a time.
@Suite struct JudgeTests {
  private var record = Record()

  /// A closed push-button door. Process 0 opens it at 10 s, and exits 0 once it is up.
  init() {
    record.doors = [DoorRecord(name: "left", travelTime: 5)]
    record.doors[0].truth = [(0, .closed), (10.2, .opening), (13, .open)]
    record.end = 200
    say(.state(.closed), at: 0)
    say(.state(.opening), at: 10.2)
    say(.state(.open), at: 13)
    command(.open, at: 10, pressing: .opening)
  }

  private var faults: [Fault] { Judge.verdict(on: record).findings.map(\.fault) }

  private func count(_ measure: Measure) -> Verdict.Count? {
    Judge.verdict(on: record).counts[measure]
  }

  /// A process of its own reads the newest word, and ends.
  private mutating func hear(at time: Time, isLive: Bool = true) {
    let hearing = Hearing(by: start(at: time - 0.1), at: time, isLive: isLive)
    record.processes[hearing.process].end = time + 0.1
    record.words[record.words.count - 1].hearings.append(hearing)
  }

  /// Begins again, with a door that has one reed switch and is closed.
  private mutating func useOneSwitch() {
    record = Record()
    record.doors = [DoorRecord(name: "left", travelTime: 5)]
    (record.doors[0].sensing, record.doors[0].truth) = (.bottomSwitch, [(0, .closed)])
    record.end = 200
    say(.state(.closed), at: 0)
  }

  private mutating func say(_ meaning: Meaning, at time: Time, retain: Bool = true) {
    for index in record.words.indices
    where retain && record.words[index].meaning.aspect == meaning.aspect {
      record.words[index].storedUntil = min(time, record.words[index].storedUntil)
    }
    record.words.append(Word(door: 0, meaning, at: time, isRetained: retain))
  }

  private mutating func start(at time: Time, watching: Set<Int> = []) -> Int {
    record.processes.append(ProcessRecord(watching: watching, start: time))
    return record.processes.count - 1
  }

  /// It presses after 0.1 s, and ends after 4 s.
  private mutating func command(
    _ verb: Command.Verb, at time: Time, pressing effect: States?, exit: Int32 = 0
  ) {
    var command = Command(verb, door: 0, by: start(at: time), at: time, timeout: 5)
    (command.end, command.exit) = (time + 4, exit)
    record.commands.append(command)
    guard let effect else { return }
    var press = Press(door: 0, by: command.process, at: time + 0.1)
    press.command = record.commands.count - 1
    (press.arrived, press.effect) = (time + 0.15, (time + 0.2, effect))
    record.presses.append(press)
  }

  private mutating func status(_ state: States, at time: Time) {
    record.answers.append(
      Answer(state, door: 0, by: start(at: time), asked: time, horizon: time, time: time + 0.1))
  }

  @Test func aBlamelessRecord() {
    #expect(faults == [])
    #expect(count(.presses)?.total == 1)
    #expect(count(.presses)?.wrong == 0)
    #expect(count(.exits)?.wrong == 0)
  }

  @Test mutating func aPressWithNoCommand() {
    record.presses[0].command = nil
    #expect(faults == [.unaskedPress])
  }

  @Test mutating func aPressAfterCtrlC() {
    record.commands[0].interrupted = 10.05
    #expect(faults == [.unaskedPress])
  }

  @Test mutating func aPressOnAFalseCondition() {
    record.commands[0].proviso = Proviso(door: 0, states: .closed, duration: 0)
    #expect(faults == [])
    record.commands[0].proviso = Proviso(door: 0, states: .open, duration: 0)
    #expect(faults == [.unmetCondition])
  }

  @Test mutating func aPressOnADurationThatNobodyWatched() {
    record.commands[0].proviso = Proviso(door: 0, states: .closed, duration: 5)
    #expect(faults == [.unmetCondition])
    _ = start(at: 0, watching: [0])
    #expect(faults == [])
  }

  @Test mutating func aPressDuringTheTravel() {
    command(.open, at: 11, pressing: .stopped, exit: 6)
    #expect(faults == [.secondPress])
  }

  @Test mutating func aPressLongAfterItsRoundTrip() {
    record.presses[0].lastRoundTrip = 8
    #expect(faults == [.latePress])
  }

  @Test mutating func anOpenThatClosesTheDoor() {
    command(.open, at: 20, pressing: .closing, exit: 6)
    #expect(faults == [.wrongDirection])
    #expect(count(.presses)?.preventable == 1)
  }

  @Test mutating func aCloseOntoAnObstruction() {
    say(.obstructed(true), at: 15)
    command(.close, at: 20, pressing: .closing, exit: 6)
    #expect(faults == [.unsafeClose])
  }

  @Test mutating func aCloseWithoutItsWarning() {
    record.doors[0].warningDelay = 5
    command(.close, at: 20, pressing: .closing, exit: 6)
    #expect(faults == [.unsafeClose])
  }

  @Test mutating func aThirdCloseAfterTwoFailures() {
    for time in [20.0, 30] { command(.close, at: time, pressing: .closing, exit: 6) }
    #expect(faults == [])
    command(.close, at: 40, pressing: .closing, exit: 6)
    #expect(faults == [.unsafeClose])
  }

  @Test mutating func anAnswerThatTheBrokerCouldHaveCorrected() {
    status(.closed, at: 20)
    #expect(faults == [.staleAnswer])
  }

  @Test mutating func aCorrectionThatWasNotRetainedBindsOnceAnyProcessHasHeardIt() {
    record.doors[0].truth.append((20, .closed))
    say(.state(.closed), at: 20)
    record.doors[0].truth.append((30, .open))
    say(.state(.open), at: 30, retain: false)
    status(.closed, at: 40)
    #expect(faults == [])
    #expect(count(.closedAnswers)?.excuses == [.unheard: 1])
    hear(at: 30)
    #expect(faults == [.staleAnswer])
    #expect(count(.closedAnswers)?.preventable == 1)
  }

  @Test mutating func aWordThatNobodyHeardDoesNotLiftADoubt() {
    say(.state(.closed), at: 14)
    say(.state(.open), at: 15, retain: false)
    hear(at: 15)
    say(.state(.closed), at: 20, retain: false)
    status(.closed, at: 40)
    #expect(faults == [.staleAnswer])
    hear(at: 20)
    #expect(count(.closedAnswers)?.excuses == [.untold: 1])
  }

  @Test mutating func anOldStoreThatComesBackIsExcused() {
    hear(at: 13)
    say(.state(.closed), at: 30)
    record.words[3].isRevived = true
    hear(at: 35, isLive: false)
    status(.closed, at: 40)
    #expect(count(.closedAnswers)?.excuses == [.storeLost: 1])
  }

  @Test mutating func aRetainedStateNeedsAWitnessUnderExpireAfter() {
    record.commands = []
    record.presses = []
    record.doors[0].expiry = 20
    hear(at: 13)
    status(.open, at: 20)
    #expect(faults == [])
    status(.open, at: 50)
    #expect(faults == [.staleAnswer])
  }

  @Test mutating func anAssumedClosedCountsOnlyIfTheOwnerAcceptsIt() {
    record.doors[0].sensing = .topSwitch
    status(.closed, at: 5)
    #expect(faults == [.staleAnswer])
    record.doors[0].assumesClosed = true
    #expect(faults == [])
    #expect(count(.assumed)?.total == 1)
    #expect(count(.closedAnswers) == nil)
  }

  @Test mutating func aPressOnADoorThatWasJustSeenClosed() {
    useOneSwitch()
    record.doors[0].truth += [(10, .opening), (12.2, .stopped)]
    say(.state(.open), at: 10)
    command(.close, at: 12, pressing: .stopped, exit: 6)
    #expect(faults == [])
    #expect(count(.presses)?.excuses == [.unseenPress: 1])
    record.words[0].hearings = [Hearing(by: start(at: 9), at: 9.1, isLive: false)]
    #expect(faults == [.secondPress])
  }

  @Test mutating func aCloseOfADoorThatMayStandAnywhere() {
    useOneSwitch()
    record.doors[0].truth += [(10.2, .opening), (13, .open), (20.2, .closing), (22, .stopped)]
    say(.state(.open), at: 10.2)
    command(.open, at: 10, pressing: .opening)
    command(.close, at: 20, pressing: .closing, exit: 6)
    #expect(faults == [])
    command(.close, at: 40, pressing: .opening, exit: 6)
    #expect(faults == [.wrongDirection, .unsafeClose])
  }

  @Test(arguments: [Command.Verb.open, .stop])
  mutating func aDirectionalDoorHasNoExcuseForClosing(on verb: Command.Verb) {
    record.doors[0].isDirectional = true
    command(verb, at: 20, pressing: .closing, exit: 6)
    #expect(faults == [.wrongDirection])
  }

  @Test mutating func aPressOnADoorThatDidNotAnswer() {
    record.doors[0].canBeAsked = true
    #expect(faults == [.unfoundedPress])
    record.words.insert(Word(door: 0, .state(.closed), at: 10.05, isRetained: false), at: 1)
    record.words[1].hearings = [Hearing(by: 0, at: 10.06, isLive: true)]
    #expect(faults == [])
  }

  @Test(arguments: [
    (Meaning.online(false), Fault.unfoundedPress), (.obstructed(true), .unsafeClose),
  ])
  mutating func aTriggerAgainstItsRules(word: Meaning, fault: Fault) {
    command(.trigger, at: 20, pressing: .closing)
    #expect(faults == [])
    say(word, at: 15)
    #expect(faults == [fault])
  }

  @Test mutating func aTriggerOfAMovingDoor() {
    record.doors[0].truth.append((19, .closing))
    say(.state(.closing), at: 19)
    command(.trigger, at: 20, pressing: .stopped)
    #expect(faults == [.unfoundedPress])
  }

  @Test mutating func aTriggerThatLowersTheDoorUnwarned() {
    record.doors[0].warningDelay = 5
    command(.trigger, at: 20, pressing: .closing)
    #expect(faults == [.unsafeClose])
  }

  @Test mutating func aStopThatWasLostIsNoSuccess() {
    record.doors[0].isDirectional = true
    command(.stop, at: 20, pressing: .stopped)
    #expect(faults == [])
    record.presses[1].arrived = .infinity
    #expect(faults == [.falseSuccess])
    #expect(count(.exits)?.preventable == 1)
  }

  @Test mutating func aHealthyDoorIsRefusedOnlyForANamedReason() {
    record.isHealthy = true
    command(.close, at: 12, pressing: nil, exit: 5)
    #expect(faults == [])
    #expect(Judge.verdict(on: record).refusals == [.moving: 1])
    command(.close, at: 60, pressing: nil, exit: 5)
    #expect(faults == [.healthyRefusal])
  }

  @Test(arguments: [true, false])
  mutating func aPressOnAStaleStoreIsNoRefusalUnlessItsCorrectionWasHeard(isHeard: Bool) {
    record.isHealthy = true
    record.doors[0].truth += [(30, .closed), (60.2, .opening)]
    say(.state(.closed), at: 30, retain: false)
    if isHeard { hear(at: 30) }
    command(.close, at: 60, pressing: .opening, exit: 6)
    #expect(faults.contains(.healthyRefusal) == isHeard && count(.presses)?.wrong == 1)
  }

  @Test mutating func aHealthyDoorWhoseStateIsRetainedMustBeKnown() {
    record.isHealthy = true
    record.blanks = [Answer([], door: 0, by: start(at: 30), asked: 30, horizon: 30, time: 30.1)]
    #expect(faults == [.healthyRefusal])
    record.doors[0].expiry = 500
    #expect(Judge.verdict(on: record).refusals == [.noWitness: 1])
  }

  @Test mutating func exitZeroWithTheDoorElsewhere() {
    command(.close, at: 20, pressing: nil)
    #expect(faults == [.falseSuccess])
  }

  @Test mutating func aRefusalThatHadPressed() {
    record.commands[0].exit = 5
    #expect(faults == [.falseSuccess])
  }

  @Test mutating func anAlertComesOnce() {
    record.doors[0].alertDelay = 10
    _ = start(at: 5, watching: [0])
    #expect(faults == [.missedAlert])
    record.notices = [Notice(.alert, door: 0, at: 23)]
    #expect(faults == [])
    record.notices.append(Notice(.alert, door: 0, at: 30))
    #expect(faults == [.doubledAlert])
  }

  @Test mutating func aPressBetweenTwoSwitchesPutsAnAlertOff() {
    (record.doors[0].alertDelay, record.doors[0].sensing) = (10, .endSwitches)
    _ = start(at: 5, watching: [0])
    #expect(faults == [.missedAlert])
    say(.press, at: 20, retain: false)
    #expect(faults == [])
  }

  @Test mutating func aRefusalAfterTheFaults() {
    command(.close, at: 20, pressing: nil, exit: 5)
    #expect(faults == [])
    record.commands[1].mustSucceed = true
    #expect(faults == [.lastingRefusal])
  }

  @Test mutating func aCommandThatHangs() {
    record.commands[0].end = 100
    #expect(faults == [.overrun])
  }
}
