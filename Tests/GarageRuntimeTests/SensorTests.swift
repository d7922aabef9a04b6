import GarageCore
import JSON
import SimulatedWorld
import TestKit
import Testing
import TextKit

/// Motion sensors, doorbells, radio codes and gateways.
@Suite struct SensorTests {
  let home = Household()

  private func watch(_ sensor: JSONValue, alert: JSONValue = ["device": "s"]) throws
    -> Household.Run
  {
    var sensor = sensor
    sensor["name"] = "s"
    home.configure(["sensors": [sensor], "notifiers": [Household.hook], "alerts": [alert]])
    return try home.watch()
  }

  @Test func aSensorThatOnlySaysOnAlertsAtEachMotion() throws {
    let watcher = try watch(
      ["off_delay": 2, "map": ["ON": "detected", "OFF": "clear"]],
      alert: ["device": "s", "state": "detected"])
    for _ in 1...10 {
      home.say("s", "ON", retain: false)
      home.pass(4)
    }
    #expect(home.told.count { $0 == "alert s" } == 10)
    #expect(watcher.states(of: "s").suffix(2) == ["detected", "clear"])
    #expect(try home.status("s")?.state.text == "clear")
  }

  @Test func moreMotionRestartsTheDelayAndACheckDoesNot() throws {
    let watcher = try watch(["off_delay": 10])
    home.say("s", "ON")
    home.pass(8)
    home.say("s", "ON")
    home.pass(8)
    #expect(try home.status("s")?.state.text == "on")
    home.pass(2)
    #expect(try home.status("s")?.state.text == "off")
    home.broker.restart(with: home.broker.retained)
    home.pass(5)
    #expect(watcher.states(of: "s") == ["on", "off", "unknown", "off"])
  }

  @Test(arguments: [(nil, "change s"), ("ring", "alert s")] as [(String?, String)])
  func aDoorbellRingsEachTimeButNotFromTheStore(state: String?, told: String) throws {
    home.broker.retained["s"] = "ring"
    _ = try watch(["event": true], alert: ["device": "s", "state": JSONValue(state)])
    let wait = try home.wait("s", "ring")
    home.pass(5)
    #expect(home.told == [] && wait.codes == [])
    for _ in 1...12 {
      home.say("s", "ring")
      home.pass(0.1)
    }
    home.broker.restart(with: home.broker.retained)
    home.pass(120)
    #expect(home.told == Array(repeating: told, count: 12) && wait.codes == [.done])
  }

  @Test func aNeighboursCodeChangesNothing() throws {
    let watcher = try watch(
      ["state_topic": "rf", "json_path": "code", "payload_on": "A1", "payload_off": "A2"],
      alert: ["device": "s", "state": "on"])
    for code in ["A1", "B7", "B8"] { home.say("rf", #"{"code":"\#(code)"}"#) }
    home.pass(90)
    #expect(watcher.states(of: "s") == ["on"] && watcher.warnings == [] && home.told == ["alert s"])
    home.say("rf", #"{"code":null}"#)
    #expect(watcher.states(of: "s") == ["on", "unknown"])
  }

  @Test(arguments: [true, false])
  func aFirstReadingThatFailedIsUnknown(isWatched: Bool) throws {
    home.broker.retained["s"] = #"{"t":null}"#
    home.configure(["sensors": [["name": "s", "json_path": "t"]]])
    if isWatched { try home.watch() }
    #expect(try home.status("s")?.state == .unknown)
  }

  @Test func anyGatewayMayHearASensor() throws {
    home.broker.retained = ["a/heard/AB": #"{"rssi":1}"#, "b/heard/AB": #"{"t":4}"#]
    let watcher = try watch(["state_topic": "+/heard/AB", "json_path": "t"])
    home.say("c/heard/AB", #"{"t":5}"#)
    home.say("a/heard/AB", #"{"t":6}"#)
    home.say("a/heard/CD", #"{"t":7}"#)
    #expect(try home.status("s")?.state.text == "6")
    home.pass(120)
    #expect(watcher.states(of: "s") == ["4", "5", "6"])
  }

  @Test(arguments: [
    ("doors", "+/state"), ("switches", "a/#"), ("sensors", "a/#/b"), ("sensors", "a+"),
  ])
  func aWildcardIsForASensorsWholeLevels(list: String, topic: String) {
    home.configure(.object([JSONMember(list, [["name": "s", "state_topic": .string(topic)]])]))
    let failure = thrown(Failure.self) { try home.status("s") }
    #expect(failure?.message.contains("wildcard") == true)
  }
}
