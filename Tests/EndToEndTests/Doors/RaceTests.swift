import Foundation
import JSON
import Testing

/// Real processes with separate homes close one door together. `$GARAGECTL_RACES` says how often.
@Suite(.endToEnd, .serialized) struct RaceTests {
  private static let count = ProcessInfo.processInfo.environment["GARAGECTL_RACES"].flatMap(
    Int.init)

  @Test func onMosquitto() throws {
    let broker = try Broker()
    try compare("Mosquitto", ["broker": ["url": .string(broker.url)]], client: broker.client())
  }

  @Test(.outside) func onEjabberd() throws {
    let broker = try OtherBroker(.ejabberd)
    try compare("ejabberd", broker.config(), client: broker.client())
  }

  private func compare(_ name: String, _ config: JSONValue, client: Client) throws {
    let count = Self.count ?? 5
    let with = try (0..<count).map { try race($0, lease: "required", config, client) }
    let without = try (0..<count).map { try race($0, lease: "off", config, client) }
    #expect(with.allSatisfy { $0 == 1 })
    #expect(without.allSatisfy { $0 > 1 })
    guard Self.count != nil else { return }
    let (on, off) = (with.count { $0 != 1 }, without.count { $0 != 1 })
    print("\(name): of \(count) races, \(on) pressed twice with the lease, and \(off) without")
  }

  /// The door has one reed switch, so it says nothing until all have decided. Returns the presses.
  private func race(_ number: Int, lease: String, _ base: JSONValue, _ client: Client) throws -> Int
  {
    let (state, command) = ("\(lease)/\(number)/state", "\(lease)/\(number)/set")
    try client.publish(state, "open", retain: true)
    try client.subscribe(command)
    var config = base
    config["broker"] = base["broker"]?.merging(["lease": .string(lease)])
    config["history"] = false
    config["doors"] = [
      [
        "name": "left", "state_topic": .string(state), "command_topic": .string(command),
        "travel_time": 100,
      ]
    ]
    let homes = try (0..<2 + number % 2).map { _ in try Home() }
    for home in homes { try home.configure(config) }
    let runs = try homes.map { try $0.start("close", "left", "--no-wait", "--timeout", "50") }
    for run in runs { try run.expect(exit: 0) }
    // ejabberd hands a message on after it has answered its sender.
    try waitUntil("a press") { client.texts(on: command).count >= (lease == "off" ? 2 : 1) }
    try client.publish(command, "end")
    try waitUntil("the end") { client.texts(on: command).contains("end") }
    return client.texts(on: command).count - 1
  }
}
