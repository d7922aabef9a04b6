import Foundation
import Testing

/// The other tests often conclude that nothing happened. These show that the rig would notice.
@Suite(.endToEnd) struct RigTests {
  @Test func aDoorCountsPressesAcrossARestart() throws {
    let home = try Home()
    let door = try home.door()
    try home.publish(door.commandTopic, "A")
    try waitUntil("the door to open") { door.state == "open" }
    try door.client.settle()
    try home.broker.restart()
    #expect(try door.presses == ["A"])
    let newcomer = try home.broker.client()
    try newcomer.subscribe(door.availabilityTopic)
    #expect(newcomer.received.map(\.isRetained) == [true])
    try home.publish(door.commandTopic, "B")
    #expect(try door.presses == ["A", "B"])
  }

  @Test func aBrokerChecksCertificatesPasswordsAndACLs() throws {
    let authority = try Authority()
    let home = try Home(
      broker: .init(
        certificate: authority.issue(), users: ["me": "secret"], acl: "user me\ntopic allowed"))
    let listener = try home.broker.client()
    try listener.subscribe("#")
    func publish(_ topic: String, password: String) throws -> Int32 {
      try Child([
        "mosquitto_pub", "-h", "127.0.0.1", "-p", "\(home.broker.port)", "--cafile", authority.file,
        "-u", "me", "-P", password, "-q", "1", "-t", topic, "-m", "hello",
      ]).wait()
    }
    #expect(try publish("allowed", password: "wrong") != 0)
    #expect(try publish("allowed", password: "secret") == 0)
    #expect(try publish("denied", password: "secret") == 0)
    try listener.settle()
    #expect(listener.received.map(\.topic) == ["allowed"])
  }

  @Test func theKernelDeliversLateThroughALossyProxy() throws {
    let home = try Home()
    let (door, proxy) = try (home.door("left", .manual), home.proxy())
    let sender = try Client(port: proxy.port)
    proxy.setLosingPackets(true)
    sender.send(door.commandTopic, "OPEN")
    letPass(0.3)
    #expect(try door.presses == [])
    proxy.setLosingPackets(false)
    try door.expectPress()
  }

  @Test func aProgramCanHaveATerminal() throws {
    let shell = try Child(
      ["sh", "-c", "stty size </dev/tty; read word; echo got $word; exit 3"],
      terminal: .init(columns: 50, rows: 10))
    try shell.expect(text: "10 50")
    shell.type("yes\n")
    #expect(try shell.expect(exit: 3).output.lines.last == "got yes")
  }

  @Test func aScriptIsOnThePath() throws {
    let home = try Home()
    try home.script("greet", "echo hello $1")
    let run = try Child(["greet", "you"], environment: home.environment).expect(exit: 0)
    #expect(run.output == "hello you\n")
  }
}
