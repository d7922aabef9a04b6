import GarageCore
import JSON
import Testing
import TextKit

extension House {
  @discardableResult
  mutating func hear(
    _ payload: String, on topic: String = "door/state", retained: Bool = false, at time: Seconds = 0
  ) -> [Event] {
    receive(
      Message(topic: Topic(topic), payload: Array(payload.utf8), isRetained: retained),
      at: .at(time))
  }

  var state: String { statuses[0].state.text }
}

@Suite struct HouseTests {
  @Test(arguments: [
    ("open", "open"), (" \"OPEN\"\r\n", "open"), ("\u{FEFF}Closed\0", "closed"), ("1", "unknown"),
    ("on", "unknown"), ("true", "unknown"), ("", "unknown"), ("offline", "unknown"),
  ])
  func aDoorsPayloadIsMatchedAndNeverGuessed(payload: String, state: String) {
    var house = House([.door()])
    house.hear("stopped")
    house.hear(payload)
    #expect(house.state == state)
  }

  @Test func anExactMatchComesFirstAndAnAmbiguousOneNever() {
    let words = PayloadMap([("Op", DoorState.open), ("op", .opening)])
    #expect(["Op", "op\n", "OP"].map(words.meaning) == [.open, .opening, nil])
  }

  @Test func positionsGiveOneHintAndOtherNewsChangesNothing() throws {
    var device = Device.door()
    device.sources[0].selector = .paths([try #require(JSONPath("state"))])
    var house = House([device])
    let events = house.hear("98") + house.hear("99")
    #expect(events.count == 1 && house.state == "unknown")
    guard case .warning(let hint, _)? = events.first else { throw Failure(.no, "no warning") }
    #expect(hint.contains("\"98\"") && hint.contains("json_path needs a JSON object"))
    house.hear(#"{"state":"OPEN"}"#)
    #expect(house.hear(#"{"battery":42}"#) == [] && house.state == "open")
  }

  @Test func aSensorKeepsItsValueThroughNonsense() {
    var house = House([.sensor("porch")])
    #expect(house.state == "waiting")
    house.hear("Motion\n", on: "porch")
    house.hear("", on: "porch")
    _ = house.receive(Message(topic: Topic("porch"), payload: [0xFF, 0xFE]), at: .at(0))
    #expect(house.state == "Motion")
  }

  @Test func aLostLinkLeavesOnlyASavedState() {
    var house = House([.door()])
    house.hear("open", at: 5)
    _ = house.lose(.broker, at: .at(9))
    let status = house.statuses[0]
    #expect(status.state == .unknown && status.origin == nil && status.since == nil)
    #expect(status.last?.value == "open" && status.last?.time == .at(5))
  }

  @Test func aLateRetainedMessageDoesNotUndoALiveOne() {
    var house = House([.door()])
    house.hear("open")
    house.hear("closed", retained: true)
    #expect(house.state == "open")
  }

  @Test func anyAvailabilityTopicMakesADeviceOffline() {
    var device = Device.door()
    let words = PayloadMap([("online", true), ("offline", false)])
    device.availability = ["a", "b"].map { Indicator(Source(Topic($0)), words: words) }
    var house = House([device])
    #expect(house.topics.map(\.name) == ["a", "b", "door/state"])
    house.hear("closed", retained: true)
    #expect(house.statuses[0].isOnline == nil)
    house.hear("online", on: "a")
    house.hear("offline", on: "b")
    #expect(house.state == "offline" && house.statuses[0].isOnline == false)
    house.hear("online", on: "b")
    #expect(house.state == "closed" && house.statuses[0].isOnline == true)
  }

  @Test func silenceExpiresAState() {
    var device = Device.door()
    device.expireAfter = 30
    var house = House([device])
    house.hear("open", at: 0)
    house.hear("open", at: 20)
    #expect(house.advance(to: .at(49)) == [] && house.deadline == 50)
    #expect(house.advance(to: .at(50)).count == 1 && house.state == "unknown")
  }

  @Test func aDoorIsStuckUntilItsNextState() {
    var house = House([.door()])
    house.hear("closing")
    let events = house.advance(to: .at(20))
    #expect(events == [.stuck(house.statuses[0])] && house.statuses[0].isStuck)
    #expect(house.advance(to: .at(99)) == [])
    house.hear("closed", at: 100)
    #expect(!house.statuses[0].isStuck)
  }

  @Test(arguments: [
    ("open", 900.0, 0.0, Bool?.some(true)), ("closed", 900, 900, false), ("open", 901, 901, nil),
    ("closed", 901, 901, nil),
  ])
  func sinceStartsAgainWhenNobodyLooked(
    state: String, time: Seconds, since: Seconds, hasHeld: Bool?
  ) {
    var house = House([.door()]) { _ in SavedReading("open", since: .at(0), isSinceExact: true) }
    house.hear(state, retained: true, at: time)
    #expect(house.statuses[0].since == .at(since))
    #expect(house.statuses[0].hasHeld(for: 600, at: .at(time)) == hasHeld)
  }

  @Test func aQuietWatchIsNoGap() {
    var house = House([.door()])
    house.hear("closed", at: 0)
    house.hear("open", at: 10)
    for time in stride(from: 300.0, to: 5000, by: 300) { _ = house.records(at: .at(time)) }
    house.hear("open", at: 5000)
    #expect(house.statuses[0].since == .at(10) && house.statuses[0].isSinceExact)
  }

  @Test func aSuspendIsAGap() {
    var house = House([.door()])
    house.hear("closed", at: 0)
    _ = house.lose(.broker, at: .at(5000))
    house.hear("open", retained: true, at: 5001)
    #expect(house.statuses[0].hasHeld(for: 600, at: .at(5001)) == nil)
  }

  @Test func aWatcherDoesNotOverruleAStoredReply() throws {
    var device = Device.sensor("feed")
    (device.request, device.isReplyStored) = (Publication("", to: Topic("feed/get")), true)
    var (watcher, asker) = (House([device]), House([device]))
    watcher.hear("1", on: "feed")
    _ = asker.requests(at: .at(0)) { _ in true }
    asker.hear("2", on: "feed")
    let reading = try #require(watcher.sharedReading(of: "feed", at: .at(1)))
    _ = asker.adopt(reading, for: "feed", at: .at(1))
    #expect(asker.state == "2")
  }

  @Test func aStoredReplyCountsAsRetained() {
    var device = Device.sensor("feed")
    (device.request, device.isReplyStored) = (Publication("", to: Topic("feed/get")), true)
    var house = House([device])
    #expect(house.requests(at: .at(0)) { _ in true } == [device.request])
    #expect(house.expectation(for: "feed") == .firstReport)
    house.hear("1", on: "feed")
    #expect(house.statuses[0].origin == .retained)
    #expect(house.expectation(for: "feed") == Expectation.none)
    house.hear("2", on: "feed", at: 3)
    #expect(house.statuses[0].origin == .live(.at(3)))
  }
}
