import Foundation
import Testing

/// Door rule 8: only the door confirms.
@Suite(.endToEnd) struct ConfirmationTests {
  let home: Home

  init() throws { home = try Home() }

  @Test func opensAndCloses() throws {
    let door = try home.door()
    try home.configure(["doors": [door.entry()]])
    #expect(try home.run("open", "left").output.contains("open"))
    #expect(door.state == "open")
    #expect(try home.run("close", "left").output.contains("closed"))
    #expect(door.state == "closed")
    #expect(try door.presses == ["OPEN", "CLOSE"])
    #expect(home.log.contains("left"))
  }

  @Test func aDoorThatFallsSilentOnItsWayIsStuck() throws {
    let door = try home.door(state: "open", .reporting(travel: 3600))
    try home.configure(["doors": [door.entry(["travel_time": 3])]])
    let watch = try home.start("watch")
    #expect(try home.run("close", "left", exits: 6).errors.contains("still closing"))
    try watch.expect(text: "stuck")
    #expect(try door.presses == ["CLOSE"])
  }

  @Test func aDeafDoorGetsOneCommand() throws {
    let door = try home.door(state: "closed", .manual)
    try home.configure(["doors": [door.entry(["travel_time": 1])]])
    #expect(try home.run("open", "left", exits: 6).errors.contains("ACL"))
    #expect(try door.presses == ["OPEN"])
  }

  @Test func aCommandThatTheBrokerDeniesInSilenceIsNoSuccess() throws {
    let home = try Home(broker: .init(acl: "topic read #"))
    let door = try home.door()
    try home.configure(["doors": [door.entry(["travel_time": 1])]])
    #expect(try home.run("open", "left", exits: 6).errors.contains("ACL"))
    #expect(
      try home.broker.log.lines.count { $0.contains("Denied PUBLISH") && $0.contains("left/set") }
        == 1)
    #expect(try door.presses == [])
  }

  @Test(arguments: [
    (["closing", "opening", "open"], "revers"), (["closing", "stopped"], "stopped"),
  ])
  func aDoorThatDoesNotArriveSaysWhy(reports: [String], reason: String) throws {
    let door = try home.door(state: "open", .manual)
    try home.configure(["doors": [door.entry()]])
    let command = try home.start("close", "left")
    try door.expectPress()
    for state in reports { try door.report(state) }
    #expect(try command.expect(exit: 6).errors.contains(reason), "\(command)")
    #expect(try door.presses == ["CLOSE"])
  }

  @Test func touchingTheGroundIsNotEnough() throws {
    let door = try home.door(state: "open", .manual)
    try home.configure(["doors": [door.entry(["settle_time": 20])]])
    let command = try home.start("close", "left")
    try door.expectPress()
    try door.report("closing", "closed", "opening", "open")
    try command.expect(exit: 6)
  }

  @Test func aDoorThatGoesOfflineIsNotConfirmed() throws {
    let door = try home.door(state: "open", .manual)
    try home.configure(["doors": [door.entry()]])
    let command = try home.start("close", "left")
    try door.expectPress()
    try door.setOnline(false)
    #expect(try command.expect(exit: 6).errors.contains("offline"))
  }

  @Test func itKeepsListeningAcrossAnOutage() throws {
    let (door, proxy) = try (home.door(state: "closed", .manual), home.proxy())
    try home.configure(["doors": [door.entry()]], url: proxy.url)
    let command = try home.start("open", "left")
    try door.expectPress()
    proxy.refuse()
    try door.report("opening", "open")
    proxy.restore()
    try command.expect(exit: 0)
    #expect(try door.presses == ["OPEN"])
  }

  @Test func anInterruptedCommandIsNotConfirmed() throws {
    let door = try home.door(state: "closed", .manual)
    try home.configure(["doors": [door.entry()]])
    let command = try home.start("open", "left")
    try door.expectPress()
    command.signal(SIGINT)
    try command.expect(exit: 6)
  }

  @Test func aTerminalShowsTheTravelAndAPipeDoesNot() throws {
    let door = try home.door(state: "closed", .manual)
    try home.configure(["doors": [door.entry()]])
    let shown = try home.start("open", "left", terminal: .init())
    try door.expectPress()
    let piped = try home.start("open", "left")
    try door.report("opening")
    try waitUntil("a countdown: \(shown)") {
      Set(shown.output.matches(of: /\d+ s/).map(\.0)).count > 1
    }
    try door.report("open")
    try shown.expect(exit: 0)
    try piped.expect(exit: 0)
    #expect(!(piped.output + piped.errors).contains { $0 == "\r" || $0 == "\u{1B}" })
  }
}
