import Foundation
import JSON
import Testing

/// Real firmware, compiled by ESPHome for this machine.
private final class Firmware {
  let port: Int
  private let program: String
  private var runs: [Child] = []

  init() throws {
    let esphome = try Outside.program("esphome", from: "esphome")
    let build = "\(Outside.folder ?? "")/esphome/build"
    try Child.run(["mkdir", "-p", build])
    try Child.run(["cp", "-ru", "\(Home.project)/Tests/Outside/esphome/.", build])
    let compiler = try Child(
      [esphome, "compile", "\(build)/garage.yaml"],
      environment: ["CC": "gcc", "CXX": "g++", "HOME": build, "PATH": "/usr/bin:/bin"])
    guard try compiler.wait(timeout: 1200) == 0 else { throw RigError("\(compiler)") }
    program = try Child.run(["find", build, "-name", "program", "-type", "f"]).lines[0]
    port = try Socket.reserved().port
    try start()
  }

  var commands: [String] { runs.flatMap(\.output.lines).compactMap { $0.after(prefix: "got ") } }

  func start() throws {
    runs.append(
      try Child([program], environment: ["PORT": String(port), "HOME": try Scene.folder()]))
    try waitUntil("the firmware to listen") { (try? Socket.connected(to: port)) != nil }
  }

  func signal(_ number: Int32) { runs.last?.signal(number) }
}

@Suite(.endToEnd) struct ESPHomeTests {
  private static let key = "UHJldGVuZCBrZXkgb2YgYSBzaW11bGF0ZWQgc2hlZC4="

  /// Starts `simulate`, and returns the port of its encrypted ratgdo.
  private func simulate(in home: Home) throws -> (child: Child, port: Int) {
    let child = try home.start("simulate", "--travel-time", "0.3")
    try child.expect(text: "Simulating until")
    let doors = try waitFor("its config") { try? child.json }["doors"]?.array ?? []
    let ports: [Int] = doors.compactMap { $0["esphome"]?["port"]?.int }
    return (child, try #require(ports.first))
  }

  @Test(.outside) func realFirmwareIsDiscoveredReadWatchedAndMoved() throws {
    let (home, firmware) = (try Home(), try Firmware())
    let address = "127.0.0.1:\(firmware.port)"
    let found = try home.run("discover", "--esphome", address, "--add", "--timeout", "50")
    #expect(found.output.lines.first == "added door garage-door")
    #expect(found.errors.contains("a push button with no stop"))
    #expect(found.errors.contains("garage-bell is added only by name"))
    try home.run(
      "discover", "--esphome", address, "--add", "garage-block", "garage-light", "garage-bell")
    try home.run("edit", "garage-door", "--settle-time", "0.2", "--travel-time", "50")
    try waitUntil("its readings") {
      let status = try home.start("status", "garage-temperature", "garage-note")
      return try status.wait() == 0 && status.output.contains("hello")
    }
    #expect(try home.run("status", "garage-temperature").output == "18.3\n")
    #expect(try home.run("status", "garage-unplugged", exits: 3).output == "unknown\n")

    let watcher = try home.watch()
    try home.run("open", "garage-door", "--timeout", "50")
    try watcher.expect("garage-door", "open")
    #expect(try watcher.states(of: "garage-door").contains("opening"))
    try home.run("set", "garage-light", "on")
    try home.run("set", "garage-block", "on")
    #expect(try home.run("close", "garage-door", exits: 5).errors.contains("obstructed"))
    try home.run("set", "garage-block", "off")
    try home.run("trigger", "garage-bell")

    firmware.signal(SIGSTOP)
    try home.run("close", "garage-door", "--timeout", "1", exits: 4)
    try watcher.expect("garage-door", "unknown")
    firmware.signal(SIGCONT)
    try watcher.expect("garage-door", "open")
    try home.run("close", "garage-door", "--timeout", "50")
    firmware.signal(SIGKILL)
    try watcher.expect("garage-door", "unknown")
    try home.run("open", "garage-door", exits: 4)
    try firmware.start()
    try watcher.expect("garage-door", "closed")
    #expect(firmware.commands == ["open", "bell", "close"])

    // Two homes that share a broker, and know the device by different names, press it once.
    let broker: JSONValue = ["url": .string(try home.broker.url)]
    let homes = try ["127.0.0.1", "localhost"].map { host in
      let (other, place) = (
        try Home(), ["host": .string(host), "port": JSONValue(firmware.port)] as JSONValue
      )
      let door: JSONValue = [
        "name": "door", "esphome": place, "settle_time": 0.2, "travel_time": 50,
      ]
      try other.configure(["broker": broker, "doors": [door]])
      return other
    }
    let verbs = ["open", "close", "open", "close"]
    for verb in verbs {
      let racers = try homes.map { try $0.start(verb, "door", "--timeout", "50") }
      for racer in racers { try racer.expect(exit: 0) }
    }
    #expect(firmware.commands == ["open", "bell", "close"] + verbs)

    let unneeded = try home.run("discover", "--esphome", address, "--key", Self.key, exits: 4)
    #expect(unneeded.errors.contains("remove the key"))
  }

  @Test(.outside) func theMakersClientAcceptsTheSimulatorAndItsEncryption() throws {
    let port = try simulate(in: Home()).port
    func client(_ key: String) throws -> [String] {
      let script = "\(Home.project)/Tests/Outside/esphome_client.py"
      return try Child.run([Outside.program("python", from: "esphome"), script, String(port), key])
        .lines
    }
    #expect(try client("") == ["RequiresEncryptionAPIError"])
    #expect(try client("A" + Self.key.dropFirst()) == ["InvalidEncryptionKeyAPIError"])
    #expect(
      try client(Self.key) == [
        "ratgdo.v32board_secplus2",
        "BinarySensorInfo:Obstruction, CoverInfo:Door, LightInfo:Light, SensorInfo:Temperature, ButtonInfo:Toggle door",
        "0.0", "1.0 IDLE",
      ])
  }

