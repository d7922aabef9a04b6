import Foundation
import JSON
import Testing

@Suite(.endToEnd) struct CloseWarningTests {
  private let home: Home
  private let door: ScriptedDoor
  private let buzzer: Client

  init() throws {
    home = try Home()
    door = try home.door("left", state: "open")
    buzzer = try home.broker.client()
    try buzzer.subscribe("buzzer")
    try configure(["topic": "buzzer", "payload_off": "OFF"])
  }

  private func configure(_ warning: JSONValue) throws {
    let keys: JSONValue = [
      "close_warning": warning, "obstruction_topic": "left/obstruction", "payload_stop": "STOP",
    ]
    try home.configure(["doors": [door.entry(keys)]])
  }

  @Test func itSoundsFiveSecondsBeforeACloseAndNeverForAnOpen() throws {
    let start = now
    let close = try home.start("close")
    try door.expectPress()
    #expect(now - start >= 5)
    try close.expect(exit: 0)
    try home.run("close")
    try home.run("open")
    try buzzer.settle()
    #expect(buzzer.texts(on: "buzzer") == ["ON", "OFF"])
    #expect(try door.presses == ["CLOSE", "OPEN"])
  }

  @Test(arguments: [("obstructed", Int32(5)), ("closed", 0), ("offline", 3), ("interrupted", 5)])
  func theRulesAreCheckedAgain(news: String, code: Int32) throws {
    let close = try home.start("close")
    try waitUntil("the warning") { !buzzer.received.isEmpty }
    switch news {
    case "obstructed": try home.retain(door.obstructionTopic, news)
    case "closed": try door.report(news)
    case "offline": try door.setOnline(false)
    default: close.signal(SIGINT)
    }
    try close.expect(exit: code)
    try buzzer.settle()
    #expect(buzzer.texts(on: "buzzer") == ["ON", "OFF"])
    #expect(try door.presses.isEmpty)
  }

  @Test(arguments: ["stop", "open"]) func anotherCommandCallsItOff(verb: String) throws {
    try configure(["topic": "buzzer", "payload_off": "OFF", "delay": 100])
    let close = try home.start("close")
    try waitUntil("the warning") { !buzzer.received.isEmpty }
    #expect(try home.run(verb).output.contains("called off"))
    try close.expect(exit: 5)
    try buzzer.settle()
    #expect(buzzer.texts(on: "buzzer") == ["ON", "OFF"])
    #expect(try door.presses.isEmpty)
  }

  @Test(arguments: [("stop", Int32(2)), ("open", 5)])
  func evenACommandThatFailsCallsItOff(verb: String, code: Int32) throws {
    try home.configure([
      "doors": [door.entry(["close_warning": ["topic": "buzzer", "delay": 100]])],
      "login": ["command": ["false"], "scope": ["open"]],
    ])
    let close = try home.start("close")
    try waitUntil("the warning") { !buzzer.received.isEmpty }
    #expect(try home.run(verb, exits: code).errors.contains("called off"))
    try close.expect(exit: 5)
    #expect(try door.presses.isEmpty)
  }

  @Test(arguments: [0, 1]) func onlyTheLastOfTwoClosesEndsIt(cancelled: Int) throws {
    try configure(["topic": "buzzer", "payload_off": "OFF", "delay": 100])
    let closes = [try home.start("close"), try home.start("close")]
    try waitUntil("both warnings") { buzzer.received.count == 2 }
    for (index, heard) in [(cancelled, ["ON", "ON"]), (1 - cancelled, ["ON", "ON", "OFF"])] {
      closes[index].signal(SIGINT)
      try closes[index].expect(exit: 5)
      try buzzer.settle()
      #expect(buzzer.texts(on: "buzzer") == heard)
    }
  }

  @Test(arguments: [["topic": "buzzer", "delay": 4], ["topic": "left/set"], [:]] as [JSONValue])
  func anUnsafeWarningIsRefused(warning: JSONValue) throws {
    try configure(warning)
    #expect(try home.run("close", exits: 2).errors.contains("close_warning"))
  }
}
