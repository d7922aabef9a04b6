import GarageCore
import Testing
import TextKit

/// What is believed when outages, retained messages and a watcher tell different stories.
@Suite struct DoubtTests {
  private var device = Device.door()

  init() {
    let words = PayloadMap([("online", true), ("offline", false)])
    device.availability = [Indicator(Source(Topic("a")), words: words)]
    var door = Door()
    door.obstructions = [
      Indicator(Source(Topic("o")), words: PayloadMap([("obstructed", true), ("clear", false)]))
    ]
    device.role = .door(door)
  }

  private func warnings(in events: [Event]) -> [String] {
    events.compactMap { if case .warning(let text, _) = $0 { text } else { nil } }
  }

  @Test(arguments: [("open", "open"), ("closed", "unknown")])
  func aLiveStateOutlastsAnOutageOnlyIfTheBrokerRetainsIt(retained: String, state: String) {
    var house = House([device])
    house.hear("open")
    for word in ["offline", "online"] { house.hear(word, on: "a") }
    #expect(house.state == "unknown")
    house.hear(retained, retained: true)
    #expect(house.state == state)
  }

  @Test func aWatchersAnswerDoesNotOutliveWhatTheDeviceSaidAfterIt() throws {
    var (watcher, asker) = (House([device]), House([device]))
    watcher.hear("open")
    let reading = try #require(watcher.sharedReading(of: device.name, at: .at(1)))
    asker.hear("closing", at: 2)
    asker.hear("offline", on: "a", at: 3)
    _ = asker.adopt(reading, for: device.name, at: .at(4))
    asker.hear("online", on: "a", at: 5)
    #expect(asker.state == "unknown")
  }

  @Test func anAnswerFromBeforeAnOutageBringsNoStateBack() throws {
    var (watcher, asker) = (House([device]), House([device]))
    watcher.hear("open", at: 1)
    asker.hear("open", at: 1)
    let reading = try #require(watcher.sharedReading(of: device.name, at: .at(2)))
    asker.hear("offline", on: "a", at: 3)
    asker.hear("online", on: "a", at: 4)
    _ = asker.adopt(reading, for: device.name, at: .at(5))
    #expect(asker.state == "unknown")
  }

  @Test func aStateThatComesJustBeforeOnlineCounts() {
    var house = House([device])
    house.hear("offline", on: "a")
    house.hear("open")
    house.hear("online", on: "a")
    #expect(house.state == "open")
  }

  @Test func retainedSourcesThatDisagreeLeaveADoorUnknownUntilItSpeaks() {
    var device = device
    device.sources += ["second", "third"].map { Source(Topic($0)) }
    var house = House([device])
    house.hear("open", retained: true)
    let events = house.hear("closed", on: "second", retained: true)
    #expect(warnings(in: events).count == 1)
    house.hear("closed", on: "third", retained: true)
    #expect(house.state == "unknown")
    house.hear("open", on: "second")
    #expect(house.state == "open")
  }

  @Test(
    arguments: [
      ([], "open", false), ([("door/state", "closed")], "closed", false),
      ([("a", "offline")], "offline", false), ([("o", "obstructed")], "open", true),
      ([("door/state", "closed"), ("a", "offline"), ("a", "online")], "unknown", false),
      ([("door/state", "nonsense")], "unknown", false), ([("door/state", "")], "open", false),
      ([("a", "offline"), ("a", "")], "open", false),
    ] as [([(String, String)], String, Bool)])
  func aWatcherKnowsBetterThanTheBroker(news: [(String, String)], state: String, isObstructed: Bool)
    throws
  {
    var asker = House([device])
    asker.hear("online", on: "a", retained: true)
    asker.hear("open", retained: true)
    var watcher = asker
    for (topic, payload) in news { watcher.hear(payload, on: topic) }
    let reading = try #require(watcher.sharedReading(of: device.name, at: .at(1)))
    var informed = asker
    _ = asker.adopt(reading, for: device.name, at: .at(1))
    #expect(asker.state == state && asker.statuses[0].isObstructed == isObstructed)

    for (topic, payload) in [("a", "online"), ("o", "clear"), ("door/state", "stopped")] {
      informed.hear(payload, on: topic)
    }
    _ = informed.adopt(reading, for: device.name, at: .at(1))
    #expect(informed.state == "stopped" && !informed.statuses[0].isObstructed)
  }

  @Test(arguments: [("open", ["open"]), ("closed", [])])
  func noRetainedWordIsReportedBeforeTheOthersAreIn(second: String, reported: [String]) {
    var device = device
    device.sources.append(Source(Topic("second")))
    var house = House([device])
    house.awaitRetained()
    let events =
      house.hear("open", retained: true) + house.hear(second, on: "second", retained: true)
      + house.catchUp(at: .at(1)) + house.advance(to: .at(1.3))
    let states = events.compactMap {
      if case .state(let report) = $0 { report.status.state.text } else { nil }
    }
    #expect(states == reported)
  }

  @Test(arguments: [("open", "open"), ("closed", "unknown")])
  func aDoubtIsPassedOnWhileTheDoorIsStillOffline(retained: String, state: String) throws {
    var (watcher, asker) = (House([device]), House([device]))
    watcher.hear("open")
    watcher.hear("offline", on: "a")
    asker.hear("offline", on: "a", retained: true)
    asker.hear(retained, retained: true)
    let reading = try #require(watcher.sharedReading(of: device.name, at: .at(1)))
    _ = asker.adopt(reading, for: device.name, at: .at(1))
    asker.hear("online", on: "a")
    #expect(asker.state == state)
  }

  @Test func aRestoredStateIsNotUndoneByAnotherTopic() {
    var device = device
    device.sources.append(Source(Topic("second")))
    var house = House([device])
    house.hear("open")
    for word in ["offline", "online"] { house.hear(word, on: "a") }
    house.hear("open", retained: true)
    house.hear("closed", on: "second", retained: true)
    #expect(house.state == "open")
  }

  @Test(arguments: [("ON", 1), ("0", 1), ("clear", 0)])
  func anObstructionWordThatCouldMeanEitherGetsAWarning(payload: String, count: Int) {
    var house = House([device])
    let said = warnings(in: house.hear(payload, on: "o"))
    #expect(said.count { $0.contains("payload_obstructed") } == count)
  }

  @Test func anEditKeepsTheStateUnlessItChangesHowThatIsRead() {
    var (house, edited) = (House([device]), device)
    house.hear("open")
    (edited.title, edited.availability, edited.expireAfter) = ("Left", [], 60)
    house.replaceDevices(with: [edited]) { _ in nil }
    #expect(house.state == "open" && house.devices == [edited] && house.deadline == 60)
    edited.sources = [Source(Topic("other"))]
    house.replaceDevices(with: [edited]) { _ in nil }
    #expect(house.state == "unknown")
  }
}
