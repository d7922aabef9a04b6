import GarageDevices
import SimulatedWorld
import SimulationJudge
import Testing

@testable import Simulation

@Suite struct SimulationTests {
  @Test(arguments: UInt64(1)...8) func theJudgeFindsNoFault(seed: UInt64) {
    let tally = Tally(seeds: seed..<seed + 1)
    #expect(tally.faults == 0, "\(tally.report)")
    #expect(tally.commands >= Episode.steps)
  }

  @Test func aSeedReplaysItsRun() throws {
    let story = try Episode(seed: 9, isTraced: true).story
    #expect(story.count > Episode.steps)
    #expect(try Episode(seed: 9, isTraced: true).story == story)
  }

  @Test func everyPresetHasItsFirmware() {
    var random = SeededRandom(state: 1)
    let doors = (0..<300).flatMap { _ in Household(&random).doors }
    let drawn = Set(doors.compactMap { $0.firmware.entry["preset"]?.string })
    #expect(drawn == Set(Preset.all.map(\.name)))
  }

  @Test(arguments: UInt64(1)...3) func rulesFireOnceAndOnTime(seed: UInt64) {
    let tally = Tally(ruledHomes: seed..<seed + 1)
    #expect(tally.faults == 0, "\(tally.report)")
    #expect(tally["firings"] > 3)
  }

  @Test func racingMachinesPressOnce() {
    let tally = Tally(races: 1..<41)
    #expect(tally.faults == 0, "\(tally.report)")
    #expect(tally["presses"] > 60)
  }

  @Test(arguments: zip(LeaseFlaw.allCases, [104, 283, 149, 664] as [UInt64]))
  func aLeaseThatLacksAPartPressesTwice(flaw: LeaseFlaw, seed: UInt64) throws {
    #expect(try Race(seed: seed, flaw: flaw).faults.first?.kind == .secondPress)
    #expect(try Race(seed: seed).faults.isEmpty)
  }

  @Test func aForcedCloseOfABouncingDoorAfterItsTravelTimeIsCountedApart() throws {
    let race = try Race(seed: 3_378_039_899)
    #expect(race.forcedAfterBounce == 1)
    #expect(race.faults.isEmpty)
  }

  @Test func aCutAtFirstContactDoesNotSwitchTheLeaseOff() throws {
    let race = try Race(seed: 1_627_044_767)
    #expect(race.story.contains { $0.hasPrefix("1.022 phone") && $0.hasSuffix("reset") })
    #expect(race.faults.isEmpty)
  }

  @Test func aStallAfterACutAtFirstContactDoesNotSwitchTheLeaseOff() throws {
    let race = try Race(seed: 3_389_719_781)
    #expect(race.story.contains { $0.hasPrefix("2.178 server") && $0.contains("freeze") })
    #expect(race.faults.isEmpty)
  }

  @Test func aStallJustBeforeTheDeadlineDoesNotSwitchTheLeaseOff() throws {
    let race = try Race(seed: 2_903_084_855)
    #expect(race.story.contains { $0.contains("exits 4: door of laptop: no lease") })
    #expect(race.faults.isEmpty)
  }

  @Test func aStallThatOutlastsTheFirstContactSendsNothing() throws {
    let race = try Race(seed: 3_707_397_437)
    #expect(race.story.contains { $0.contains("exits 4: door of laptop: no lease") })
    #expect(race.faults.isEmpty)
  }

  @Test func aStallAtFirstContactIsNotTakenForABrokerWithoutALease() throws {
    let race = try Race(seed: 2_497_525_362)
    #expect(race.story.contains { $0.hasPrefix("1.53 laptop 3: partition") })
    #expect(race.faults.isEmpty)
  }

  @Test(arguments: [3_991_326_054, 3_991_326_849, 3_991_328_734] as [UInt64])
  func aClaimHoldsThoughAnotherProcessHasNotHeardItYet(seed: UInt64) throws {
    let race = try Race(seed: seed)
    #expect(race.world.broker.retainedDelay != nil)
    #expect(race.faults.isEmpty)
  }

  @Test(arguments: [2_497_525_764, 733_765_976] as [UInt64])
  func whatTheBrokerGetsOrSendsLateFailsNoCommand(seed: UInt64) throws {
    #expect(try Race(seed: seed).faults.isEmpty)
  }

  @Test func workersHandOnTheirWholeTally() {
    let tally = Tally(seeds: 10..<11)
    #expect(Tally(json: tally.json) == tally)
  }
}
