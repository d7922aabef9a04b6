import GarageCore
import JSON
import SimulatedWorld
import TestKit
import Testing
import TextKit

/// `--if` on commands, and `if` and `between` on alerts.
@Suite struct ConditionTests {
  let home = Household()
  let presses: () -> [String]

  init() {
    presses = home.listen(to: "left/set")
    configure()
  }

  private func configure(_ keys: JSONValue = [:], alert: JSONValue? = nil) {
    home.configure([
      "doors": [home.door("left", "open", keys)], "notifiers": [Household.hook],
      "sensors": [
        ["name": "hall pir", "state_topic": "pir", "map": ["ON": "detected", "OFF": "clear"]],
        ["name": "heat"], ["name": "mode"],
      ],
      "buttons": [["name": "bell", "command_topic": "bell"]],
      "scenes": [["name": "night", "steps": ["trigger bell", "close left"]]],
      "alerts": .array(alert.map { [$0] } ?? []),
    ])
  }

  private func close(if conditions: String...) throws -> ExitCode? {
    var command = DoorCommand(.close)
    command.isForced = true
    let run = try home.begin(.door(command), ["left"], waits: false, if: conditions)
    home.world.run(for: 60) { run.hasEnded }
    return run.codes.first
  }

  @Test(arguments: [
    ("hall pir clear", "OFF" as String?, ExitCode.done), ("HALL PIR OFF", "OFF", .done),
    ("hall pir clear", "ON", .refused), ("hall pir clear", nil, .noState),
    ("hall pir not detected", nil, .noState), ("hall pir not detected", "OFF", .done),
    ("hall pir not detcted", "ON", .usage), ("hall pir detcted", "detcted", .done),
    ("hall pir above 3", "ON", .noState), ("hall pir below -1.5", "-2", .done),
    ("hall pir clear for 1s", "OFF", .noState),
  ])
  func aCommandNeedsItsConditionToBeTrue(text: String, said: String?, code: ExitCode) throws {
    home.broker.retained["pir"] = said
    #expect(try close(if: text) == code)
    #expect(presses().count == (code == .done ? 1 : 0))
  }

  @Test(arguments: [
    "left", "lefty open", "left opne", "left above 3", "heat above warm", "left open for ever",
    "heat not 5 for 1m", "left obstructed", "bell on", "heat not above 3", "heat is not BELOW 3",
    "heat not >3", "mode not home or away",
  ])
  func aConditionThatMakesNoSenseIsRefused(text: String) {
    let failure = thrown(Failure.self) { try close(if: text) }
    #expect(failure?.code == .usage)
  }

  @Test func forIsTrueOnlyIfAWatcherWasConnectedThroughout() throws {
    home.broker.retained["pir"] = "OFF"
    try home.watch()
    let both = { try close(if: "left open for 30m", "hall pir clear for 10m") }
    home.pass(1700)
    #expect(try both() == .noState)
    home.say("pir", "ON")
    home.say("pir", "OFF")
    home.pass(590)
    #expect(try both() == .refused)
    home.pass(20)
    #expect(try both() == .done && presses() == ["CLOSE"])
    home.broker.restart(with: home.broker.retained)
    home.pass(60)
    #expect(try both() == .noState && presses() == ["CLOSE"])
  }

