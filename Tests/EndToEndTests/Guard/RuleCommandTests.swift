import Foundation
import JSON
import Testing

@Suite(.endToEnd) struct RuleCommandTests {
  private let home: Home
  private let door: ScriptedDoor

  init() throws {
    home = try Home()
    door = try home.door("left", state: "open")
    try home.configure(["doors": [door.entry()], "sensors": [["name": "battery"]]])
  }

  @Test func aRuleIsAddedHeldListedAndRun() throws {
    let rule = ["add", "rule", "night", "--when", "left open for 1s", "--do", "close left"]
    #expect(try home.run(rule, exits: 2).errors.contains("--close-warning-topic"))
    #expect(
      try home.run(rule + ["--unwarned"]).output.contains(
        "When left has been open for 1 s: close left."))
    #expect(try home.run("list", "rules").output.contains("waiting for a watcher"))
    #expect(try home.run("doctor", exits: 1).output.contains("no rule acts"))
    #expect(try home.run("hold", "left", "2h").output == "left is held for 2 h\n")
    try home.watch().expect("left", "open")
    try waitUntil("the hold to be all that it waits for") {
      try home.run("list", "rules").output.contains("waiting for the end of the hold")
    }
    let hold = { try home.run("status", "--json", "left").json["devices"]?[0]?["hold"] }
    #expect(try hold()?["until"]?.string != nil && door.presses == [])
    try home.run("hold", "left", "off")
    #expect(try hold() == .null)
    try waitUntil("the history") {
      try home.run("history", "left", "--json").output.contains(#""by":"rule night""#)
    }
    #expect(try door.presses == ["CLOSE"])
  }

  @Test func aRenameCarriesIntoRulesAndARemovalIsRefused() throws {
    try home.run(
      "add", "rule", "night", "--when", "left open for 15m", "--if", "battery above 5", "--do",
      "close left", "--do", "close --all", "--unwarned")
    try home.run("edit", "left", "--name", "north door")
    try home.run("edit", "battery", "--name", "cell")
    try home.run("remove", "cell", exits: 2)
    #expect(
      try home.run("list", "rules").output.contains(
        "When north door has been open for 15 min, if cell is above 5: close north door, then"))
  }

  @Test func aHoldThatNoOtherMachineCanHearOfSaysSo() throws {
    let nobody = try Socket.reserved()
    defer { withExtendedLifetime(nobody) {} }
    try home.configure(["doors": [door.entry()]], url: "mqtt://127.0.0.1:\(nobody.port)")
    #expect(try home.run("hold", "left", exits: 4).errors.contains("only on this machine"))
  }

  @Test(arguments: ["", "env -i HOME=$HOME"]) func aHookMovesNoDoor(prefix: String) throws {
    let then = """
      \(prefix) '\(Home.program)' close left
      echo "$? $GARAGECTL_CONFIG" >'\(home.path)/exit'
      """
    let hook = try Hook(in: home, then: then)
    try home.configure([
      "doors": [door.entry()], "sensors": [["name": "battery"]], "notifiers": [hook.entry],
      "alerts": [["device": "battery", "below": 20]],
    ])
    try home.watch().expect("left", "open")
    try home.retain("battery", "19")
    try waitUntil("the hook") { (try? read("\(home.path)/exit")) == "5 \(home.configFile)\n" }
    #expect(try door.presses == [] && home.log.contains("add rule"))
    #expect(try home.run("doctor", exits: 1).output.contains("hook: a hook moves no door"))
  }

  @Test func aHookThatOnlyAsksIsNoFault() throws {
    let hook = try Hook(in: home, then: "garagectl is left open && echo open\n# garagectl close")
    try home.configure(["doors": [door.entry()], "notifiers": [hook.entry]])
    #expect(try !home.start("doctor").expect(exit: 0).output.contains("moves no door"))
  }
}
