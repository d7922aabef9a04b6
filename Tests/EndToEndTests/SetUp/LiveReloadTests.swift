import Foundation
import JSON
import Testing

@Suite(.endToEnd) struct LiveReloadTests {
  @Test func followsAddedChangedAndRemovedDevicesOnOneConnection() throws {
    let home = try Home()
    try home.configure(["sensors": [["name": "porch"]]])
    try home.retain("shed", "1")
    let watcher = try home.watch()
    try home.type("add sensor shed")
    try watcher.expect("shed", "1")
    try home.type("edit shed --map 1=warm")
    try watcher.expect("shed", "warm")
    try home.type("remove porch")
    try watcher.wait("the unsubscription") {
      try home.broker.log.contains(/garagectl-\w+ porch\n/)
    }
    #expect(try watcher.connections == ["connecting", "up"])
  }

  @Test func aStateThatAnEditMakesUnknownIsReportedSo() throws {
    let home = try Home()
    try home.configure(["doors": [["name": "left", "state_topic": "old"]]])
    let watcher = try home.watch()
    try home.publish("old", "closed")
    try watcher.expect("left", "closed")
    try home.type("edit left --state-topic new")
    try watcher.wait("the loss") {
      try watcher.states(of: "left").suffix(2) == ["closed", "unknown"]
    }
  }

  @Test func aBrokenEditWarnsOnceAndTheLastGoodConfigGoesOn() throws {
    let home = try Home()
    try home.configure(["sensors": [["name": "porch"]]])
    let watcher = try home.watch()
    try write("{\n  \"sensors\": [", to: home.configFile)
    try watcher.expectWarning(containing: "line 2")
    try home.publish("porch", "lit")
    try watcher.expect("porch", "lit")
    try home.retain("shed", "dry")
    try home.configure(["sensors": [["name": "shed"]]])
    try watcher.expect("shed", "dry")
    #expect(try watcher.warnings.count == 1)
  }

  @Test func anotherBrokerIsConnectedToAndItsReadingsStayApart() throws {
    let (home, other) = (try Home(), try Broker())
    let config: JSONValue = ["sensors": [["name": "porch"], ["name": "shed"]]]
    try home.configure(config)
    try home.retain("porch", "lit")
    try other.client().publish("shed", "dry", retain: true)
    let watcher = try home.watch()
    try watcher.expect("porch", "lit")
    try home.configure(config, url: other.url)
    try watcher.expect("shed", "dry")
    #expect(try watcher.connections == ["connecting", "up", "down", "connecting", "up"])
    #expect(try watcher.states(of: "porch").last == "unknown")
    watcher.child.signal(SIGTERM)
    try watcher.child.expect(exit: 0)
    try home.type("status porch --cached", exits: 3)
  }

  @Test func aMendedPasswordIsTriedAtOnce() throws {
    let home = try Home(broker: .init(users: ["me": "right"]))
    func configure(_ password: JSONValue) throws {
      try home.configure([
        "account": ["username": "me", "password": password], "sensors": [["name": "porch"]],
      ])
    }
    try configure("wrong")
    let watcher = Watcher(child: try home.start("watch", "--json"))
    try watcher.expectConnection("down")
    try configure("right")
    try watcher.expectConnection("up")
  }
}