  @Test func discoveryNeedsNoConfigAndNeverShowsTheKey() throws {
    let home = try Home()
    let (simulator, port) = try simulate(in: home)
    let discover = ["discover", "--esphome", "127.0.0.1:\(port)", "--timeout", "50", "-v"]
    #expect(try home.run(discover, exits: 4).errors.contains("needs its key"))
    var runs = [try home.run(discover + ["--key", "-", "--add", "--json"], input: Self.key + "\n")]
    let devices = try runs[0].json["devices"]?.array ?? []
    #expect(
      devices.filter { $0["added"] == true }.map { $0["name"] } == [
        "shed-door", "shed-obstruction", "shed-temperature",
      ])
    #expect(devices[0]["state"] == "closed" && devices[0]["config"]?["directional"] == nil)
    runs.append(try home.run(discover + ["--add"]))
    #expect(runs[1].errors.contains("nothing new"))
    #expect(try read(home.configFile).ranges(of: Self.key).count == 1)
    try home.run("status", "shed-temperature", "--timeout", "50")
    runs += try [["open", "shed-door", "-v"], ["list", "--json"], ["doctor"]].map {
      try home.run($0)
    }
    #expect(
      simulator.errors.lines.filter { $0.hasPrefix("got ") } == ["got open on the ESPHome device"])
    let stored = try Child.run(["sh", "-c", "find \"$0\" -type f | xargs cat", home.stateFolder])
    #expect(!(runs.map { $0.output + $0.errors }.joined() + stored).contains(Self.key.prefix(20)))
  }

  @Test func aDoorHasOneLockAtAnyAddressFromTheFirstRunOn() throws {
    let home = try Home()
    let (simulator, port) = try simulate(in: home)
    let doors: [JSONValue] = ["127.0.0.1", "localhost"].map {
      [
        "name": .string($0),
        "esphome": ["host": .string($0), "port": JSONValue(port), "key": .string(Self.key)],
        "travel_time": 100,
      ]
    }
    try write((["doors": .array(doors)] as JSONValue).pretty, to: home.configFile)
    #expect(try home.run("open", "127.0.0.1", "--no-wait", "--timeout", "50").errors == "")
    let notes = try FileManager.default.contentsOfDirectory(atPath: home.stateFolder + "/doors")
    try home.run("open", "localhost", "--no-wait", "--timeout", "50")
    #expect(simulator.errors.lines.count { $0.hasPrefix("got ") } == 1)
    #expect(notes.contains { $0.hasSuffix("-identity.json") })
  }

  @Test func initOffersItBesideABroker() throws {
    let home = try Home()
    let port = try simulate(in: home).port
    let run = try home.start("init", terminal: Child.Terminal())
    for (question, answer) in [
      ("Your MQTT broker", "esphome"), ("name or address", "127.0.0.1:\(port)"),
      ("encryption key", Self.key), ("Add the new ones?", "y"),
    ] {
      try run.expect(text: question)
      run.type(answer + "\n")
    }
    try run.expect(exit: 0)
    #expect(try home.run("status", "shed-door", "--timeout", "50").output == "closed\n")
  }

  @Test(arguments: [
    (["--esphome-entity", "Door"], "needs a host"), (["--esphome-host", "a:1"], "with no port"),
    (["--esphome-host", "a", "--esphome-key", "hunter2"], "is no ESPHome key"),
    (["--esphome-host", "a", "--state-topic", "t"], "does not go with esphome"),
  ])
  func aBadEntryIsRefused(flags: [String], cause: String) throws {
    let errors = try Home().run(["add", "door", "left"] + flags, exits: 2).errors
    #expect(errors.contains(cause) && !errors.contains("hunter2"))
  }
}