  @Test func openIncludesStoppedAndStuck() throws {
    try home.watch()
    home.pass(60)
    home.say("left/state", "stopped")
    #expect(try close(if: "left not open") == .refused)
    #expect(try close(if: "left open for 1m") == .done)
    home.say("left/state", "closing")
    home.pass(20)
    let stuck = try #require(
      try home.watch().program.workspace.config.conditions(in: "left open").first)
    var status = DeviceStatus(stuck.device, .known(.door(.closing)))
    #expect(stuck.truth(of: status, at: home.now) != .yes)
    status.isStuck = true
    #expect(stuck.truth(of: status, at: home.now) == .yes)
  }

  @Test func aNumberMayWanderInsideItsLimit() throws {
    try home.watch()
    home.say("heat", "9")
    for step in 0..<400 { home.say("heat", "\(Double(step * 7 % 50) / 10)") }
    #expect(try close(if: "heat below 5 for 210") == .refused)
    #expect(try close(if: "heat below 4.9 for 60") == .refused)
    #expect(try close(if: "heat below 5 for 190") == .done)
  }

  @Test(arguments: [(DeviceCommand.door(DoorCommand(.close)), "left"), (.scene, "night")])
  func aMomentOfMotionDuringTheWarningCallsTheCloseOff(command: DeviceCommand, name: String) throws
  {
    let buzzer = home.listen(to: "buzzer")
    home.broker.retained["pir"] = "OFF"
    configure(["close_warning": ["topic": "buzzer", "payload_off": "OFF"]])
    let run = try home.begin(command, [name], if: ["hall pir clear"])
    home.pass(3)
    for said in ["ON", "OFF"] { home.broker.publish("pir", said, retain: true) }
    home.pass(10)
    #expect(run.codes == [.refused] && buzzer() == ["ON", "OFF"] && presses() == [])
  }

  @Test func aFalseConditionGivesNoWarningAndPressesNoButton() throws {
    let (buzzer, bell) = (home.listen(to: "buzzer"), home.listen(to: "bell"))
    home.broker.retained["pir"] = "ON"
    configure(["close_warning": ["topic": "buzzer"]])
    let button = try home.begin(.control(.press), ["bell"], if: ["hall pir clear"])
    #expect(try close(if: "hall pir clear") == .refused)
    #expect(button.codes == [.refused] && buzzer() == [] && bell() == [])
  }

  @Test(arguments: [nil, 0.2])
  func anAlertWaitsForItsCondition(retainedDelay: Seconds?) throws {
    home.broker.retained["mode"] = "home"
    home.broker.retainedDelay = retainedDelay
    configure(alert: ["device": "left", "state": "open", "if": "mode away"])
    try home.watch("heat")
    home.pass(10)
    home.broker.restart(with: home.broker.retained)
    home.pass(60)
    #expect(home.told == [])
    home.say("mode", "away")
    #expect(home.told == ["alert left"])
  }

  @Test func anIfThatCannotTellDoesNotSilence() throws {
    configure(alert: ["device": "left", "state": "open", "if": "mode away"])
    try home.watch()
    home.pass(2)
    #expect(home.told == ["alert left"])
  }

  @Test func anAlertComesWhenItsConditionHasLasted() throws {
    home.broker.retained["mode"] = "home"
    configure(alert: ["device": "left", "state": "open", "if": "mode away for 10m"])
    try home.watch()
    home.say("mode", "away")
    home.pass(599)
    #expect(home.told == [])
    home.pass(1)
    #expect(home.told == ["alert left"])
  }

  @Test func anAlertWaitsForItsWindow() throws {
    let time = { (delay: Seconds) in Timestamp(home.machine.wallOffset + delay).timeOfDay.prefix(5)
    }
    let window = "\(time(600))-\(time(1200))"
    configure(alert: ["device": "left", "state": "open", "repeat": 250, "between": .string(window)])
    try home.watch()
    home.pass(595)
    #expect(home.told == [])
    home.pass(3600)
    #expect(home.told == ["alert left", "reminder left", "reminder left"])
  }

  @Test(arguments: [("obstructed", "beam", "obstructed"), ("stuck", "left/state", "closing")])
  func aDoorInTroubleAlerts(state: String, topic: String, payload: String) throws {
    configure(["obstruction_topic": "beam"], alert: ["device": "left", "state": .string(state)])
    try home.watch()
    home.say(topic, payload)
    home.pass(11)
    home.say(topic, topic == "beam" ? "clear" : "closed")
    home.pass(3)
    #expect(home.told == ["alert left", "clear left"])
  }

  @Test func aPatternFollowsDevicesThatAreAddedLater() throws {
    func configure(_ names: [String]) {
      home.configure([
        "doors": [home.door("door-battery")], "notifiers": [Household.hook],
        "sensors": .array(names.map { ["name": .string($0)] }),
        "alerts": [["device": "*-battery", "below": 20]],
      ])
    }
    for name in ["a-battery", "b-battery", "battery"] { home.broker.retained[name] = "12" }
    configure(["a-battery", "battery"])
    try home.watch()
    configure(["a-battery", "battery", "b-battery"])
    home.pass(5)
    #expect(home.told == ["alert a-battery", "alert b-battery"])
  }
}
