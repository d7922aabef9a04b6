import Foundation
import JSON
import Testing

/// Each broker takes seconds to start, so it has one test for all that is done on it.
@Suite(.endToEnd, .outside, .serialized) struct OtherBrokerTests {
  @Test(arguments: OtherBroker.Kind.allCases)
  func readsWatchesMovesAndDiscovers(on kind: OtherBroker.Kind) throws {
    let broker = try OtherBroker(kind)
    try move(on: broker, version: "3.1.1", name: "left")
    if kind == .ejabberd {
      try move(on: broker, version: "5", name: "right")
    } else {
      let home = try Home()
      try home.configure(broker.config(["sensors": [["name": "t"]]], version: "5"))
      let errors = try home.run("status", "--timeout", "50", exits: 4).errors
      #expect(errors.contains("protocol to 3.1.1"))
    }
    try discover(on: broker)
    guard kind == .nats else { return }
    let home = try Home()
    try home.configure(broker.config(["sensors": [["name": "t", "state_topic": "shed temp"]]]))
    try home.watch().expectWarning(containing: "take no space or dot")
  }

  private func move(on broker: OtherBroker, version: String, name: String) throws {
    let home = try Home()
    let door = try ScriptedDoor(as: broker.client(), name: name, state: "closed", .reporting())
    try expectRetained([door.stateTopic: "closed", door.availabilityTopic: "online"], on: broker)
    try home.configure(broker.config(["doors": [door.entry()]], version: version))
    #expect(try home.run("status", name, "--timeout", "50").output == "closed\n")
    try home.run("open", name, "--timeout", "50")
    try expectRetained([door.stateTopic: "open"], on: broker)
    let watcher = try home.watch()
    try watcher.expect(name, "open")
    try home.run("close", name, "--timeout", "50")
    try watcher.expect(name, "closed")
    #expect(try watcher.states(of: name).suffix(3) == ["open", "closing", "closed"])
    #expect(try door.presses == ["OPEN", "CLOSE"])
    try door.setOnline(false)
    try watcher.expect(name, "offline")
    watcher.child.signal(SIGTERM)
    try watcher.child.wait()
    try expectRetained([door.availabilityTopic: "offline"], on: broker)
    #expect(try home.run("status", name, "--timeout", "50", exits: 3).output == "offline\n")
  }

  /// Enough devices for several SUBSCRIBE packets, and for the check that none was dropped.
  private func discover(on broker: OtherBroker) throws {
    var messages: [String: String] = [:]
    for number in 0..<100 {
      let entity: JSONValue = [
        "name": .string("t\(number)"), "state_topic": .string("t/\(number)"),
      ]
      messages["homeassistant/sensor/t\(number)/config"] = entity.compact
      messages["t/\(number)"] = "7"
    }
    let client = try broker.client()
    for (topic, text) in messages { client.send(topic, text, retain: true) }
    try client.settle()
    try expectRetained(messages, on: broker, filters: ["homeassistant/#", "t/#"])
    let home = try Home()
    try home.configure(broker.config())
    let found = try home.run("discover", "--add", "--json", "--timeout", "50").json
    #expect(found["devices"]?.array?.map { $0["state"] } == Array(repeating: "7", count: 100))
    #expect(found["complete"] == true)
    let read = try home.run("status", "--json", "--timeout", "50").json
    #expect(read["devices"]?.array?.map { $0["state"] } == Array(repeating: "7", count: 100))
  }

  /// These brokers store a message on the side, so an answer to its publisher proves nothing.
  private func expectRetained(
    _ messages: [String: String], on broker: OtherBroker, filters: [String]? = nil
  ) throws {
    try waitUntil("the broker to retain \(messages.keys.sorted().prefix(3))") {
      let client = try broker.client()
      defer { client.leave() }
      for filter in filters ?? Array(messages.keys) { try client.subscribe(filter) }
      let isComplete = {
        let retained = client.received.filter(\.isRetained).map { ($0.topic, $0.text) }
        return Dictionary(retained) { $1 } == messages
      }
      return (try? waitUntil("them", timeout: 2, isComplete)) != nil
    }
  }
}
