import GarageCore
import Testing

@Suite struct ExternalPressTests {
  /// A watcher's view of one door, with a clock that the test turns.
  private struct Lookout {
    var ledger = DoorLedger()
    var now = Instant(uptime: 100, wall: 1_800_000_000)
    var witness: ExternalPressTracker
    private var house: House

    init(_ state: String, isDirectional: Bool = false) {
      let payloads: [DoorVerb: Payload] = [.open: "OPEN", .close: "CLOSE", .stop: "STOP"]
      var door = Door(actuator: Door.Actuator(topic: Topic("set"), payloads: payloads))
      door.isDirectional = isDirectional
      var device = Device("left", .door(door), sources: [Source(Topic("state"))])
      device.request = Publication("query", to: Topic("set"))
      witness = ExternalPressTracker(device, id: "watcher")
      house = House([device], hearsCommands: true)
      witness.startListening(at: now)
      hear(state, on: "state", retained: true)
    }

    var movement: Press? { ledger.movement(at: now) }

    mutating func hear(_ text: String, on topic: String, retained: Bool = false) {
      let message = Message(topic: Topic(topic), payload: Array(text.utf8), isRetained: retained)
      for event in house.receive(message, at: now) {
        if case .state(let report) = event {
          var seen = report.status.observation
          seen.asOf = now.uptime
          witness.see(seen, after: report.changedFrom?.door, ledger: &ledger, at: now)
        }
        if case .commandHeard(_, let message) = event {
          witness.hear(message, ledger: &ledger, at: now)
        }
      }
    }

    /// What garagectl writes before it sends.
    mutating func press(_ verb: DoorVerb, from state: DoorState) {
      ledger.begin(
        Press(id: "own", verb: verb, time: now, travelTime: 25, from: DoorObservation(state)), .push
      )
    }

    mutating func pass(_ time: Double) {
      now = now + time
      witness.settle(roundTripFrom: now.uptime, ledger: &ledger, at: now)
    }
  }

  @Test(arguments: [
    ("OPEN", DoorVerb.open), ("CLOSE", .trigger), ("", .trigger), ("STOP", .trigger),
  ])
  func somebodyElsesPressStartsTheTravelTime(payload: String, verb: DoorVerb) {
    var lookout = Lookout("closed")
    lookout.hear(payload, on: "set")
    lookout.pass(24)
    #expect(lookout.movement?.verb == verb)
    lookout.pass(1)
    #expect(lookout.movement == nil)
  }

  @Test func aRequestOrARetainedCommandIsNoPress() {
    var lookout = Lookout("closed")
    lookout.hear("query", on: "set")
    lookout.hear("OPEN", on: "set", retained: true)
    #expect(lookout.ledger.last == nil)
  }

  @Test(arguments: [0.01, 20, 600]) func ourOwnPressIsNotForeignHoweverLate(lag: Double) {
    var lookout = Lookout("closed")
    lookout.press(.open, from: .closed)
    let written = lookout.ledger.last
    lookout.pass(lag)
    lookout.hear("OPEN", on: "set")
    #expect(lookout.ledger.last == written)
    lookout.hear("OPEN", on: "set")
    #expect(lookout.movement?.time == lookout.now)
    #expect(lookout.movement?.id != "own")
  }

  @Test func whatCameBeforeOurPressSaysNothingOfIt() {
    var lookout = Lookout("closed")
    lookout.press(.close, from: .open)
    lookout.hear("OPEN", on: "set")
    for state in ["opening", "open"] { lookout.hear(state, on: "state") }
    lookout.hear("CLOSE", on: "set")
    lookout.pass(3)
    #expect(lookout.movement?.id == "own")
  }

  @Test func twoWatchersNoteOnePress() {
    var (first, second) = (Lookout("closed"), Lookout("closed"))
    first.hear("anything", on: "set")
    second.ledger = first.ledger
    second.pass(0.1)
    second.hear("anything", on: "set")
    #expect(second.ledger.last == first.ledger.last && first.ledger.last != nil)
    #expect(second.ledger.belief.poses == first.ledger.belief.poses)
    #expect(abs(second.ledger.belief.restsBy - first.ledger.belief.restsBy) < 0.001)
  }

  @Test func oneReedSwitchLeavingTheBottomStartsTheTravelTime() {
    var lookout = Lookout("closed")
    lookout.hear("open", on: "state")
    #expect(lookout.ledger.movementEnd(at: lookout.now) == lookout.now.uptime + 25)
  }

  @Test(arguments: [0.25, 1]) func ourOwnOpenExplainsLeavingTheBottom(delay: Double) {
    var lookout = Lookout("closed")
    lookout.press(.open, from: .closed)
    let expected = lookout.movement
    lookout.hear("OPEN", on: "set")
    lookout.pass(delay)
    lookout.hear("open", on: "state")
    lookout.pass(3)
    #expect(lookout.movement == expected)
    #expect(lookout.ledger.movementEnd(at: lookout.now) == 100 + delay + 25)
  }

  @Test func bouncingOffTheBottomStartsTheTravelAgain() {
    var lookout = Lookout("open")
    lookout.press(.close, from: .open)
    lookout.hear("CLOSE", on: "set")
    lookout.pass(20)
    for state in ["closed", "open"] { lookout.hear(state, on: "state") }
    #expect(lookout.ledger.movementEnd(at: lookout.now) == lookout.now.uptime + 25)
  }

  @Test func aDoorThatSaysOpeningIsAtRestWhenItSaysOpen() {
    var lookout = Lookout("closed")
    for state in ["opening", "open"] { lookout.hear(state, on: "state") }
    #expect(lookout.ledger.movementEnd(at: lookout.now) == nil)
  }

  @Test func aDoorComesToRestOnceItHasSettled() {
    var lookout = Lookout("closed")
    lookout.hear("OPEN", on: "set")
    for state in ["opening", "open"] { lookout.hear(state, on: "state") }
    lookout.pass(1.9)
    #expect(lookout.movement != nil)
    lookout.pass(0.2)
    #expect(lookout.movement == nil)
    #expect(lookout.ledger.last?.verdict == .confirmed)
  }

  @Test func aDirectionalDoorIgnoresWordsThatChangeNothing() {
    var lookout = Lookout("open", isDirectional: true)
    lookout.hear("STOP", on: "set")
    #expect(lookout.ledger.last == nil)
    lookout.press(.close, from: .open)
    for _ in 1...2 { lookout.hear("CLOSE", on: "set") }
    #expect(lookout.movement?.id == "own")
  }
}
