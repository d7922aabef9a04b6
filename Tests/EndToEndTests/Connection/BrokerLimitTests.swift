import Foundation
import JSON
import Testing

/// Brokers that take less than a stock Mosquitto does.
@Suite(.endToEnd) struct BrokerLimitTests {
  private func sensors(_ count: Int, in home: Home, stem: String = "zigbee2mqtt/garage_sensor_")
    throws -> JSONValue
  {
    let client = try home.broker.client()
    for number in 0..<count { client.send("\(stem)\(number)", "1", retain: true) }
    try client.settle()
    return .array(
      (0..<count).map { ["name": .string("s\($0)"), "state_topic": .string("\(stem)\($0)")] })
  }

  private func states(in home: Home, exits code: Int32 = 0) throws -> [String?] {
    let devices = try home.run("status", "--json", "--timeout", "50", exits: code).json["devices"]
    return devices?.array?.map { $0["state"]?.string } ?? []
  }

  @Test func noSubscriptionHasMoreThanEightFiltersAndNoneWaitsForAnother() throws {
    let (home, sizes) = (try Home(), Shared<[Int]>([]))
    let proxy = try home.proxy()
    proxy.intercept { packet, _ in
      if packet.kind == .subscribe { sizes.update { $0.append(packet.filters.count) } }
      if packet.kind == .connack {
        try? waitUntil("every filter") { sizes.value.reduce(0, +) == 100 }
      }
      return .pass
    }
    try home.configure(["sensors": sensors(100, in: home, stem: "s")], url: proxy.url)
    #expect(try states(in: home) == Array(repeating: "1", count: 100))
    #expect(sizes.value == Array(repeating: 8, count: 12) + [4])
  }

  @Test(arguments: ["3.1.1", "5"], [4096, 100])
  func aLargeHouseFitsASmallPacketSize(version: String, size: Int) throws {
    let home = try Home(broker: .init(settings: ["max_packet_size \(size)"]))
    try home.configure([
      "broker": ["protocol": .string(version)], "sensors": sensors(140, in: home),
    ])
    #expect(try states(in: home) == Array(repeating: "1", count: 140))
  }

  @Test func subscriptionsWaitWhileTheBrokersQueueCouldFill() throws {
    let (home, asked, mostAtOnce) = (try Home(), Shared(0), Shared(0))
    let proxy = try home.proxy()
    proxy.intercept { packet, _ in
      if packet.kind == .subscribe { asked.update { $0 += packet.filters.count + 1 } }
      if packet.kind == .connack {
        try? waitUntil("a full window") { asked.value >= 800 }
        letPass(0.2)
        mostAtOnce.value = asked.value
      }
      return .pass
    }
    try home.configure(["sensors": sensors(1200, in: home, stem: "s")], url: proxy.url)
    #expect(try states(in: home) == Array(repeating: "1", count: 1200))
    #expect((800..<900).contains(mostAtOnce.value))
  }

  @Test(arguments: ["3.1.1", "5"])
  func aTopicThatDoesNotFitIsNamed(version: String) throws {
    let home = try Home(broker: .init(settings: ["max_packet_size 100"]))
    let topic = String(repeating: "long/", count: 30) + "one"
    try home.retain("short", "1")
    try home.configure([
      "broker": ["protocol": .string(version)],
      "sensors": [["name": "short"], ["name": "long", "state_topic": .string(topic)]],
    ])
    let watcher = Watcher(child: try home.start("watch", "--json"))
    if version == "5" {
      try watcher.expectWarning(containing: "\(topic): the topic does not fit")
      try watcher.expect("short", "1")
    } else {
      let errors = try home.run("status", "long", "--timeout", "50", exits: 4).errors
      #expect(errors.contains("closed the connection at the subscription to \(topic);"))
    }
  }

  @Test func aCommandThatDoesNotFitIsNotSent() throws {
    let home = try Home(broker: .init(settings: ["max_packet_size 100"]))
    let (door, payload) = (try home.door(), String(repeating: "P", count: 100))
    try home.configure([
      "broker": ["protocol": "5"], "doors": [door.entry(["payload_open": .string(payload)])],
    ])
    #expect(try home.run("open", "left", exits: 4).errors.contains("max_packet_size"))
    #expect(try door.presses == [])
  }

  @Test func aBrokerThatAnnouncesNoWildcardsGetsNone() throws {
    let (server, filters) = (try Socket.reserved(), Shared(0))
    server.listen()
    server.accept { peer in
      var (buffer, isFirstFlight) = ([UInt8](), true)
      while let bytes = peer.read() {
        buffer += bytes
        for packet in Packet.take(from: &buffer) {
          switch packet.kind {
          case .connect: peer.write(Packet(.connack, [0, 0, 2, 0x28, 0]).bytes)
          case .subscribe:
            if !isFirstFlight { filters.update { $0 += 1 } }
            peer.write(Packet(.disconnect, [162, 0]).bytes)
            return
          case .unsubscribe: peer.write(Packet(.unsuback, packet.body.prefix(2) + [0, 17]).bytes)
          default: break
          }
        }
        isFirstFlight = false
      }
    }
    let home = try Home()
    try home.configure(["broker": ["protocol": "5"]], url: "mqtt://127.0.0.1:\(server.port)")
    let errors = try home.run("discover", "--timeout", "50").errors
    #expect(errors.contains("homeassistant/+/+/config: it takes no wildcards"))
    #expect(filters.value == 0)
  }

  @Test(arguments: ["hangs up", "refuses"])
  func aBrokerWithoutVersion5IsNamed(habit: String) throws {
    let server = try Socket.reserved()
    server.listen()
    server.accept { peer in
      guard peer.read() != nil, habit == "refuses" else { return }
      peer.write(Packet(.connack, [0, 1]).bytes)
      while peer.read() != nil {}
    }
    let home = try Home()
    try home.configure(
      ["broker": ["protocol": "5"], "sensors": [["name": "t"]]],
      url: "mqtt://127.0.0.1:\(server.port)")
    #expect(
      try home.run("status", "--timeout", "50", exits: 4).errors.contains("protocol to 3.1.1"))
  }

  @Test func anExactClientIDIsUsedAsItIsAndSaysWhatItCosts() throws {
    let home = try Home()
    let id = "the-garage-thing-that-a-policy-names"
    try home.configure(["broker": ["lease": "off"], "doors": [home.door().entry()]])
    let change = try home.run("broker", "--client-id", id, "--exact-client-id")
    #expect(change.errors.contains("only one garagectl can be connected"))
    let watcher = try home.watch()
    #expect(try home.start("doctor").wait() != 2)
    try watcher.wait("the cause") { watcher.child.output.contains("another client") }
    watcher.child.signal(SIGKILL)
    try watcher.child.wait()
    #expect(try home.run("doctor").output.contains("only one garagectl can be connected"))
    #expect(Set(try home.broker.clientIDs) == [id])
  }

  @Test func theALPNNameIsOffered() throws {
    let (server, hello) = (try Socket.reserved(), Shared<[UInt8]>([]))
    server.listen()
    server.accept { peer in hello.value = peer.read() ?? [] }
    let home = try Home()
    try home.configure(
      ["broker": ["alpn": "x-amzn-mqtt-ca"], "sensors": [["name": "t"]]],
      url: "mqtts://127.0.0.1:\(server.port)")
    try home.run("status", "--timeout", "50", exits: 4)
    // The extension's number and length, the list's length, and the name's.
    #expect(hello.value.contains([0, 16, 0, 17, 0, 15, 14] + Array("x-amzn-mqtt-ca".utf8)))
  }
}
