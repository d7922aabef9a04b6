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
  private var excuses: [Excuse: Int] { Judge.verdict(on: record).excuses }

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
    #expect(excuses == [:])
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

  @Test mutating func aCorrectionThatWasNotRetainedBindsOnlyOnceAWatcherHasIt() {
    say(.state(.closed), at: 30, retain: false)
    status(.open, at: 40)
    #expect(faults == [])
    #expect(excuses == [.unheard: 1])
    let watcher = start(at: 20, watching: [0])
    record.words[3].hearings = [
      Hearing(by: watcher, sent: 30, read: 30, isLive: true, connection: 1)
    ]
    #expect(faults == [.staleAnswer])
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
