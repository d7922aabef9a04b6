import GarageCore
import Testing

@Suite struct ExternalPressTests {
  /// A watcher's view of one door, with a clock that the test turns.
  private struct Lookout {
    var note = DoorNote()
    var now = Instant(uptime: 100, wall: 1_800_000_000)
    var witness: ExternalPressTracker
    private var house: House

    init(_ state: String, isDirectional: Bool = false) throws {
      let payloads: [DoorVerb: Payload] = [.open: "OPEN", .close: "CLOSE", .stop: "STOP"]
      var door = Door(actuator: Door.Actuator(topic: Topic("set"), payloads: payloads))
      door.isDirectional = isDirectional
      var device = Device("left", .door(door), sources: [Source(Topic("state"))])
      device.request = Publication("query", to: Topic("set"))
      witness = try #require(ExternalPressTracker(device, id: "watcher"))
      house = House([device], hearsCommands: true)
      witness.startListening(at: now)
      hear(state, on: "state", retained: true)
    }

    var movement: Press? { note.movement(at: now) }

    mutating func hear(_ text: String, on topic: String, retained: Bool = false) {
      let message = Message(topic: Topic(topic), payload: Array(text.utf8), isRetained: retained)
      for event in house.receive(message, at: now) {
        if case .state(let report) = event { witness.see(report, note: &note, at: now) }
        if case .commandHeard(_, let message) = event {
          witness.hear(message, note: &note, at: now)
        }
      }
    }

    /// What garagectl writes before it sends.
    mutating func press(_ verb: DoorVerb, from state: DoorState) {
      note.record(Press(id: "own", verb: verb, time: now, travelTime: 25, origin: state), at: now)
    }

    mutating func pass(_ time: Double) {
      now = now + time
      witness.settle(roundTripFrom: now.uptime, note: &note, at: now)
    }
  }

  @Test(arguments: [
    ("OPEN", DoorVerb.open), ("CLOSE", .trigger), ("", .trigger), ("STOP", .trigger),
  ])
  func somebodyElsesPressStartsTheTravelTime(payload: String, verb: DoorVerb) throws {
    var lookout = try Lookout("closed")
    lookout.hear(payload, on: "set")
    lookout.pass(24)
    #expect(lookout.movement?.verb == verb)
    lookout.pass(1)
    #expect(lookout.movement == nil)
  }

  @Test func aRequestOrARetainedCommandIsNoPress() throws {
    var lookout = try Lookout("closed")
    lookout.hear("query", on: "set")
    lookout.hear("OPEN", on: "set", retained: true)
    #expect(lookout.note.last == nil)
  }

  @Test(arguments: [0.01, 20, 600]) func ourOwnPressIsNotForeignHoweverLate(lag: Double) throws {
    var lookout = try Lookout("closed")
    lookout.press(.open, from: .closed)
    let written = lookout.note
    lookout.pass(lag)
    lookout.hear("OPEN", on: "set")
    #expect(lookout.note == written)
    lookout.hear("OPEN", on: "set")
    #expect(lookout.movement?.time == lookout.now)
    #expect(lookout.movement?.id != "own")
  }

  @Test func whatCameBeforeOurPressSaysNothingOfIt() throws {
    var lookout = try Lookout("closed")
    lookout.press(.close, from: .open)
    lookout.hear("OPEN", on: "set")
    for state in ["opening", "open"] { lookout.hear(state, on: "state") }
    lookout.hear("CLOSE", on: "set")
    lookout.pass(3)
    #expect(lookout.movement?.id == "own")
  }

  @Test func twoWatchersNoteOnePress() throws {
    var (first, second) = (try Lookout("closed"), try Lookout("closed"))
    first.hear("anything", on: "set")
    second.note = first.note
    second.pass(0.1)
    second.hear("anything", on: "set")
    #expect(second.note == first.note)
  }

  @Test func oneReedSwitchLeavingTheBottomStartsTheTravelTime() throws {
    var lookout = try Lookout("closed")
    lookout.hear("open", on: "state")
    lookout.pass(24)
    #expect(lookout.movement?.verb == .open)
  }

  @Test(arguments: [(0.25, 25.0), (1, 26)])
  func ourOwnOpenExplainsLeavingTheBottom(delay: Double, travelTime: Double) throws {
    var lookout = try Lookout("closed")
    lookout.press(.open, from: .closed)
    var expected = lookout.movement
    expected?.travelTime = travelTime
    lookout.hear("OPEN", on: "set")
    lookout.pass(delay)
    lookout.hear("open", on: "state")
    lookout.pass(3)
    #expect(lookout.movement == expected)
  }

  @Test func bouncingOffTheBottomStartsTheTravelAgain() throws {
    var lookout = try Lookout("open")
    lookout.press(.close, from: .open)
    lookout.hear("CLOSE", on: "set")
    lookout.pass(20)
    for state in ["closed", "open"] { lookout.hear(state, on: "state") }
    lookout.pass(24)
    #expect(lookout.movement?.id == "own")
  }

  @Test func aDoorThatSaysOpeningNeedsNoNote() throws {
    var lookout = try Lookout("closed")
    for state in ["opening", "open"] { lookout.hear(state, on: "state") }
    #expect(lookout.note.last == nil)
  }

  @Test func aDoorComesToRestOnceItHasSettled() throws {
    var lookout = try Lookout("closed")
    lookout.hear("OPEN", on: "set")
    for state in ["opening", "open"] { lookout.hear(state, on: "state") }
    lookout.pass(1.9)
    #expect(lookout.movement != nil)
    lookout.pass(0.2)
    #expect(lookout.movement == nil)
    #expect(lookout.note.last?.isConfirmed == true)
  }

  @Test func aDirectionalDoorIgnoresWordsThatChangeNothing() throws {
    var lookout = try Lookout("open", isDirectional: true)
    lookout.hear("STOP", on: "set")
    #expect(lookout.note.last == nil)
    lookout.press(.close, from: .open)
    for _ in 1...2 { lookout.hear("CLOSE", on: "set") }
    #expect(lookout.movement?.id == "own")
  }
}
