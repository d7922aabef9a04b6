import Foundation
import JSON
import Testing

@Suite(.endToEnd, .outside) struct TmuxTests {
  private let watch = #"sh -c 'echo $$ >pid; exec $G watch'"#

  private func start(_ config: JSONValue = [:], door state: String = "closed") throws
    -> (home: Home, door: ScriptedDoor, tmux: Tmux)
  {
    let home = try Home()
    let door = try home.door(state: state, .manual)
    try home.configure(config.merging(["doors": [door.entry()]]))
    // After a crash, Swift's own handler would wait for a key.
    home.environment["SWIFT_BACKTRACE"] = "interactive=no,symbolicate=off"
    let tmux = try Tmux(in: home)
    try tmux.enter("ulimit -c 0; stty -g >before; " + watch)
    try tmux.expect("● Connected", "retained")
    return (home, door, tmux)
  }

  private func expectRestored(_ tmux: Tmux, in home: Home) throws {
    try waitUntil("the terminal to be restored") { try tmux.isRestored }
    try tmux.enter("stty -g >after; echo can type $((1 + 1))")
    try tmux.expect("can type 2")
    #expect(try read("\(home.path)/after") == read("\(home.path)/before"))
  }

  @Test func aDoorMovesAfterAYesAndIsFollowed() throws {
    let (home, door, tmux) = try start()
    try tmux.press("Enter")
    try tmux.expect("Open left?", "y yes")
    #expect(try door.presses == [])
    try tmux.press("y")
    try door.expectPress()
    try home.run("close", "left", exits: 5)
    try door.report("opening")
    try tmux.expect("Opening ▲", "waiting…")
    try door.report("open")
    try tmux.expect("✓ left is open")
    #expect(try door.presses == ["OPEN"])
  }

  @Test func theDoorRulesHold() throws {
    let (_, door, tmux) = try start(door: "stopped")
    try tmux.press("c")
    try tmux.expect("y yes")
    try tmux.press("y")
    try tmux.expect("a push button may move it either way", "✗ not sent")
    #expect(try door.presses == [])
  }

  @Test(arguments: [true, false])
  func pastedTextMovesNoDoor(isMarked: Bool) throws {
    let (_, door, tmux) = try start()
    try tmux.paste("o\nyes\ny", isMarked: isMarked)
    try tmux.expect("Pasted text is ignored")
    #expect(try door.presses == [])
  }

  @Test func aControlIsPendingUntilItsDeviceConfirms() throws {
    let (home, _, tmux) = try start(["sliders": [["name": "fan", "step": 10]]])
    let device = try home.broker.client()
    try device.subscribe("fan/set")
    try home.retain("fan", "40")
    try tmux.expect("40", without: "Waiting")
    try tmux.press("M", "Right", "+")
    try tmux.expect("pending", "out fan/set 50")
    try home.retain("fan", "50")
    try tmux.expect("in  fan 50", without: "pending", "unconfirmed")
    try device.settle()
    #expect(device.texts(on: "fan/set") == ["50"])
    try waitUntil("the log") { home.log.contains("set fan 50: fan is 50") }
  }

  @Test func aSceneAsksRunsAndCanBeCancelled() throws {
    let (home, door, tmux) = try start([
      "buttons": [["name": "bell", "command_topic": "bell"]],
      "scenes": [["name": "arrive", "steps": ["open left", "trigger bell"]]],
    ])
    try tmux.press("Left", "Enter")
    try tmux.expect("It will open left.", "y yes")
    try tmux.press("y")
    try door.expectPress()
    try tmux.expect("▶ open left", "x cancel")
    try tmux.press("x")
    try tmux.expect("1 left out, as it was cancelled")
    #expect(!home.log.contains("bell"))
  }

  @Test func anOutageShowsAndEnds() throws {
    let (home, door, tmux) = try start()
    try home.broker.stop()
    try tmux.expect("○ Down, retry in", "? Unknown", "was Closed", "saved")
    try tmux.press("d")
    try tmux.expect("○ Disconnected")
    try home.broker.start()
    try door.report("open")
    try tmux.press("r")
    try tmux.expect("● Connected", "Open", without: "Unknown")
  }

  @Test func wideCharactersLineUpAtEverySize() throws {
    let sensors: JSONValue = [
      ["name": "a", "title": "車庫", "icon": "🌡️"], ["name": "b", "icon": "👨‍👩‍👧"], ["name": "c"],
    ]
    let (_, _, tmux) = try start(["sensors": sensors])
    for columns in [40, 131, 57] {
      try tmux.run("resize-window", "-x", "\(columns)", "-y", "30")
      try waitUntil("a layout of \(columns) columns:\n\((try? tmux.screen) ?? "")") {
        let rows = try tmux.screen.lines
        return rows.contains { $0.count == columns && $0.hasSuffix("│") }
          && rows.contains { $0.contains("車庫") && $0.hasSuffix("╮") }
      }
    }
  }

  @Test func theLogIsShownMailedAndCleared() throws {
    let (home, _, tmux) = try start()
    try home.script("sendmail", #"cat >"$HOME/mail""#)
    try tmux.press("L")
    try tmux.expect("left is closed")
    try tmux.press("E")
    try tmux.paste("me@example.org", isMarked: true)
    try tmux.press("Enter")
    try tmux.expect("✓", "me@example.org", without: "To:")
    #expect(try read("\(home.path)/mail").contains("left is closed"))
    try tmux.press("C")
    try tmux.expect("y yes")
    try tmux.press("y")
    try tmux.expect(without: "left is closed")
    #expect(!home.log.contains("left is closed"))
  }

  @Test func screensFollowTheConfigAndAreRemembered() throws {
    let (home, door, tmux) = try start()
    try home.configure([
      "doors": [door.entry()], "sensors": [["name": "porch"]],
      "screens": [["name": "Garage", "tiles": ["left"]], ["name": "Yard", "tiles": ["porch"]]],
    ])
    try tmux.expect("[Garage]", without: "porch")
    try tmux.press("Tab", "L", "q")
    try expectRestored(tmux, in: home)
    try tmux.enter("$G watch")
    try tmux.expect("[Yard]", "porch", " Log ")
    try tmux.press("q")
    try expectRestored(tmux, in: home)
    try tmux.enter("$G watch --screen garage")
    try tmux.expect("[Garage]")
  }

  @Test(arguments: [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGSEGV, SIGILL, SIGABRT])
  func theTerminalIsRestoredAfterASignalOrACrash(signal: Int32) throws {
    let (home, _, tmux) = try start()
    let id = try #require(pid_t(try read("\(home.path)/pid").lines[0]))
    kill(id, signal)
    try waitUntil("the end") { kill(id, 0) != 0 }
    try expectRestored(tmux, in: home)
  }

  @Test func suspendingGivesTheTerminalBackAndDropsTheQuestion() throws {
    let (home, door, tmux) = try start()
    try tmux.press("Enter")
    try tmux.expect("y yes")
    try tmux.press("C-z")
    try tmux.expect("Stopped")
    try expectRestored(tmux, in: home)
    try tmux.enter("bg")
    try door.report("open")
    try waitUntil("the log, from the background") { home.log.contains("left is open") }
    #expect(try tmux.isRestored)
    try tmux.enter("fg")
    try tmux.expect("● Connected", "Open", without: "Confirm")
    try tmux.press("y", "C-c")
    try expectRestored(tmux, in: home)
    #expect(try door.presses == [])
  }
}
