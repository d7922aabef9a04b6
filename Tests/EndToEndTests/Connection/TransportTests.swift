import Foundation
import JSON
import Testing

/// Every way to reach a broker carries a read and a command.
@Suite(.endToEnd) struct TransportTests {
  @Test(arguments: ["3.1.1", "5"], ["mqtt://127.0.0.1:", "mqtt://localhost:", "unix://"])
  func opensADoor(version: String, start: String) throws {
    let home = try Home(broker: .init(users: ["garage": "pass word"]))
    let (door, broker) = try (home.door(), home.broker)
    try home.configure(
      [
        "account": ["username": "garage", "password": "pass word"],
        "broker": ["protocol": .string(version)], "doors": [door.entry()],
      ], url: start + (start == "unix://" ? broker.socketPath : String(broker.port)))
    try home.run("open", "left")
    #expect(try door.presses == ["OPEN"])
    #expect(
      broker.log.contains(version == "5" ? "(p5, c1, k30, u'garage')" : "(p2, c1, k30, u'garage')"))
  }

  @Test(
    arguments: [
      ["password_file": "~/password"], ["password_command": ["echo", "secret"]],
      ["password_command": ["~/bin/tell"]], ["password_command": ["../../bin/tell"]],
    ] as [JSONValue])
  func findsThePassword(source: JSONValue) throws {
    let home = try Home(broker: .init(users: ["garage": "secret"]))
    try write("secret\n", to: "\(home.path)/password")
    try home.script("tell", "echo secret")
    try home.configure([
      "account": source.merging(["username": "garage"]), "doors": [home.door().entry()],
    ])
    #expect(try home.run("status", "left").output == "closed\n")
  }

  @Test func processesWithOneClientIDDoNotThrowEachOtherOff() throws {
    let home = try Home()
    try home.configure([
      "broker": ["client_id": "a-rather-long-garage-prefix"], "doors": [home.door().entry()],
    ])
    let watcher = try home.watch()
    // `status` would ask the watcher, and not connect.
    let readers = try (1...20).map { _ in
      try home.start("wait", "left", "closed", "--timeout", "50")
    }
    for reader in readers { try reader.expect(exit: 0) }
    try waitUntil("the broker's log") { try home.broker.clientIDs.count >= 22 }
    let ids = try home.broker.clientIDs
    // The watcher has a second connection, for the lease.
    #expect(Set(ids).count == 22 && ids.count == 22)
    #expect(ids.allSatisfy { $0.hasPrefix("a-rather") && $0.count <= 23 })
    #expect(try !watcher.connections.contains("down"))
  }
}
