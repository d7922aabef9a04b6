import Foundation
import Testing

@Suite(.endToEnd) struct WatchTests {
  let home: Home

  init() throws { home = try Home() }

  @Test func printsEachChangeOnce() throws {
    let door = try home.door()
    try home.configure(["doors": [door.entry()]])
    let (changes, repeats) = try (home.watch(), home.watch("--all"))
    try door.report("opening", "opening", "open")
    try changes.expect("left", "open")
    try repeats.expect("left", "open")
    #expect(try changes.states(of: "left").suffix(3) == ["closed", "opening", "open"])
    #expect(try repeats.states(of: "left").suffix(3) == ["opening", "opening", "open"])
    let last = try #require(changes.events("state").last)
    #expect(last.merging(["kind": "door", "previous": "opening", "source": "live"]) == last)
  }

  @Test func forgetsAndRelearnsAcrossAnOutage() throws {
    let (door, proxy) = try (home.door(), home.proxy())
    try home.configure(["doors": [door.entry()]], url: proxy.url)
    let watcher = try home.watch()
    try watcher.expect("left", "closed")
    proxy.refuse()
    try watcher.expect("left", "unknown")
    try door.report("open")
    proxy.restore()
    try watcher.expect("left", "open")
    #expect(try watcher.states(of: "left").suffix(3) == ["closed", "unknown", "open"])
    #expect(try watcher.connections.filter { $0 != "connecting" } == ["up", "down", "up"])
  }

  @Test func waitsForABrokerThatIsNotThereYet() throws {
    try home.configure(["doors": [home.door().entry()]])
    try home.broker.stop()
    let watcher = Watcher(child: try home.start("watch", "--json"))
    try watcher.expectConnection("down")
    try home.broker.start()
    try watcher.expect("left", "closed")
  }

  @Test func findsASilentLink() throws {
    let proxy = try home.proxy()
    try home.configure(
      ["broker": ["keep_alive": 5], "doors": [home.door().entry()]], url: proxy.url)
    let watcher = try home.watch()
    try watcher.expect("left", "closed")
    proxy.freeze()
    try watcher.expect("left", "unknown")
    proxy.thaw()
    try watcher.expect("left", "closed")
  }

  @Test func aSilentSensorExpires() throws {
    try home.configure(["sensors": [["name": "porch", "expire_after": 1]]])
    let watcher = try home.watch()
    try home.publish("porch", "motion")
    try watcher.expect("porch", "unknown")
    #expect(try watcher.states(of: "porch").suffix(2) == ["motion", "unknown"])
  }

  @Test func followsAvailability() throws {
    let door = try home.door()
    try home.configure(["doors": [door.entry()]])
    let watcher = try home.watch()
    try door.setOnline(false)
    try watcher.expect("left", "offline")
    try door.setOnline(true)
    try door.report("open")
    try watcher.expect("left", "open")
  }

  @Test func endsWhenItsReaderDoes() throws {
    let door = try home.door()
    try home.configure(["doors": [door.entry()]])
    let pipeline = try Child(
      ["sh", "-c", #""$0" watch | head -n 1"#, Home.program], environment: home.environment)
    try waitUntil("the pipeline to end") {
      try door.report("open", "closed")
      return !pipeline.isRunning
    }
    #expect(try pipeline.expect(exit: 0).errors == "")
  }
}
