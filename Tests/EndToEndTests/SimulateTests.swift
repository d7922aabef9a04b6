import Foundation
import JSON
import Testing

extension Home {
  /// Starts `simulate`, and makes what it prints this home's config, with time for a slow machine.
  func simulate(_ arguments: String...) throws -> Child {
    let simulator = try start(["simulate", "--travel-time", "0.3", "--timeout", "50"] + arguments)
    try simulator.expect(text: "Simulating until")
    var config = try waitFor("the config") { try? simulator.json }
    let doors = config["doors"]?.array ?? []
    config["doors"] = .array(doors.map { $0.merging(["travel_time": 50, "settle_time": 0.1]) })
    try write(config.pretty, to: configFile)
    return simulator
  }

  /// Every message that the broker has stored.
  fileprivate func stored() throws -> [String] {
    let client = try broker.client()
    try client.subscribe("#")
    return client.received.filter(\.isRetained).map { "\($0.topic) \($0.text)" }
  }
}

@Suite(.endToEnd) struct SimulateTests {
  @Test func itsDoorsMoveUnderTheConfigThatItPrints() throws {
    let home = try Home()
    let simulator = try home.simulate(home.broker.url)
    #expect(try home.run("status", "--timeout", "50").errors == "")
    try home.run("open", "left", "right", "--timeout", "50")
    try home.run("close", "left", "--timeout", "50")
    try home.run("close", "right", "--timeout", "50", exits: 5)
    #expect(
      simulator.errors.lines.filter { $0.hasPrefix("got") }.sorted() == [
        #"got "CLOSE" on simulated/left/set"#, #"got "OPEN" on simulated/left/set"#,
        #"got "PRESS" on simulated/right/set"#,
      ])
  }

  @Test(.needsCurl) func withoutABrokerItRunsABrickdAndAnAgent() throws {
    let home = try Home()
    let simulator = try home.simulate("--brickd-port", String(Socket.reserved().port))
    try home.run("open", "gate", "--timeout", "50")
    #expect(try home.run("status", "clock", "--timeout", "50").output == "online\n")
    #expect(simulator.errors.lines.last == "got a pulse of 1500 ms on channel 0 of the relay")
  }

  @Test func anAdaBoxBringsItsOwnService() throws {
    let home = try Home()
    try home.run("simulate", home.broker.url, "--preset", "adabox", exits: 2)
    let simulator = try home.simulate("--preset", "adabox")
    try home.run("open", "left", "--no-wait", "--timeout", "50")
    #expect(simulator.errors.lines.last == #"got "1" on pretend/feeds/left-open-close"#)
  }

  @Test(arguments: [SIGINT, SIGTERM, SIGKILL])
  func itLeavesNoValueBehind(signal: Int32) throws {
    let home = try Home()
    let simulator = try home.simulate(home.broker.url)
    #expect(try home.stored().contains("simulated/left/state closed"))
    simulator.signal(signal)
    try simulator.expect(exit: signal == SIGKILL ? 137 : 0)
    try waitUntil("empty topics") { try home.stored().isEmpty }
  }

  @Test(arguments: ["simulated/left/state", "simulated/right/set"])
  func itRefusesATopicThatHoldsAValue(topic: String) throws {
    let home = try Home()
    try home.retain(topic, "open")
    let listener = try home.broker.client()
    try listener.subscribe("#")
    let run = try home.run("simulate", home.broker.url, "--timeout", "50", exits: 5)
    #expect(run.errors.contains("\(topic) already holds a value"))
    try listener.settle()
    #expect(listener.received.map(\.text) == ["open"])
  }

  @Test func itUsesTheLoginOnlyAtTheBrokerThatItIsFor() throws {
    let home = try Home(broker: .init(users: ["me": "s3cret"]))
    try home.configure(["account": ["username": "me", "password": "s3cret"]])
    try home.run("simulate", "unix://" + home.broker.socketPath, "--timeout", "50", exits: 4)
    #expect(try !home.simulate(home.broker.url).output.contains("s3cret"))
  }

  @Test(arguments: [
    ["--prefix", "a/#"], ["--preset", "none"], ["--id", "x"], ["--travel-time", "0"],
  ])
  func badUsageExits2(flags: [String]) throws {
    let home = try Home()
    let url = "mqtt://127.0.0.1:\(try Socket.reserved().port)"
    #expect(try home.run(["simulate", url] + flags, exits: 2).errors.lines.count == 1)
  }
}

@Suite(.endToEnd) struct DemoTests {
  private func demo(in home: Home) throws -> (watcher: Watcher, config: String, port: Int) {
    home.environment["TMPDIR"] = home.path
    let watcher = Watcher(child: try home.start("demo", "--json", "--travel-time", "1"))
    try watcher.expect("left", "closed")
    let config = String(try #require(watcher.child.errors.firstMatch(of: /CONFIG=(\S+)/)).1)
    let port = try #require(
      read(config).firstMatch(of: /mqtt:..127.0.0.1:(\d+)/).flatMap { Int($0.1) })
    return (watcher, config, port)
  }

  @Test(arguments: [SIGINT, SIGHUP])
  func itCanBeCommandedAndLeavesNothingBehind(signal: Int32) throws {
    let home = try Home()
    let (watcher, config, port) = try demo(in: home)
    try home.run("--config", config, "open", "left", "--no-wait", "--timeout", "50")
    try watcher.expect("left", "open")
    #expect(try watcher.states(of: "left") == ["closed", "opening", "open"])
    let warnings = try watcher.warnings
    #expect(warnings == [])
    watcher.child.signal(signal)
    try watcher.child.expect(exit: 0)
    #expect(try FileManager.default.contentsOfDirectory(atPath: home.path) == [])
    #expect((try? Socket.connected(to: port)) == nil)
  }

  @Test func itsBrokerDiesWithIt() throws {
    let (watcher, _, port) = try demo(in: Home())
    watcher.child.signal(SIGKILL)
    try watcher.child.expect(exit: 137)
    try waitUntil("the broker to go") { (try? Socket.connected(to: port)) == nil }
  }

  @Test func aBrokerThatFailsIsQuoted() throws {
    let home = try Home()
    try home.script("mosquitto", "echo 'Error: no luck' >&2; exit 1")
    #expect(try home.run("demo", exits: 4).errors.contains("no luck"))
  }
}
