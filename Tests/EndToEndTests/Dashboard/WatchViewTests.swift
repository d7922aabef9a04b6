import Foundation
import JSON
import Testing

/// Which view `watch` chooses, and how it treats its terminal.
@Suite(.endToEnd) struct WatchViewTests {
  private func home() throws -> (Home, ScriptedDoor) {
    let home = try Home()
    let door = try home.door(state: "closed", .manual)
    try home.configure(["doors": [door.entry()], "screens": [["name": "All", "tiles": ["left"]]]])
    return (home, door)
  }

  @Test(arguments: [
    (["--plain"], "xterm"), (["--json"], "xterm"), (["--all"], "xterm"), ([], "dumb"),
  ])
  func linesStayLines(flags: [String], terminal: String) throws {
    let (home, _) = try home()
    home.environment["TERM"] = terminal
    let watch = try home.start(["watch"] + flags, terminal: Child.Terminal())
    try watch.expect(text: flags == ["--json"] ? "closed" : "left: Closed")
    #expect(!watch.output.contains("\u{1B}"))
  }

  @Test func honoursNoColorAndALocaleWithoutUnicode() throws {
    let (home, _) = try home()
    home.environment.merge(["NO_COLOR": "1", "LANG": "C"]) { $1 }
    let watch = try home.start("watch", terminal: Child.Terminal())
    try watch.expect(text: "Closed")
    watch.type("q")
    try watch.expect(exit: 0)
    #expect(watch.outputBytes.allSatisfy { $0 < 0x80 })
    #expect(!watch.output.contains(/;3[0-9]m/))
    #expect(watch.output.hasSuffix("\u{1B}[?1049l"))
    #expect(home.log.contains("left is closed"))
    #expect(try home.run("status", "--cached", "left").output.contains("closed"))
  }

  @Test func quittingSaysWhatBecameOfAnOrder() throws {
    let (home, door) = try home()
    let watch = try home.start("watch", terminal: Child.Terminal())
    try watch.expect(text: "Closed")
    watch.type("\r")
    try watch.expect(text: "yes")
    watch.type("y")
    try door.expectPress()
    watch.type("q")
    try watch.expect(exit: 0)
    #expect(watch.output.contains("garagectl: left may"))
    #expect(try door.presses == ["OPEN"])
  }

  @Test func aFrozenTerminalHoldsUpNoAlert() throws {
    let home = try Home()
    let door = try home.door(state: "closed", .manual)
    let hook = try home.script("hook", #"touch "$HOME/told""#)
    try home.configure([
      "doors": [door.entry()],
      "notifiers": [["name": "hook", "type": "command", "command": [.string(hook)]]],
      "alerts": [["device": "left", "state": "open", "notify": ["hook"]]],
    ])
    let watch = try home.start("watch", terminal: Child.Terminal())
    try watch.expect(text: "Closed")
    let terminal = open("/proc/\(watch.id)/fd/1", O_WRONLY | O_NOCTTY | O_CLOEXEC)
    defer { close(terminal) }
    try #require(tcflow(terminal, TCOOFF) == 0)
    try door.report("opening", "open")
    try waitUntil("the alert") { FileManager.default.fileExists(atPath: "\(home.path)/told") }
    #expect(try home.run("status", "left").output == "open\n")
    #expect(!watch.output.contains("alert:"))
    tcflow(terminal, TCOON)
    try watch.expect(text: "alert:")
  }

  @Test func namesAnUnknownScreen() throws {
    let (home, _) = try home()
    #expect(try home.run("watch", "--screen", "al", exits: 2).errors.contains("All"))
  }
}
