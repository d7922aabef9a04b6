import SimulatedWorld
import Testing

@Suite struct SimulatedBrokerTests {
  let home = Household()

  @Test(arguments: [("a/+/c", ["1"]), ("a/#", ["1", "2", "3"]), ("a/+", ["2"]), ("a/b", ["2"])])
  func filtersMatchAsInMQTT(filter: String, expected: [String]) {
    let heard = home.listen(to: filter)
    for (topic, payload) in [("a/b/c", "1"), ("a/b", "2"), ("a", "3"), ("b/b/c", "4")] {
      home.say(topic, payload)
    }
    #expect(heard() == expected)
  }

  @Test func retainedMessagesCanComeLate() {
    home.broker.retained = ["a/2": "two", "a/1": "one"]
    home.broker.retainedDelay = 0.2
    let heard = home.listen(to: "a/+")
    home.pass(0.1)
    #expect(heard() == [])
    home.pass(0.2)
    #expect(heard() == ["one", "two"])
  }

  @Test func aLaggingClientLosesMessagesAndKeepsItsLink() throws {
    home.configure(["doors": [home.door()]])
    let watcher = try home.watch()
    watcher.program.process.isLagging = true
    home.say("left/state", "opening")
    watcher.program.process.isLagging = false
    home.say("left/state", "open")
    #expect(watcher.states(of: "left") == ["closed", "open"] && watcher.times("up").count == 1)
  }
}
