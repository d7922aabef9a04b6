import Foundation
import JSON
import Testing

/// Ordinary days that take real processes, users and a real broker to show.
@Suite(.endToEnd) struct HouseholdTests {
  @Test func aMessageThatMosquittoDropsForALaggingWatcherIsNotMissed() throws {
    let home = try Home(broker: Broker.Options(settings: ["max_queued_messages 100"]))
    let door = try home.door()
    try home.configure(["doors": [door.entry()], "sensors": [["name": "power"]]])
    let watcher = try home.watch()
    try watcher.expect("left", "closed")
    watcher.child.signal(SIGSTOP)
    let (meter, reading) = (try home.broker.client(), String(repeating: "1", count: 50_000))
    try waitUntil("the broker to drop messages") {
      for _ in 1...100 { try meter.publish("power", reading) }
      return try home.broker.log.contains("being dropped")
    }
    try door.report("open")
    watcher.child.signal(SIGCONT)
    #expect(try home.run("status", "left", "--timeout", "50").output == "open\n")
    try watcher.expect("left", "open")
    try home.run("open", "left", "--timeout", "50")
    #expect(try door.presses == [])
  }

  @Test func stopAllCallsOffTheWarningOfADoorThatItLeavesOut() throws {
    let home = try Home()
    let (left, right) = (try home.door(state: "open"), try home.door("right"))
    let buzzer = try home.broker.client()
    try buzzer.subscribe("buzzer")
    try home.configure([
      "doors": [
        left.entry(["close_warning": ["topic": "buzzer", "delay": 50]]),
        right.entry(["payload_stop": "STOP"]),
      ]
    ])
    let close = try home.start("close", "left", "--timeout", "50")
    try waitUntil("the buzzer") { !buzzer.texts(on: "buzzer").isEmpty }
    #expect(try home.run("stop", "--all", "--timeout", "50").output.contains("called off"))
    try close.expect(exit: 5)
    #expect(try left.presses == [])
  }

  @Test func aHookPastItsTimeMayCleanUpAndThenLosesItsChildren() throws {
    let home = try Home()
    let program = try home.script(
      "hook",
      """
      (trap '' TERM; exec sleep 600) &
      echo $! >"$HOME/child"
      trap 'echo cleaned >"$HOME/ending"; exit' TERM
      wait
      """)
    try home.configure([
      "doors": [home.door().entry()], "alerts": [["device": "left", "state": "open"]],
      "notifiers": [["name": "h", "type": "command", "command": [.string(program)], "timeout": 3]],
    ])
    try home.start("alert", "test").wait()
    #expect(try read("\(home.path)/ending") == "cleaned\n")
    let child = try #require(read("\(home.path)/child").lines.first)
    try waitUntil("the hook's child to be killed") {
      (try? Child.run(["cat", "/proc/\(child)/stat"]))?.contains(") Z") ?? true
    }
  }

  @Test(.enabled(if: geteuid() == 0, "it takes root to be two users"))
  func whatRootCreatesBelongsToTheFoldersOwner() throws {
    let home = try Home()
    let door = try home.door()
    try home.configure(["doors": [door.entry()], "alerts": [["device": "left", "state": "open"]]])
    try Child.run(["chown", "-R", "65534:65534", home.path])
    try home.run("open", "left", "--timeout", "50")
    try home.run("add", "sensor", "temperature")
    try home.run("snooze", "left", "1h")
    try home.watch().end()
    #expect(try door.presses == ["OPEN"])
    #expect(try Child.run(["find", home.path, "!", "-uid", "65534"]) == "")
  }
}
