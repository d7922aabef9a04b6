import Foundation
import JSON
import Testing

@Suite(.endToEnd) struct LeaseTests {
  private static let acl = "topic readwrite garagectl/#"

  /// Another machine: a home of its own, with the same config.
  private func machine(beside home: Home) throws -> Home {
    let other = try Home()
    try write(read(home.configFile), to: other.configFile)
    return other
  }

  @Test func anotherMachineSharesTheOutcomeOrIsToldWhoHoldsTheDoor() throws {
    let home = try Home()
    let door = try home.door(state: "open", .manual)
    try home.configure(["broker": ["lease": "required"], "doors": [door.entry()]])
    let laptop = try machine(beside: home)
    let first = try home.start("close", "left", "--timeout", "50")
    try door.expectPress()
    let name = try Child.run(["uname", "-n"]).lines[0]
    let refusal = try laptop.run("open", "left", "--timeout", "50", exits: 5).errors
    #expect(refusal.contains("after close from \(name);"))
    let second = try laptop.start("close", "left", "--timeout", "50")
    try door.report("closing", "closed")
    try first.expect(exit: 0)
    try second.expect(exit: 0)
    #expect(try door.presses == ["CLOSE"])
    #expect(laptop.log.contains("left: \(name) sent close"))
    try waitUntil("the history") {
      try laptop.run("history", "left").output.contains("machine \(name)")
    }
    let late = try home.broker.client()
    try late.subscribe("garagectl/#")
    try late.settle()
    #expect(late.received.isEmpty)
  }

  @Test func readsAndConfigsWithoutItSpeakAsBefore() throws {
    let home = try Home()
    let door = try home.door()
    try home.configure(["broker": ["lease": "on"], "doors": [door.entry()]])
    try home.run("status", "--timeout", "50")
    try home.configure(["broker": ["lease": "off"], "doors": [door.entry()]])
    try home.run("open", "left", "--timeout", "50")
    #expect(try home.run("doctor", "--timeout", "50").output.contains("broker --lease on"))
    let log = try home.broker.log
    #expect(!log.contains("garagectl/lease") && !log.contains("(p5"))
  }

  enum Obstacle: CaseIterable {
    case acl, writeOnlyACL, hangsUpOnVersion5, ignoresVersion5, hangsUpOnTheTopic
    case hangsUpOnTheRecord

    var options: Broker.Options {
      switch self {
      case .acl: .init(acl: "topic readwrite left/#")
      case .writeOnlyACL: .init(acl: "topic readwrite left/#\ntopic write garagectl/#")
      default: .init()
      }
    }

    func verdict(on packet: Packet) -> Proxy.Verdict {
      let isOfLease = String(decoding: packet.body, as: UTF8.self).contains("garagectl/lease")
      let isVersion5 = packet.kind == .connect && packet.body[6] == 5
      return switch self {
      case .hangsUpOnVersion5 where isVersion5: .cut
      case .ignoresVersion5 where isVersion5: .late(by: 600)
      case .hangsUpOnTheTopic where isOfLease: .cut
      case .hangsUpOnTheRecord where isOfLease && packet.kind == .publish: .cut
      default: .pass
      }
    }
  }

  @Test(arguments: Obstacle.allCases) func withoutALeaseItRefusesOrWarns(of obstacle: Obstacle)
    throws
  {
    let home = try Home(broker: obstacle.options)
    let (door, proxy) = (try home.door(), try home.proxy())
    proxy.intercept { packet, _ in obstacle.verdict(on: packet) }
    try home.configure(["broker": ["lease": "required"], "doors": [door.entry()]], url: proxy.url)
    #expect(try home.run("open", "left", "--timeout", "50", exits: 5).errors.contains("no lease"))
    let report = try home.run("doctor", "--timeout", "50", exits: 1).output
    #expect(report.contains("FAULT  lease: ") && report.contains(Self.acl))
    #expect(try door.presses == [])
    let other = try Home()
    try other.configure(["doors": [door.entry()]], url: proxy.url)
    #expect(try other.run("open", "left", "--timeout", "50").errors.contains("left has no lease"))
    #expect(try other.run("close", "left", "--timeout", "50").errors == "")
    #expect(try door.presses == ["OPEN", "CLOSE"])
    #expect(
      try other.run("doctor", "--timeout", "50").output.contains("note   lease: there is none"))
  }

  @Test func aBrokerThatRetainsNothingGivesNoLease() throws {
    let home = try Home(broker: .init(settings: ["retain_available false"]))
    let presses = try home.broker.client()
    try presses.subscribe("gate")
    let gate: JSONValue = ["name": "gate", "command_topic": "gate", "payload_toggle": "go"]
    for (lease, code) in [("on", 0), ("required", 5)] as [(JSONValue, Int32)] {
      try home.configure(["broker": ["lease": lease], "doors": [gate]])
      let run = try home.run("trigger", "gate", "--again", "--timeout", "50", exits: code)
      #expect(run.errors.contains("keeps no retained messages"))
    }
    try presses.settle()
    #expect(presses.texts(on: "gate") == ["go"])
  }

  @Test(.outside, arguments: OtherBroker.Kind.allCases)
  func anyBrokerWorksWithNothingSet(kind: OtherBroker.Kind) throws {
    let (home, broker) = (try Home(), try OtherBroker(kind))
    let gate: JSONValue = ["name": "gate", "command_topic": "gate", "payload_toggle": "go"]
    try home.configure(broker.config(["doors": [gate]]))
    let runs = try (1...2).map { _ in try home.run("trigger", "gate", "--again", "--timeout", "50")
    }
    #expect(runs.map { $0.errors.contains("gate has no lease") } == [kind != .ejabberd, false])
    let report = try home.run("doctor", "--timeout", "50").output
    #expect(report.contains(kind == .ejabberd ? "ok     lease" : "note   lease: there is none"))
  }

  @Test func aBuzzerAndARelayAreSwitchedOffAfterAKill() throws {
    let home = try Home()
    let listener = try home.broker.client()
    for topic in ["buzzer", "relay"] { try listener.subscribe(topic) }
    let gate: JSONValue = [
      "name": "gate", "command_topic": "relay", "payload_toggle": "ON", "payload_release": "OFF",
      "pulse_time": 5, "close_warning": ["topic": "buzzer", "payload_off": "OFF"],
    ]
    try home.configure(["doors": [gate]])
    let run = try home.start("trigger", "gate", "--timeout", "50")
    try waitUntil("the press") { listener.texts(on: "relay") == ["ON"] }
    run.signal(SIGKILL)
    for topic in ["buzzer", "relay"] {
      try waitUntil("the will") { listener.texts(on: topic) == ["ON", "OFF"] }
    }
  }
}
