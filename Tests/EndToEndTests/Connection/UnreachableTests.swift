import Foundation
import JSON
import Testing

/// A run from cron must end, and say why in one line.
@Suite(.endToEnd) struct UnreachableTests {
  let home: Home

  init() throws { home = try Home() }

  private func status(at url: String, exits code: Int32 = 4) throws -> String {
    try home.configure(["doors": [["name": "left", "state_topic": "left/state"]]], url: url)
    let status = try home.run("status", "left", "--timeout", code == 4 ? "1" : "20", exits: code)
    #expect(status.errors.lines.count == 1, "\(status)")
    return status.errors.replacing(/:\d+/, with: "")
  }

  private func proxy(dropping kinds: [Packet.Kind?]) throws -> Proxy {
    let proxy = try home.proxy()
    proxy.intercept { packet, _ in kinds.contains(packet.kind) ? .drop : .pass }
    return proxy
  }

  @Test func eachFailureHasItsOwnMessage() throws {
    let webServer = try Socket.reserved()
    let page = String(repeating: "<p>No.</p>", count: 50)
    webServer.listen()
    webServer.accept { peer in
      while peer.read() != nil { peer.write(Array("HTTP/1.1 400 Bad Request\r\n\r\n\(page)".utf8)) }
    }
    let messages = try [
      status(at: "mqtt://127.0.0.1:\(Socket.reserved().port)"),
      status(at: home.proxy(stalled: true).url),
      status(at: proxy(dropping: [.connack]).url),
      status(at: proxy(dropping: [.suback, .unsuback]).url),
      status(at: "mqtt://127.0.0.1:\(webServer.port)"),
      status(at: "unix://\(home.path)/missing"),
      status(at: home.broker.url, exits: 3),
    ]
    #expect(Set(messages).count == messages.count, "\(messages)")
  }

  @Test func aWrongPasswordIsNamedButNotShown() throws {
    let home = try Home(broker: .init(users: ["garage": "right-one"]))
    let door = try home.door()
    try home.configure([
      "account": ["username": "garage", "password": "wrong-one"], "doors": [door.entry()],
    ])
    let refused = try home.run("open", "left", "--verbose", exits: 4)
    #expect(refused.errors.contains("login") || refused.errors.contains("password"))
    #expect(!(refused.errors + home.log).contains("wrong-one"))
    #expect(try door.presses == [])
    home.environment["GARAGECTL_PASSWORD"] = "right-one"
    try home.run("status", "left")
  }
}
