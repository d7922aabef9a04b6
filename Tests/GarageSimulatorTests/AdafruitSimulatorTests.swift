import GarageSimulator
import Testing

@Suite final class AdafruitSimulatorTests {
  private let bench = Workbench()
  private lazy var service = AdafruitService(username: "me", key: "key", on: bench)
  private var heard: [String] = []
  private var wasDropped = false

  private func connect(to topics: String...) -> AdafruitService.Client? {
    let client = AdafruitService.Client { [unowned self] payload, _ in
      heard.append(payload)
    } drop: { [unowned self] in
      wasDropped = true
    }
    guard service.connect(client, username: "me", key: "key") else { return nil }
    for topic in topics { #expect(service.subscribe(client, to: topic)) }
    return client
  }

  @Test func nothingIsRetainedButGetBringsTheLastValue() throws {
    service.publish("7,,,", to: "me/f/heat/csv", from: try #require(connect()))
    let client = try #require(connect(to: "me/feeds/heat"))
    #expect(heard.isEmpty)
    service.publish("", to: "me/feeds/heat/get", from: client)
    #expect(heard == ["7"])
  }

  @Test func tooManyMessagesAreThrottled() throws {
    let client = try #require(connect(to: "me/throttle"))
    for _ in 0..<31 { service.publish("1", to: "me/f/a", from: client) }
    #expect(heard == ["me data rate limit reached, 60 seconds until throttle released"])
  }

  @Test func foreignTopicsGetTheAccountBanned() throws {
    let client = try #require(connect(to: "me/errors"))
    for _ in 0..<11 { #expect(!service.subscribe(client, to: "garage/state")) }
    #expect(heard.last == "enforcement limit reached, your account is banned for 30 seconds")
    #expect(wasDropped && connect() == nil)
    bench.advance(by: 30)
    #expect(connect() != nil)
  }

  @Test func anAdaBoxBeatsAndTakesALateWordAsAPress() throws {
    let client = try #require(connect(to: "me/feeds/left-reed"))
    let box = AdaBox(username: "me", travelTime: 5)
    let wire = AdafruitWire(box, to: service, key: "key", on: bench)
    service.publish("0", to: "me/feeds/left-open-close", from: client)
    bench.advance(by: 10)
    #expect(heard == ["Closed", "Closed"])
    service.publish("stop", to: "me/feeds/left-open-close", from: client)
    #expect(withExtendedLifetime(wire) { heard.last } == "Open")
  }
}
