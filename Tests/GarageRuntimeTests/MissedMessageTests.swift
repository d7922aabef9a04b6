import GarageCore
import JSON
import SimulatedWorld
import Testing
import TextKit

/// A broker drops messages for a client that lags, and keeps its link.
@Suite struct MissedMessageTests {
  let home = Household()

  private func configure(_ door: JSONValue) {
    home.configure([
      "doors": [door], "notifiers": [Household.hook],
      "alerts": [["device": "left", "state": "open"]],
    ])
  }

  private func miss(_ state: String, by watcher: Household.Run) {
    watcher.program.process.isLagging = true
    home.say("left/state", state)
    watcher.program.process.isLagging = false
  }

  @Test func aWatcherChecksBeforeItVouches() throws {
    configure(home.door("left", "open"))
    let watcher = try home.watch()
    home.say("left/state", "closed")
    miss("open", by: watcher)
    #expect(try home.status()?.doorState == .open)
    #expect(watcher.states(of: "left") == ["open", "closed", "open"])
  }

  @Test func openDoesNotCloseTheDoorThatAWatcherTookForClosed() throws {
    let presses = home.listen(to: "left/set")
    configure(home.door())
    let watcher = try home.watch()
    home.say("left/state", "closed")
    miss("open", by: watcher)
    #expect(try home.run(.open, "left") == .done)
    #expect(presses() == [])
  }

  @Test func withinAMinuteItFindsOutByItselfAndAlerts() throws {
    configure(home.door())
    let watcher = try home.watch()
    miss("open", by: watcher)
    home.pass(65)
    #expect(watcher.states(of: "left") == ["closed", "open"] && home.told == ["alert left"])
  }

  @Test func aStaleStoreDoesNotOverruleAMessageThatWasNotRetained() throws {
    configure(home.door())
    let watcher = try home.watch()
    home.say("left/state", "open", retain: false)
    home.pass(200)
    #expect(watcher.states(of: "left") == ["closed", "open"] && home.told == ["alert left"])
    #expect(try home.status()?.doorState == .open)
  }

  @Test func aMessageThatComesAgainIsNoEventAndRestartsNoTimer() throws {
    configure(home.door("left", "closed", ["expire_after": 100]))
    let watcher = try home.watch()
    let before = watcher.events.count
    home.pass(70)
    #expect(try home.status()?.doorState == .closed)
    #expect(watcher.events.count == before)
    home.pass(35)
    #expect(watcher.states(of: "left") == ["closed", "unknown"])
    home.pass(120)
    #expect(watcher.states(of: "left") == ["closed", "unknown"])
  }
}
