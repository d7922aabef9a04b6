import Foundation
import JSON
import Testing

extension Child {
  /// Waits for a question that has not been answered yet, and answers it.
  func answer(_ question: String, _ text: String) throws {
    try waitUntil("the question \"\(question)\": \(self)") {
      output.components(separatedBy: "\r\n").last?.contains(question) == true
        && output.hasSuffix(": ")
    }
    let before = output
    type(text + "\n")
    try waitUntil("the answer's echo: \(self)") { output.dropFirst(before.count).contains("\r\n") }
  }
}

@Suite(.endToEnd) struct InitTests {
  private func home() throws -> Home { try Home(broker: .init(users: ["me": "hunter2"])) }

  @Test func aFirstCommandLeadsFromNothingToTheDoorsState() throws {
    let home = try home()
    let door = try home.door()
    let child = try home.start("status", terminal: .init())
    try child.answer("Set one up now?", "")
    for password in ["wrong", "hunter2"] {
      try child.answer("broker's host", "127.0.0.1:\(try home.broker.port)")
      try child.answer("User name", "me")
      try child.answer("Password", password)
      if password == "wrong" { try child.answer("Try again?", "y") }
    }
    try child.answer("announce themselves?", "")
    try child.answer("Name of a door", "left")
    try child.answer("Its controller", "")
    try child.answer("on which it reports", door.stateTopic)
    try child.answer("takes OPEN and CLOSE", door.commandTopic)
    try child.answer("Name of a door", "")
    try child.expect(exit: 0)
    #expect(child.output.contains("refused the login") && child.output.contains("Closed"))
    #expect(!child.output.contains("hunter2"))
    #expect(try home.type("status left").output == "closed\n")
    #expect(try door.presses.isEmpty)
  }

  @Test func aDoorCommandDoesNotRunAfterTheSetUpThatItLedTo() throws {
    let home = try Home()
    let door = try home.door()
    let child = try home.start("open", terminal: .init())
    for (question, text) in [
      ("Set one up now?", "y"), ("broker's host", try home.broker.url), ("User name", ""),
      ("announce themselves?", "n"), ("Name of a door", "left"), ("Its controller", ""),
      ("it reports", door.stateTopic),
      ("takes OPEN", door.commandTopic), ("Name of a door", ""),
    ] {
      try child.answer(question, text)
    }
    try child.expect(exit: 2)
    #expect(try door.presses.isEmpty)
  }

  @Test func interruptingTheSecretLeavesTheTerminalEchoingAndSavesNothing() throws {
    let home = try Home()
    let child = try home.start("account", "--username", "me", "--password-stdin", terminal: .init())
    try child.expect(text: "Password: ")
    child.type("hun\u{03}")
    try child.expect(exit: 128 + SIGINT)
    var modes = termios()
    tcgetattr(child.keyboard, &modes)
    #expect(modes.c_lflag & tcflag_t(ECHO) != 0)
    #expect(!FileManager.default.fileExists(atPath: home.configFile))
  }

  @Test func withoutATerminalNothingIsAsked() throws {
    let home = try Home()
    #expect(try home.type("status", exits: 2).errors.contains("garagectl init"))
    #expect(try home.type("init", exits: 2).errors.contains("--url"))
  }

  @Test func aScriptSavesOnlyALoginThatWorks() throws {
    let home = try home()
    let line = "init --url \(try home.broker.url) --username me --password-stdin"
    try home.type(line, input: "wrong\n", exits: 4)
    #expect(!FileManager.default.fileExists(atPath: home.configFile))
    try home.type(line, input: "hunter2\r\n")
    try home.type(line, input: "hunter2")
    #expect(try home.saved["account"] == ["username": "me", "password": "hunter2"])
    #expect(
      try home.type("init --url pi --no-check", exits: 2).errors.contains("has a broker already"))
  }

  @Test func forceLeavesTheOldBrokersCertificatesBehind() throws {
    let home = try Home()
    try home.configure([:])
    try home.type("broker mqtts://old --ca-file ca.pem")
    try home.type("init --url \(home.broker.url) --force --timeout 30")
    #expect(try home.saved["broker"] == ["url": .string(home.broker.url)])
  }

  @Test func accountAndBrokerShowAndChangeButNeverShowASecret() throws {
    let home = try Home()
    #expect(try home.type("broker pi.local").output == "url  mqtt://pi.local\n")
    let changed = try home.type("account --username me --password-stdin", input: "hunter2\n")
    #expect(changed.output == "username  me\npassword  (hidden)\n")
    let shown = try home.run("account", "--password-command", "echo hunter2", "--json")
    #expect(try shown.json == ["username": "me", "password_command": "echo …"])
    #expect(try home.saved["account"]?["password"] == nil)
    for line in ["broker mqtt://me:hunter2@pi", "account --password hunter2"] {
      #expect(try !home.type(line, exits: 2).errors.contains("hunter2"))
    }
    try home.type("broker mqtts://pi --ca-file ca.pem")
    #expect(try home.saved["broker"] == ["url": "mqtts://pi", "ca_file": "\(home.path)/ca.pem"])
  }
}
