import Foundation
import JSON
import Testing

@Suite(.endToEnd) struct LoginTests {
  private let home: Home
  private let door: ScriptedDoor

  init() throws {
    home = try Home()
    door = try home.door("left", state: "closed")
  }

  private func configure(_ login: JSONValue, more: [JSONValue] = []) throws {
    let entry = door.entry(["payload_toggle": "PRESS", "payload_stop": "STOP"])
    try home.configure(["doors": .array([entry] + more), "login": login])
  }

  @Test func nothingThatMovesADoorGetsPast() throws {
    try configure(["command": ["false"]])
    for line in [["open"], ["open", "--force"], ["close", "--no-wait"], ["trigger", "left"]] {
      #expect(try home.run(line, exits: 5).errors.contains("the user check was refused"))
    }
    for line in [["stop"], ["status"], ["open", "--dry-run"]] { try home.run(line) }
    #expect(try door.presses.isEmpty)
    #expect(home.log.contains("the user check was refused"))
  }

  @Test func itIsSetUpAndTakenAwayByCommand() throws {
    try home.configure(["doors": [door.entry()]])
    try home.run("login", "--command", "false", "--scope", "open")
    #expect(try home.run("login", "--json").json == ["command": "false", "scope": "open"])
    try home.run("open", exits: 5)
    try home.run("login", "--scope", "opne", exits: 2)
    #expect(try home.run("login", "--off").output.contains("no user check"))
    try home.run("open")
  }

  @Test func aScriptMayStillCloseOutsideItsScope() throws {
    try door.report("open")
    try configure(["command": ["false"], "scope": ["dashboard", "open", "trigger"]])
    try home.run("close")
    try home.run("open", exits: 5)
    #expect(try door.presses == ["PRESS"])
  }

  @Test func oneSlowLoginServesAllDoorsAndTheRulesComeAfterIt() throws {
    let right = try home.door("right", state: "closed")
    try home.script("ask", "echo >>~/asked; until test -e ~/go; do sleep 0.05; done")
    try configure(["command": ["ask"], "timeout": 100], more: [right.entry()])
    let open = try home.start("open", "--all", "--timeout", "3")
    try waitUntil("the login") { (try? read(home.path + "/asked")) != nil }
    try right.report("open")
    letPass(3.5)
    try write("", to: home.path + "/go")
    try open.expect(exit: 0)
    #expect(try read(home.path + "/asked") == "\n")
    #expect(try [door.presses, right.presses] == [["PRESS"], []])
  }

  @Test(.notEmulated("the emulator's posix_spawn does not say that a program is missing"))
  func aTimeOutOrAnInterruptSendsNothing() throws {
    try home.script("ask", "touch ~/asked; exec sleep 100")
    try configure(["command": ["ask"], "timeout": 100])
    let open = try home.start("open")
    try waitUntil("the login") { (try? read(home.path + "/asked")) != nil }
    open.signal(SIGINT)
    try open.expect(exit: 5)
    try configure(["command": ["ask"], "timeout": 0.2])
    #expect(try home.run("open", exits: 5).errors.contains("timed out"))
    try configure(["command": ["no-such-program"]])
    #expect(try home.run("open", exits: 5).errors.contains("cannot run no-such-program"))
    #expect(try door.presses.isEmpty)
  }

  @Test(arguments: [
    ("echo 'Verify result: verify-no-match (done)'", "did not match"),
    ("echo 'Verify result: verify-match (done)'; exit 1", "could not be checked"),
    ("true", "could not be checked"),
  ])
  func aFingerprintNeedsBothTheWordsAndTheCode(script: String, reason: String) throws {
    try home.script("fprintd-verify", script)
    try configure([:])
    #expect(try home.run("open", exits: 5).errors.contains(reason))
    #expect(try door.presses.isEmpty)
  }
}
