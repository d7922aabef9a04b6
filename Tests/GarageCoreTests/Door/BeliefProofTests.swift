import Testing
import TextKit

@testable import GarageCore

/// Visits every pair of true door and ledger that presses, jams and time can reach under the three
/// assumptions. The true door shares no code with the model.
@Suite struct BeliefProofTests {
  @Test(arguments: Sensor.allCases, Motor.allCases)
  func theTrueDoorIsAlwaysInTheBelief(sensor: Sensor, motor: Motor) throws {
    var queue = [0, TrueDoor.top].map { Situation(TrueDoor(height: $0), sensor, motor) }
    var visited = Set(queue.map(\.key))
    var sent: Set<DoorVerb> = []
    while let situation = queue.popLast() {
      try #require(visited.count < 20_000, "the model is not finite")
      for next in try situation.successors() {
        try #require(next.fault == nil, "\(next.story)")
        if let verb = next.ledger.last?.verb { sent.insert(verb) }
        if visited.insert(next.key).inserted { queue.insert(next, at: 0) }
      }
    }
    // Rules that refused everything would be right too.
    #expect(sent.isSuperset(of: [.open, .close, .trigger]) && visited.count > 50)
  }

  enum Sensor: CaseIterable {
    case words, wordsThatTheConfigOmits, bottomSwitch, topSwitch, bothSwitches, position
  }

  enum Motor: CaseIterable {
    case stopsOnAPress, reversesOnAPress, directional
  }
}

/// A door that moves one step in each tick.
private struct TrueDoor: Hashable {
  static let top = 3

  var height: Int
  var way = 0
  var lastWay: Int

  init(height: Int) { (self.height, lastWay) = (height, height == 0 ? -1 : 1) }

  var pose: DoorPose {
    switch (height, way) {
    case (0, 0): .closed
    case (0, _): .leavingBottom
    case (Self.top, 0): .open
    case (Self.top, _): .leavingTop
    default: way == 0 ? .midway : way > 0 ? .rising : .falling
    }
  }

  mutating func go(_ direction: Int) {
    way = (0...Self.top).contains(height + direction) ? direction : 0
    if way != 0 { lastWay = way }
  }

  mutating func press(reverses: Bool) {
    let next = height == 0 ? 1 : height == Self.top ? -1 : -lastWay
    go(way == 0 ? next : way < 0 && reverses ? 1 : 0)
  }

  mutating func tick() {
    height += way
    go(way)
  }
}

private struct Situation {
  private static let tick: Seconds = 2
  private static let travelTime: Seconds = 8

  private var door: TrueDoor
  private let sensor: BeliefProofTests.Sensor
  private let motor: BeliefProofTests.Motor
  private let device: Device
  private(set) var ledger = DoorLedger()
  private var now = Instant.at(100)
  private var said: DoorState?
  /// A halt that only the end of the travel time will show.
  private var isJamUnseen = false
  private(set) var story: [String] = []
  private(set) var fault: String?

  init(_ door: TrueDoor, _ sensor: BeliefProofTests.Sensor, _ motor: BeliefProofTests.Motor) {
    (self.door, self.sensor, self.motor) = (door, sensor, motor)
    let level = PayloadMap([("ON", true), ("OFF", false)])
    device = .door {
      ($0.travelTime, $0.isDirectional) = (Self.travelTime, motor == .directional)
      $0.reportsMovement = sensor == .words
      if sensor == .topSwitch { $0.sense = .endSwitches([level]) }
      if sensor == .bothSwitches { $0.sense = .endSwitches([level, level]) }
      if sensor == .position { $0.sense = .position }
    }
    look()
  }

  /// All that its future depends on.
  var key: String {
    let press = ledger.movement(at: now).map {
      "\($0.verb) \($0.origin.state) \($0.end - now.uptime)"
    }
    return [
      "\(door) \(isJamUnseen) \(ledger.belief.poses.map(\.rawValue).sorted())",
      "\(max(-Self.travelTime, ledger.belief.restsBy - now.uptime)) \(ledger.learnedSensing?.rawValue ?? "")",
      "\(press ?? "") \(min(2, ledger.failedCloses.count)) \(ledger.last?.time == now)",
    ].joined()
  }

