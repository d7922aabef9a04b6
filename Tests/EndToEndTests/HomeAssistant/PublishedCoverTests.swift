import Foundation
import JSON
import Testing

/// The real Home Assistant sees and commands a published door.
@Suite(.endToEnd, .outside) struct PublishedCoverTests {
  @Test func aCoverItsHoldAndItsResult() throws {
    let home = try Home()
    let door = try home.door(state: "open", .manual)
    let title = "Garage {{ 1 }}"
    let entry = door.entry(["title": .string(title), "obstruction_topic": "left/obstruction"])
    try home.configure(["doors": [entry]])
    try home.run("publish", "left", "--allow", "close", "--allow", "hold")
    let watcher = try home.watch()
    let web = try Socket.reserved()
    let hub = try startHomeAssistant("mqtt", "\(home.broker.port)", "\(web.port)", in: home)
    func shown(_ part: String = "") -> [String] {
      hub.output.lines.compactMap { try? JSONValue(parsing: Array($0.utf8)) }
        .filter { $0["name"]?.string == title + part }.compactMap { $0["state"]?.string }
    }
    func expect(_ state: String, of part: String = "") throws {
      try waitUntil("\(state): \(hub)", timeout: 180) {
        shown(part).last?.hasPrefix(state) == true || !hub.isRunning
      }
      try #require(hub.isRunning, "\(hub)")
    }
    try expect("open")

    try home.retain(door.obstructionTopic, "obstructed")
    try waitUntil("the obstruction") { try home.run("status").output.contains("obstructed") }
    try home.publish("test/call", "cover close_cover")
    try expect("left is obstructed", of: " Last result")
    try home.retain(door.obstructionTopic, "clear")
    try home.publish("test/call", "cover close_cover")
    try door.expectPress()
    for state in ["closing", "closed"] {
      try door.report(state)
      try expect(state)
    }
    try expect("left is closed", of: " Last result")
    #expect(try door.presses == ["CLOSE"])

    for (ours, theirs) in [("opening", "opening"), ("closing", "closing"), ("stopped", "open")] {
      try door.report(ours)
      try expect(theirs)
    }
    #expect(shown().last == "open")
    try door.report("closed")
    try expect("closed")
    try home.retain(door.availabilityTopic, "garbled")
    try expect("unknown")
    try door.setOnline(false)
    try expect("unavailable")
    try door.setOnline(true)
    try door.report("closed")
    try expect("closed")

    try expect("off", of: " Hold")
    try home.publish("test/call", "switch turn_on")
    try expect("on", of: " Hold")
    try home.run("hold", "left", "off")
    try expect("off", of: " Hold")

    try home.run("edit", "left", "--sensor-at", "top")
    try expect("unknown")
    watcher.child.signal(SIGKILL)
    try expect("unavailable")
    #expect(!hub.errors.contains("garagectl"), "\(hub.errors)")
  }
}
