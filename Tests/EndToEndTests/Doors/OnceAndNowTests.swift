import Foundation
import Testing

/// Door rule 7: nothing keeps, repeats or delays a command.
@Suite(.endToEnd) struct OnceAndNowTests {
  /// Tells a command from any other packet.
  private static let payloadSize = 500
  let home: Home

  init() throws { home = try Home() }

  @Test func aBrokerRestartMovesNothing() throws {
    let door = try home.door()
    try home.configure(["doors": [door.entry()]])
    try home.run("open", "left")
    #expect(door.client.received.map(\.qos) == [0])
    try home.broker.restart()
    let newcomer = try home.broker.client()
    try newcomer.subscribe(door.commandTopic)
    #expect(newcomer.received == [])
    #expect(try door.presses == ["OPEN"])
  }

  @Test func aCommandLostWithTheLinkIsNotSentAgain() throws {
    let (door, proxy) = try (home.door(), home.proxy())
    let sent = Shared(0)
    proxy.intercept { packet, direction in
      guard packet.kind == .publish, direction == .toServer else { return .pass }
      sent.update { $0 += 1 }
      return .cut
    }
    try home.configure(
      ["broker": ["lease": "off"], "doors": [door.entry(["travel_time": 3])]], url: proxy.url)
    try home.run("open", "left", exits: 6)
    #expect(sent.value == 1)
    #expect(try door.presses == [])
  }

  @Test(arguments: [nil, SIGKILL, SIGINT])
  func theKernelDoesNotDeliverACommandLate(signal: Int32?) throws {
    let door = try home.door()
    // A slow machine may need one more round trip than usual, and then sends nothing.
    let (command, proxy) = try waitFor("a command to be stuck in the kernel") {
      try stuckCommand(to: door)
    }
    if let signal { command.signal(signal) }
    try command.expect(exit: signal == SIGKILL ? 137 : 6)
    #expect(try !kernelHoldsCommand(for: proxy))
    proxy.setLosingPackets(false)
    #expect(try door.presses == [])
  }

  @Test func aSenderThatWasHeldUpLooksAgain() throws {
    let (door, proxy) = try (home.door(state: "open", .manual), home.proxy())
    let (sender, isHeld) = (Shared<Child?>(nil), Shared(false))
    proxy.intercept { packet, _ in
      if packet.kind == .unsuback, !isHeld.value {
        try? waitFor("the sender") { sender.value }.signal(SIGSTOP)
        isHeld.value = true
      }
      return .pass
    }
    try home.configure(["broker": ["lease": "off"], "doors": [door.entry()]], url: proxy.url)
    let command = try home.start("close", "left", "--timeout", "50")
    sender.value = command
    try waitUntil("the sender to be stopped") { isHeld.value }
    // The wall button closes the door. Only the old state has reached the sender.
    proxy.freeze()
    try door.report("closed")
    letPass(1.5)
    command.signal(SIGCONT)
    letPass(0.3)
    proxy.thaw()
    try command.expect(exit: 0)
    #expect(try door.presses == [])
  }

  /// Starts an outage with the last answer that a command waits for.
  private func stuckCommand(to door: ScriptedDoor) throws -> (Child, Proxy)? {
    let proxy = try home.proxy()
    proxy.intercept { packet, _ in
      if packet.kind == .unsuback { proxy.setLosingPackets(true) }
      return .pass
    }
    let payload = String(repeating: "P", count: Self.payloadSize)
    try home.configure(
      [
        "broker": ["lease": "off"],
        "doors": [door.entry(["payload_open": .string(payload), "travel_time": 3])],
      ], url: proxy.url)
    let command = try home.start("open", "left")
    try waitUntil("the send") { try kernelHoldsCommand(for: proxy) || !command.isRunning }
    return command.isRunning ? (command, proxy) : nil
  }

  private func kernelHoldsCommand(for proxy: Proxy) throws -> Bool {
    try Socket.connections(toPort: proxy.port).contains { $0.unsentBytes > Self.payloadSize }
  }
}
