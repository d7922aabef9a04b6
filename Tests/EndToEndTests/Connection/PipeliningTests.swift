import Foundation
import JSON
import Testing

/// Subscriptions go out with the login, and a broker that minds still works.
@Suite(.endToEnd) struct PipeliningTests {
  let home: Home
  let door: ScriptedDoor
  let proxy: Proxy

  init() throws {
    home = try Home()
    (door, proxy) = try (home.door(), home.proxy())
    // These tests follow the packets of one connection.
    try home.configure(["broker": ["lease": "off"], "doors": [door.entry()]], url: proxy.url)
  }

  /// Has `verdict` judge what a client sends between its CONNECT and the CONNACK. Returns those.
  private func judgeEarlyPackets(_ verdict: Proxy.Verdict) -> Shared<[Packet.Kind?]> {
    let (early, isLoggedIn) = (Shared<[Packet.Kind?]>([]), Shared(false))
    proxy.intercept { packet, direction in
      if packet.kind == .connack { letPass(0.3) }
      if packet.kind == .connect || packet.kind == .connack {
        isLoggedIn.value = packet.kind == .connack
      } else if direction == .toServer, !isLoggedIn.value, packet.kind != .disconnect {
        early.update { $0.append(packet.kind) }
        return verdict
      }
      return .pass
    }
    return early
  }

  @Test func theLoginTheSubscriptionAndTheBarrierGoInOneFlight() throws {
    let sent = Shared<[Packet.Kind?]>([])
    proxy.intercept { packet, direction in
      if direction == .toServer { sent.update { $0.append(packet.kind) } }
      if packet.kind == .connack {
        try? waitUntil("the barrier") { sent.value.contains(.unsubscribe) }
      }
      return .pass
    }
    #expect(try home.run("status", "left", "--timeout", "50").output == "closed\n")
    #expect(sent.value.starts(with: [.connect, .subscribe, .unsubscribe]))
    #expect(proxy.connections == 1)
  }

  @Test func neitherAPressNorAStateRequestGoesBeforeTheLogin() throws {
    let early = judgeEarlyPackets(.pass)
    door.client.onMessage { _ in }
    let asking: JSONValue = ["request_topic": "left/get", "directional": true]
    try home.configure(["broker": ["lease": "off"], "doors": [door.entry(asking)]], url: proxy.url)
    try home.run("open", "left", "--no-wait", "--timeout", "50")
    #expect(try door.presses == ["OPEN"])
    #expect(early.value == [.subscribe, .unsubscribe])
  }

  @Test(arguments: ["hangs up", "ignores them"])
  func aBrokerThatMindsGetsThePlainWay(habit: String) throws {
    let early = judgeEarlyPackets(habit == "hangs up" ? .cut : .drop)
    let command = try home.run("open", "left", "--timeout", "50")
    #expect(try door.presses == ["OPEN"])
    #expect(!early.value.isEmpty && proxy.connections == 2)
    #expect(!command.errors.contains("lost"))
  }

  @Test func pipeliningCanBeTurnedOff() throws {
    let early = judgeEarlyPackets(.cut)
    try home.configure(["broker": ["pipelining": false], "doors": [door.entry()]], url: proxy.url)
    #expect(try home.run("status", "left", "--timeout", "50").output == "closed\n")
    #expect(early.value == [] && proxy.connections == 1)
  }

  @Test func aSlowLoginIsNotGivenUpForTheSecondAttempt() throws {
    let logins = Shared(0)
    proxy.intercept { packet, _ in
      guard packet.kind == .connack else { return .pass }
      guard
        logins.update({
          $0 += 1
          return $0
        }) == 1
      else { return .drop }
      try? waitUntil("the second attempt") { logins.value == 2 }
      return .pass
    }
    #expect(try home.run("status", "left", "--timeout", "50").output == "closed\n")
    #expect(proxy.connections == 2)
  }

  @Test func aRefusedLoginIsNotTriedTwice() throws {
    let home = try Home(broker: .init(users: ["garage": "right"]))
    let proxy = try home.proxy()
    // The broker's reset, at bytes that it has not read, could overtake its answer in the proxy.
    proxy.intercept { packet, direction in
      direction == .toServer && packet.kind != .connect ? .drop : .pass
    }
    try home.configure(["doors": [home.door().entry()]], url: proxy.url)
    #expect(try home.run("status", "--timeout", "50", exits: 4).errors.contains("login"))
    #expect(proxy.connections == 1)
  }

  @Test func aBarrierThatOvertakesTheSubscriptionDoesNotCount() throws {
    let (order, isAnswered) = (Shared<[Packet.Kind?]>([]), Shared(false))
    proxy.intercept { packet, direction in
      if direction == .toServer { order.update { $0.append(packet.kind) } }
      guard packet.kind == .suback, !isAnswered.value else { return .pass }
      isAnswered.value = true
      return .late(by: 0.2)
    }
    _ = try home.watch()
    try waitUntil("a second barrier") { order.value.count { $0 == .unsubscribe } >= 2 }
    #expect(order.value.starts(with: [.connect, .subscribe, .unsubscribe, .unsubscribe]))
  }

  @Test func lostAnswersAreAskedForAgain() throws {
    let (subscribed, answers) = (Shared<[[String]]>([]), Shared<[Packet.Kind?]>([]))
    let barriers = Shared(0)
    proxy.intercept { packet, _ in
      if packet.kind == .unsubscribe { barriers.update { $0 += 1 } }
      if packet.kind == .subscribe { subscribed.update { $0.append(packet.filters) } }
      guard packet.kind == .suback || packet.kind == .unsuback else { return .pass }
      let place = answers.value.count { $0 == packet.kind }
      answers.update { $0.append(packet.kind) }
      // The watcher also renews its other topic, so the SUBACK to lose is told by its place.
      let lost = packet.kind == .unsuback ? 0 : subscribed.value.firstIndex { $0.contains("new") }
      return place == lost ? .drop : .pass
    }
    try home.configure(["sensors": [["name": "silent"]]], url: proxy.url)
    let watcher = Watcher(child: try home.start("watch", "--json"))
    // The first, the one that shows it lost, and the first again.
    try waitUntil("three barriers: \(watcher.child)") { barriers.value >= 3 }
    try home.run("add", "sensor", "new")
    try waitUntil("a second subscription") { subscribed.value.joined().count { $0 == "new" } >= 2 }
    #expect(proxy.connections == 1)
  }

  /// Newer data hides from the kernel's own timestamp how long an answer has waited.
  @Test func anAnswerThatWaitedOutAFreezeIsAskedForAgain() throws {
    let (watcher, barriers) = (Shared<Child?>(nil), Shared(0))
    let isFrozen = Shared(false)
    proxy.intercept { packet, _ in
      if packet.kind == .unsubscribe { barriers.update { $0 += 1 } }
      if packet.kind == .unsuback, !isFrozen.value {
        try? waitFor("the watcher") { watcher.value }.signal(SIGSTOP)
        isFrozen.value = true
      }
      return .pass
    }
    let child = try home.start("watch", "--json")
    watcher.value = child
    try waitUntil("the freeze") { isFrozen.value }
    letPass(0.6)
    try door.report("open")
    child.signal(SIGCONT)
    try waitUntil("a second barrier", timeout: 30) { barriers.value >= 2 }
    try Watcher(child: child).expect("left", "open")
    #expect(proxy.connections == 1)
  }
}
