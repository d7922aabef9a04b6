import GarageConfig
import GarageCore
import GarageKeys
import JSON
import TestKit
import Testing

struct ControlTests {
  private static let topic = Topic("lamp/set")
  private let lamp = Device("lamp", .switch(Switch(commandTopic: topic, payloadOn: "ON")))
  private let fan = Device("fan", .slider(Slider(commandTopic: topic)))

  @Test(arguments: [
    (0.0, 100.0, 1.0, "42.6", "43"), (0, 100, 5, "37", "35"), (0, 1, 0.1, "0.3", "0.3"),
    (0, 99, 10, "99", "99"), (-20, 20, 0.5, "-3.4", "-3.5"), (0.5, 9.5, 1, "9.5", "9"),
    (-5, 5, 1, "-0.2", "0"),
  ])
  func aSliderSendsItsNearestStep(
    low: Double, high: Double, step: Double, typed: String, sent: String
  ) throws {
    let slider = Slider(commandTopic: Self.topic, range: low...high, step: step)
    let device = Device("fan", .slider(slider))
    var machine = ControlMachine(try ControlCommand(setting: typed, of: device), for: device)
    #expect(machine.decide(from: .waiting) == .send(Publication(sent, to: Self.topic)))
  }

  @Test(arguments: ["101", "-1", "nan", "inf", "0x10", "", "on"])
  func aSliderRefusesWhatIsNotInItsRange(text: String) {
    #expect(throws: Failure(.usage, "fan cannot be \"\(text)\"; use a number from 0 to 100")) {
      try ControlCommand(setting: text, of: fan)
    }
  }

  @Test func onlyTheDeviceConfirms() {
    var machine = ControlMachine(.toggle, for: lamp)
    #expect(
      machine.decide(from: .known(.power(isOn: false))) == .send(Publication("ON", to: Self.topic)))
    #expect(machine.commandEnded(.delivered) == nil)
    #expect(machine.observe(.known(.power(isOn: false))) == nil)
    #expect(machine.giveUp() == .unconfirmed("on", .known(.power(isOn: false))))
    #expect(machine.observe(.known(.power(isOn: true))) == .confirmed("on"))
  }

  @Test func aSliderIsConfirmedWithinHalfAStep() {
    var machine = ControlMachine(.slide(to: 50), for: fan)
    _ = machine.decide(from: .known(.number(0)))
    #expect(machine.observe(.known(.number(49))) == nil)
    #expect(machine.observe(.known(.number(49.8))) == .confirmed("49.8"))
  }

  @Test func aStateThatAlreadyHoldsNeedsNoReport() {
    var machine = ControlMachine(.turn(on: true), for: lamp)
    _ = machine.decide(from: .known(.power(isOn: true)))
    #expect(machine.commandEnded(.delivered) == .unchanged("on"))
  }

  @Test(arguments: [(ControlCommand.turn(on: true), DeviceState.offline), (.toggle, .waiting)])
  func nothingIsSentBlind(order: ControlCommand, condition: DeviceState) {
    var machine = ControlMachine(order, for: lamp)
    #expect(machine.decide(from: condition) == .finish(.noState(condition)))
  }
}

struct SceneTests {
  private let start = Instant(uptime: 100, wall: 0)

  private func scene(_ steps: JSONValue) throws -> Scene {
    let config = try Config([
      "scenes": [["name": "night", "steps": steps]],
      "doors": [["name": "left", "state_topic": "s", "command_topic": "c"]],
      "switches": [["name": "hall lamp"]],
    ])
    return try #require(try config.device(named: "night").scene)
  }

  @Test func goesOnAfterAFailureAndEndsWithTheHighestCode() throws {
    let scene = try scene(["set Hall Lamp off", "close left"])
    var machine = SceneMachine(scene, named: "night", timeout: 5, at: start)
    #expect(scene.steps.map(\.label) == ["set hall lamp off", "close left"])
    #expect(machine.next(at: start) == .run(scene.steps[0]))
    machine.stepEnded(.unconfirmed)
    #expect(machine.next(at: start + 10) == .run(scene.steps[1]))
    machine.stepEnded(.done)
    #expect(
      machine.next(at: start + 40) == .finish(.unconfirmed, message: "night: 1 of 2 steps done"))
  }

  @Test func theTimeThatALoginTakesIsNoStall() throws {
    let scene = try scene(["close left", "set hall lamp off"])
    var machine = SceneMachine(scene, named: "night", timeout: 5, login: UserCheck(), at: start)
    _ = machine.next(at: start)
    machine.stepEnded(.done)
    #expect(machine.next(at: start + 29 + 27) == .run(scene.steps[1]))
  }

  @Test(arguments: [true, false])
  func movesNoDoorAfterAStallOrACancel(isStalled: Bool) throws {
    let scene = try scene(["set hall lamp off", "close left"])
    var machine = SceneMachine(scene, named: "night", timeout: 5, at: start)
    _ = machine.next(at: start)
    machine.stepEnded(.done)
    if !isStalled { machine.interrupt() }
    let reason = isStalled ? "the program was held up for too long" : "it was cancelled"
    #expect(
      machine.next(at: start + (isStalled ? 60 : 1))
        == .finish(.refused, message: "night: 1 of 2 steps done; 1 left out, as \(reason)"))
  }

  @Test(arguments: [
    ("close lef", "did you mean left?"), ("set left open", "use open, close, stop or trigger"),
    ("stop left", "no payload_stop"), ("trigger night", "cannot run a scene"),
    ("left", "write open, close"), ("set hall lamp 7", "use on, off or toggle"),
  ])
  func aBadStepIsAFaultOfTheConfig(step: String, advice: String) {
    let problem = thrown(ConfigProblem.self) { try scene([.string(step)]) }
    #expect(problem?.text.contains(advice) == true)
  }
}
