import GarageCore
import JSON
import SimulatedWorld
import Testing

@Suite struct ConnectionTests {
  let home = Household()

  @Test func theWaitBetweenAttemptsDoublesUpToHalfAMinute() throws {
    home.configure(["doors": [home.door()]])
    home.broker.stop()
    let watcher = try home.watch()
    home.pass(300)
    let waits = zip(watcher.times("down"), watcher.times("connecting").dropFirst()).map { $1 - $0 }
    let ceilings = [0.25, 0.5, 1, 2, 4, 8, 16, 30, 30, 30]
    #expect(waits.count >= ceilings.count)
    for (wait, ceiling) in zip(waits, ceilings) {
      #expect((ceiling / 2...ceiling + 0.001).contains(wait))
    }
  }

  @Test(arguments: [(1.0, 15.0...30.0), (6, 0.125...0.251)])
  func onlyAConnectionThatLastedEndsTheBackOff(lasting: Double, wait: ClosedRange<Double>) throws {
    home.configure(["doors": [home.door()]])
    home.broker.stop()
    let watcher = try home.watch()
    home.pass(120)
    home.broker.start()
    #expect(home.world.run(for: 31) { watcher.states(of: "left") == ["closed"] })
    home.pass(lasting)
    home.broker.stop()
    let lost = home.world.now
    home.pass(31)
    #expect(wait.contains(try #require(watcher.times("connecting").first { $0 > lost }) - lost))
  }

  @Test func reconnectsOnWakingFromALongStop() throws {
    home.configure(["broker": ["url": "mqtt://broker", "keep_alive": 600], "doors": [home.door()]])
    let watcher = try home.watch()
    watcher.program.process.suspend()
    home.pass(32)
    watcher.program.process.resume()
    home.pass(1)
    #expect(watcher.states(of: "left").suffix(3) == ["closed", "unknown", "closed"])
    #expect(watcher.times("up").count == 2 && home.doorSessions.count == 1)
  }

  @Test func aShortStopKeepsTheConnection() throws {
    home.configure(["doors": [home.door()]])
    let watcher = try home.watch()
    watcher.program.process.suspend()
    home.pass(25)
    watcher.program.process.resume()
    home.pass(1)
    #expect(watcher.states(of: "left") == ["closed"] && watcher.times("up").count == 1)
  }

  @Test func aCommandDoesNotWaitForABrokerThatWasNeverThere() throws {
    home.configure(["doors": [home.door()]])
    home.broker.stop()
    #expect(try home.run(.open, "left") == .unreachable)
    #expect(home.world.now < 1)
  }

  @Test func aDeviceIsAskedAgainWhenItIsBackOnline() throws {
    let requests = home.listen(to: "ask")
    home.broker.retained["online"] = "offline"
    home.configure([
      "doors": [home.door("left", nil, ["request_topic": "ask", "availability_topic": "online"])]
    ])
    try home.watch()
    #expect(requests().count == 1)
    home.say("online", "online")
    #expect(requests().count == 2)
  }

  @Test func anAlertOnTheBrokerNeedsNoDeviceThere() throws {
    home.configure(["notifiers": [Household.hook], "alerts": [["device": "broker", "for": 60]]])
    try home.watch()
    home.broker.stop()
    home.pass(59)
    #expect(home.told == [])
    home.pass(2)
    #expect(home.told == ["alert broker"])
    home.broker.start()
    home.pass(32)
    #expect(home.told == ["alert broker", "clear broker"])
  }

  @Test func aDoorWhoseOnlyTopicIsItsPositionConnects() throws {
    let contact: JSONValue = ["host": "pi", "uid": "abc", "closed_when": "high"]
    home.configure(["doors": [["name": "left", "contact": contact, "position_topic": "position"]]])
    let watcher = try home.watch()
    home.say("position", "40")
    let message = Message(topic: Topic("position"), payload: Array("40".utf8))
    #expect(watcher.events.contains { $0.event == .received(message) })
  }
}
