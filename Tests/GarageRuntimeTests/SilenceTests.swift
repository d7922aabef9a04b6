import GarageCore
import JSON
import SimulatedWorld
import Testing
import TextKit

/// Nothing but a snooze may keep an alert from its owner.
@Suite struct SilenceTests {
  let home = Household()

  private func configure(sensors count: Int = 0, availability: (Int) -> String = { _ in "bridge" })
  {
    let alerts: [JSONValue] = [
      ["device": "left", "state": "open"], ["device": "s*", "state": "offline"],
    ]
    home.configure([
      "doors": [home.door()], "notifiers": [Household.hook],
      "sensors": .array(
        (0..<count).map {
          ["name": .string("s\($0)"), "availability_topic": .string(availability($0))]
        }),
      "alerts": .array(count == 0 ? [alerts[0]] : alerts),
    ])
  }

  private func snooze(for length: Seconds) throws {
    let program = try Garagectl(on: home.machine)
    try program.workspace.alerts.snooze(program.workspace.config.alerts, for: length)
    program.process.kill()
  }

  @Test func aLeaderThatHangsLosesTheLead() throws {
    configure()
    let first = try home.watch().program.process
    try home.watch()
    home.pass(60)
    first.hang()
    home.say("left/state", "open")
    home.pass(8)
    home.say("left/state", "closed")
    home.pass(3)
    #expect(home.told == ["alert left", "clear left"] && home.log.contains("left is closed"))
    home.say("left/state", "stopped", retain: false)
    #expect(try home.status()?.doorState == .stopped)
    home.say("left/state", "closed")
    first.resume()
    home.pass(10)
    #expect(home.told == ["alert left", "clear left"])
  }

  @Test func oneCauseIsOneNotice() throws {
    configure(sensors: 300)
    try home.watch()
    home.say("left/state", "open")
    home.pass(3)
    home.say("bridge", "offline")
    home.pass(5)
    #expect(home.told == ["alert left", "alert 300 devices"])
    #expect(home.log.contains("left is open") && home.log.count < 30)
    #expect(home.log.contains("and 280 more changes at once (280 offline)"))
    #expect(home.log.contains { $0.hasPrefix("alert: 300 devices are offline: s0, ") })
  }

  @Test func aStormThatTricklesInLosesNoName() throws {
    configure(sensors: 600) { "a\($0)" }
    var names: [String] = []
    home.machine.programs["tell"] = { [home] launch, done in
      let event = try? JSONValue(parsing: Array(launch.input.utf8))
      names += event?["names"]?.array?.compactMap(\.string) ?? []
      home.world.after(5) { done(.init(.exited(0))) }
      return .init()
    }
    try home.watch()
    for number in 0..<600 {
      home.broker.publish("a\(number)", "offline")
      home.pass(0.01)
    }
    home.pass(600)
    #expect(names.sorted() == (0..<600).map { "s\($0)" }.sorted())
    #expect(home.log.count < 50)
  }

  /// A Raspberry Pi starts in 1970, or at the time at which it was shut down.
  @Test(arguments: [3650 * 86400, 30 * 86400] as [Seconds])
  func aSnoozeThatIsOverStaysOverAfterABootInThePast(lag: Seconds) throws {
    configure()
    try snooze(for: 7200)
    home.pass(30 * 86400 + 10)
    home.machine.reboot()
    home.machine.wallOffset -= lag
    try home.watch()
    home.machine.wallOffset += lag
    home.pass(2)
    home.say("left/state", "open")
    #expect(home.told == ["alert left"])
  }

  @Test func aSnoozeOutlivesAReboot() throws {
    configure()
    try snooze(for: 7200)
    home.machine.reboot()
    home.pass(60)
    try home.watch()
    home.say("left/state", "open")
    home.pass(7000)
    #expect(home.told == [])
    home.pass(200)
    #expect(home.told == ["alert left"])
  }

  @Test func aDoorThatOpenedBeforeTheClockWasSetIsNotOpenForAYear() throws {
    home.configure([
      "doors": [home.door()], "alerts": [["device": "left", "state": "open", "for": "10m"]],
    ])
    home.machine.wallOffset -= 365 * 86400
    try home.watch()
    home.say("left/state", "open")
    home.machine.wallOffset += 365 * 86400
    home.pass(330)
    home.machine.reboot()
    try home.watch()
    #expect(try home.status()?.hasHeld(for: 400, at: home.now) == false)
    home.pass(300)
    #expect(home.log.filter { $0.hasPrefix("alert") } == ["alert: left has been open for 10 min"])
  }

  @Test func aSnoozeStaysWithItsRuleWhenItsNameGoesToAnother() throws {
    configure()
    try snooze(for: 7200)
    home.configure([
      "doors": [home.door()], "notifiers": [Household.hook],
      "alerts": [["device": "left", "state": "open", "for": 5]],
    ])
    try home.watch()
    home.say("left/state", "open")
    home.pass(5)
    #expect(home.told == ["alert left"])
  }
}
