import Foundation
import Testing

/// Door rule 1, between real processes.
@Suite(.endToEnd) struct OneAtATimeTests {
  let home: Home

  init() throws { home = try Home() }

  @Test func racingClosesPressOnceAndAllSucceed() throws {
    let door = try home.door(state: "open", .oneSwitch(travel: 1))
    try home.configure(["doors": [door.entry(["payload_toggle": "PRESS"])]])
    let racers = try (1...4).map { _ in try home.start("close", "left") }
    for racer in racers { try racer.expect(exit: 0) }
    #expect(try door.presses == ["PRESS"])
  }

  @Test func aDoorWithOneSwitchIsNotClosedOnItsWayUp() throws {
    let door = try home.door(state: "closed", .oneSwitch())
    try home.configure(["doors": [door.entry(["payload_toggle": "PRESS"])]])
    try home.run("open", "left")
    let refused = try home.run("close", "left", exits: 5)
    #expect(refused.errors.contains(/\d+ s/), "it says how long is left: \(refused)")
    try home.run("close", "left", "--force", exits: 5)
    #expect(try door.presses == ["PRESS"])
  }

  @Test func theDoorIsFreeOnceItsTravelTimeIsOver() throws {
    let door = try home.door(state: "closed", .manual)
    try home.configure(["doors": [door.entry(["travel_time": 1])]])
    try home.run("open", "left", "--no-wait")
    try door.report("open")
    letPass(1)
    try home.run("close", "left", "--no-wait")
    #expect(try door.presses == ["OPEN", "CLOSE"])
  }

  @Test func aKilledSenderStillHoldsTheDoor() throws {
    let door = try home.door(state: "closed", .manual)
    try home.configure(["doors": [door.entry()]])
    let first = try home.start("open", "left")
    try door.expectPress()
    first.signal(SIGKILL)
    try first.wait()
    let second = try home.start("open", "left")
    try home.run("close", "left", exits: 5)
    try door.report("opening", "open")
    try second.expect(exit: 0)
    #expect(try door.presses == ["OPEN"])
  }

  @Test func twoNamesForOneCommandTopicAreOneDoor() throws {
    let door = try home.door(state: "closed", .manual)
    try home.configure(["doors": [door.entry()]])
    try home.run("open", "left", "--no-wait")
    try door.report("open")
    try home.configure(["doors": [door.entry(["name": "alias"])]])
    home.environment["XDG_STATE_HOME"] = "\(home.path)/elsewhere"
    try home.run("close", "alias", exits: 5)
    #expect(try door.presses == ["OPEN"])
  }

  @Test func theOppositeCommandTakesOverADirectionalDoor() throws {
    let door = try home.door(state: "open", .manual)
    try home.configure(["doors": [door.entry(["directional": true])]])
    let closing = try home.start("close", "left")
    try door.expectPress()
    try door.report("closing")
    let opening = try home.start("open", "left")
    try door.expectPress(count: 2)
    try door.report("opening", "open")
    try opening.expect(exit: 0)
    try closing.expect(exit: 6)
    #expect(try door.presses == ["CLOSE", "OPEN"])
  }

  @Test func withoutAPlaceForTheNoteNothingIsSent() throws {
    let door = try home.door()
    try write("", to: "\(home.path)/file")
    try home.configure(["state_dir": "\(home.path)/file/state", "doors": [door.entry()]])
    try home.run("open", "left", exits: 5)
    #expect(try door.presses == [])
  }
}
