import GarageCore
import GarageDashboard
import TerminalKit
import Testing

struct DoorKeyTests {
  @Test func aDoorMovesOnceAfterAYes() throws {
    var desk = try Desk()
    desk.type("\r")
    #expect(desk.text().contains("Close Left door?"))
    #expect(desk.requests == [])
    desk.type("yyy")
    #expect(try desk.requests == [.command(desk.device("left"), .door(DoorCommand(.close)))])
  }

  @Test(arguments: [Key.character("n"), .escape, .character("q"), .paste("y")])
  func anyRefusalEndsTheQuestion(key: Key) throws {
    var desk = try Desk()
    desk.press(.enter, key, .character("y"))
    #expect(desk.requests == [])
  }

  @Test(arguments: [Key.enter, .character(" "), .character("c"), .character("y")])
  func aHeldKeyMovesNoDoor(key: Key) throws {
    var desk = try Desk()
    desk.type("\r")
    for _ in 0..<1000 { desk.press(key, gap: 0.03) }
    desk.pass(5)
    #expect(desk.requests == [])
  }

  @Test(arguments: ["\ry", "c\ryes\r", "oy cy"], [0, 0.001, 0.1])
  func anUnmarkedPasteMovesNoDoor(text: String, gap: Double) throws {
    var desk = try Desk()
    desk.type(text, gap: gap)
    desk.pass(30)
    #expect(desk.requests == [])
  }

  @Test func theYesIsOfferedOnlyOnceItCounts() throws {
    var desk = try Desk()
    desk.type("\r", gap: 0.1)
    #expect(!desk.text().contains("y yes"))
    desk.pass(desk.picture().expiry - desk.now.uptime)
    #expect(desk.text().contains("y yes"))
  }

  @Test func aQuestionLapses() throws {
    var desk = try Desk()
    desk.type("\r")
    desk.stall(15)
    desk.type("y")
    #expect(desk.requests == [])
  }

  @Test func aYesThatWasHeldUpIsDropped() throws {
    var desk = try Desk()
    desk.type("\r")
    desk.type("y", gap: 0)
    desk.stall(5)
    #expect(desk.dashboard.advance(to: desk.now) == [])
    #expect(!desk.text().contains("Close Left door?"))
  }

  @Test func suspendingEndsTheQuestion() throws {
    var desk = try Desk()
    desk.type("\r")
    desk.dashboard.lookAway()
    desk.type("y")
    #expect(desk.requests == [])
  }

  @Test(arguments: [true, false])
  func aQuestionIsWithdrawnWhenItsDoorChanges(isOutage: Bool) throws {
    var desk = try Desk()
    desk.type("\r")
    if isOutage {
      desk.link(.down(reason: "lost", retry: nil))
    } else {
      desk.hear("closed", on: "left")
    }
    desk.type("y")
    #expect(desk.requests == [])
    #expect(desk.text().contains("left changed before you answered"))
  }

  @Test func aDoorInAnUnknownStateIsDisabled() throws {
    var desk = try Desk(retained: [:])
    desk.type("\ryoycy")
    #expect(desk.requests == [])
    #expect(desk.text().contains("Left door is in an unknown state"))
  }

  @Test func stopDoesNotAskAndDoesNotRepeat() throws {
    var desk = try Desk(retained: ["left": "closing"])
    desk.type("ssssss", gap: 0.03)
    #expect(try desk.requests == [.command(desk.device("left"), .door(DoorCommand(.stop)))])
  }

  @Test func aSceneWithADoorAsksToo() throws {
    var desk = try Desk()
    desk.press(.left, .enter)
    #expect(desk.text().contains("It will close left."))
    #expect(desk.requests == [])
    desk.type("y")
    #expect(try desk.requests == [.command(desk.device("night"), .scene)])
  }
}
