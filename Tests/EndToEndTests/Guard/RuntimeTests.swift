import Foundation
import JSON
import Testing

/// What `GarageRuntimeTests` shows in a simulated world, once more with real locks and processes.
@Suite(.endToEnd) struct RuntimeTests {
  @Test func twoWatchersLogAChangeOnce() throws {
    let home = try Home()
    try home.configure(["doors": [try home.door("left", state: "closed").entry()]])
    let watchers = [try home.watch(), try home.watch()]
    for watcher in watchers { try watcher.expect("left", "closed") }
    try home.publish("left/state", "open")
    for watcher in watchers { try watcher.expect("left", "open") }
    for watcher in watchers.reversed() {
      watcher.child.signal(SIGTERM)
      try watcher.child.expect(exit: 0)
    }
    let lines = try home.run("log", exits: 0).output.lines.filter { $0.contains("left is open") }
    #expect(lines.count == 1 && lines.allSatisfy { $0.hasSuffix("left is open") })
  }
}
