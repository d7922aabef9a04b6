import Foundation
import JSON
import Testing

/// `discover` on brokers that deliver late, or not all.
@Suite(.endToEnd) struct DiscoverAnyBrokerTests {
  private func announce(_ count: Int, padding: Int = 0, in home: Home) throws {
    let client = try home.broker.client()
    for number in 0..<count {
      let entity: JSONValue = [
        "name": .string("t\(number)"), "state_topic": .string("t/\(number)"),
        "icon": .string(String(repeating: "x", count: padding)),
      ]
      client.send("homeassistant/sensor/t\(number)/config", entity.compact, retain: true)
      client.send("t/\(number)", "7", retain: true)
    }
    try client.settle()
  }

  @Test func retainedMessagesThatFollowTheBarrierAreFound() throws {
    let home = try Home()
    let proxy = try home.proxy()
    proxy.intercept { packet, _ in
      guard let topic = packet.message?.topic else { return .pass }
      return topic.contains("0") ? .pass : .late(by: 0.03)
    }
    try announce(4, in: home)
    try home.configure([:], url: proxy.url)
    let found = try home.run("discover", "--json", "--timeout", "50").json
    #expect(found["devices"]?.array?.map { $0["state"] } == Array(repeating: "7", count: 4))
  }

  @Test func aLargeHomeThatArrivedWholeGetsNoWarning() throws {
    let home = try Home()
    try announce(300, in: home)
    try home.configure([:])
    let run = try home.run("discover", "--json", "--timeout", "50")
    #expect(try run.json["devices"]?.array?.count == 300 && run.json["complete"] == true)
    #expect(run.errors == "")
  }

  @Test func aFullQueueIsReported() throws {
    let home = try Home(broker: .init(settings: ["max_queued_messages 100"]))
    let (proxy, bystander) = try (home.proxy(), home.broker.client())
    // A slow link: nothing is taken from the broker until it has worked through a subscription.
    proxy.intercept { packet, _ in
      if packet.kind == .suback { try? bystander.settle() }
      return .pass
    }
    try announce(600, padding: 30_000, in: home)
    try home.configure([:], url: proxy.url)
    let run = try home.run("discover", "--json", "--timeout", "50")
    #expect(try run.json["devices"]?.array?.count ?? 0 < 600 && run.json["complete"] == false)
    #expect(run.errors.contains("max_queued_messages"))
  }

  @Test func findingNothingPointsToListening() throws {
    let home = try Home()
    try home.configure([:])
    #expect(try home.run("discover").errors.contains("--listen"))
  }
}
