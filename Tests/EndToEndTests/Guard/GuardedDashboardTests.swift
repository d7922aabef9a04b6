import Foundation
import JSON
import Testing

@Suite(.endToEnd) struct GuardedDashboardTests {
  @Test func itNeedsTheLoginToStartAndAgainToMoveADoor() throws {
    let home = try Home()
    let door = try home.door("left", state: "closed")
    try home.script("ask", "test -e ~/there")
    try home.configure(["doors": [door.entry()], "login": ["command": ["ask"]]])
    let refused = try home.start("watch", terminal: Child.Terminal()).expect(exit: 5)
    #expect(
      refused.output.contains("the user check was refused") && !refused.output.contains("left"))

    try write("", to: home.path + "/there")
    let dashboard = try home.start("watch", terminal: Child.Terminal())
    try dashboard.expect(text: "Closed")
    unlink(home.path + "/there")
    dashboard.type("o")
    try dashboard.expect(text: "yes")
    dashboard.type("y")
    try waitUntil("the refusal: \(dashboard)") {
      home.log.contains("open left: left was left alone: the user check was refused")
    }
    #expect(try door.presses.isEmpty)
    try home.watch().end()
  }

  @Test func aSceneDoesNotGetPastTheLogin() throws {
    let home = try Home()
    let door = try home.door("left", state: "closed")
    try home.configure([
      "doors": [door.entry()], "login": ["command": ["false"]],
      "scenes": [["name": "leave", "steps": ["open left"]]],
    ])
    try home.run("trigger", "leave", exits: 5)
    #expect(try door.presses.isEmpty)
  }

  @Test func itSendsAlertsAndAnswersOtherCommands() throws {
    let home = try Home()
    let hook = try Hook(in: home)
    try home.configure([
      "sensors": [["name": "leak"], ["name": "mark"]], "notifiers": [hook.entry],
      "alerts": [["device": "leak", "state": "wet"]],
    ])
    try home.retain("mark", "ready")
    let dashboard = try home.start("watch", terminal: Child.Terminal())
    try dashboard.expect(text: "ready")
    try home.publish("leak", "wet")
    try hook.expect("alert leak wet")
    try waitUntil("its answer") { try home.start("is", "leak", "wet").wait() == 0 }
    dashboard.type("q")
    try dashboard.expect(exit: 0)
    #expect(home.log.contains("alert: leak is wet"))
  }
}