  func successors() throws -> [Situation] {
    var all = [after("a tick") { $0.pass(1) }]
    for verb in DoorVerb.allCases { all.append(try after("\(verb)") { try $0.ask(verb) }) }
    all.append(try after("trigger --again") { try $0.ask(.trigger, again: true) })
    if door.way != 0, door.height > 0, door.height < TrueDoor.top, canShowJam {
      all.append(after("a jam") { ($0.door.way, $0.isJamUnseen) = (0, true) })
    }
    let isAtAnEnd = door.pose == .closed || door.pose == .open
    guard isAtAnEnd, ledger.movementEnd(at: now) == nil else { return all }
    // A press that nothing shows has time to run its course. Any other may be just now.
    all.append(
      after("the remote") {
        $0.door.press(reverses: false)
        let before = $0.observation.state
        $0.pass(1)
        if $0.observation.state == before { $0.pass(TrueDoor.top) }
      })
    if ledger.belief.poses.count == 1 {
      all.append(
        after("the remote, with nobody listening") {
          $0.door.press(reverses: false)
          $0.pass(4, isHeard: false)
        })
    }
    return all
  }

  /// Whether the sensors will show that the door has not got to the end that it is bound for.
  private var canShowJam: Bool {
    sensor == .bottomSwitch
      ? door.way < 0 && ledger.belief.heading(at: now) == .closing
      : sensor == .topSwitch ? door.way > 0 && !ledger.belief.poses.contains(.falling) : true
  }

  private var observation: DoorObservation {
    let end: DoorState? = door.height == 0 ? .closed : door.height == TrueDoor.top ? .open : nil
    let between: DoorState =
      switch sensor {
      case .words, .wordsThatTheConfigOmits:
        door.way == 0 ? .stopped : door.way > 0 ? .opening : .closing
      case .bottomSwitch: .open
      case .topSwitch: .closed
      case .bothSwitches, .position: .stopped
      }
    let state = end ?? between
    return DoorObservation(state, device.door?.sense.marks(of: state) ?? [], heard: now.uptime)
  }

  private func after(_ event: String, _ change: (inout Situation) throws -> Void) rethrows
    -> Situation
  {
    var next = self
    next.story.append(event)
    try change(&next)
    next.look()
    next.isJamUnseen = next.isJamUnseen && next.ledger.belief.mayMove(at: next.now)
    if next.observation.isSurelyClosed, next.door.height > 0 { next.fault = "an untrue closed" }
    if !next.isJamUnseen, !next.ledger.belief.poses(at: next.now).contains(next.door.pose) {
      next.fault = "\(next.door.pose) is not among \(next.ledger.belief.poses)"
    }
    if let fault = next.fault { next.story.append(fault) }
    return next
  }

  private mutating func look() {
    let seen = observation
    ledger.observe(seen, after: said == seen.state ? nil : said, of: device.door ?? Door(), at: now)
    said = seen.state
  }

  private mutating func pass(_ ticks: Int, isHeard: Bool = true) {
    for _ in 0..<ticks {
      now = now + Self.tick
      door.tick()
      if isHeard { look() } else { said = nil }
    }
  }

  private mutating func ask(_ verb: DoorVerb, again: Bool = false) throws {
    // A second press into a jam that has not shown yet hides it for good.
    guard !isJamUnseen || (!again && verb != .stop) else { return }
    var command = DoorCommand(verb)
    (command.waits, command.pressesAgain) = (false, again)
    var machine = try DoorMachine(
      command, for: device, id: "\(story.count)", deadline: now.uptime + 5, now: now)
    machine.observe(observation, at: now)
    machine.linksCaughtUp(asked: now.uptime, answered: now.uptime)
    guard machine.advance(ledger: &ledger, at: now) == .claim else { return }
    let way = [.open: 1, .close: -1, .stop: 0][verb]
    if motor == .directional, let way {
      door.go(way)
    } else {
      door.press(reverses: motor == .reversesOnAPress)
    }
    isJamUnseen = false
    // An opener that reverses cannot be stopped on its way down; the command then exits 6.
    guard let way, verb != .stop || motor != .reversesOnAPress else { return }
    let isThere = door.way == 0 && door.height == (way > 0 ? TrueDoor.top : 0)
    if door.way != way, !isThere { fault = "\(verb) sent it the wrong way" }
  }
}
