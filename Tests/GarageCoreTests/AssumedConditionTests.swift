import GarageCore
import Testing
import TextKit

/// Conditions about a door whose one switch, at the top, came on after 100 s.
@Suite struct AssumedConditionTests {
  private func truth(_ text: String, at time: Seconds, accepting: Bool = false) throws
    -> Condition.Truth
  {
    var door = Door()
    door.sense = .endSwitches([PayloadMap([("ON", true), ("OFF", false)])])
    door.assumesClosed = accepting
    let device = Device("left", .door(door), sources: [Source(Topic("top"))])
    var house = House([device])
    for (word, heard) in [("OFF", 0.0), ("ON", 100)] where heard <= time {
      _ = house.receive(Message(topic: Topic("top"), payload: Array(word.utf8)), at: .at(heard))
    }
    let condition = try Condition.parse(
      text, find: { $0 == "left" ? [device] : [] }, unknown: { Failure(.usage, $0) })[0]
    return house.truth(of: condition, at: .at(time))
  }

  @Test(
    arguments: [
      ("left closed for 10s", 50), ("left stopped", 50), ("left not closed for 60s", 110),
    ] as [(String, Seconds)])
  func whatRestsOnTheAssumptionCannotBeTold(text: String, time: Seconds) throws {
    guard case .cannotTell(let reason) = try truth(text, at: time) else {
      Issue.record("it was told")
      return
    }
    #expect(reason.contains("assume_closed"))
  }

  @Test func whatWasMeasuredOrAcceptedCan() throws {
    #expect(try truth("left not closed for 60s", at: 160) == .yes)
    #expect(try truth("left closed for 10s", at: 50, accepting: true) == .yes)
    #expect(
      try truth("left not closed for 60s", at: 110, accepting: true)
        == .no("that has held for only 10 s", until: 160))
  }
}
