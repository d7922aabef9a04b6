import Foundation
import GarageSimulator
import JSON
import Testing

/// No test here has a broker, unless its door's state is on one.
@Suite(.endToEnd) struct RelayTests {
  private let patient = ["--timeout", "50"]

  private func home(_ keys: JSONValue) throws -> Home {
    let home = try Home()
    let usual: JSONValue = ["name": "gate", "travel_time": 50, "settle_time": 0.1]
    try write(JSONValue.object([.init("doors", [usual.merging(keys)])]).pretty, to: home.configFile)
    return home
  }

  private func hex(_ bytes: [UInt8]) -> String { bytes.map { String(format: "%02x", $0) }.joined() }

  private func isPulse(_ request: [UInt8]) -> Bool { request[5] == 3 }

  @Test(arguments: [
    ("XYZ", "a5df020008ff2800", "a5df02001003.80001000100dc050000"),
    ("Gh4", "4311020008ff2800", "431102000e03.8000001dc050000"),
  ])
  func aTriggerChecksTheIdentityAndPulsesOnce(uid: String, identity: String, pulse: String) throws {
    let (home, brickd) = (try Home(), try Brickd())
    try home.run(
      "add", "door", "gate", "--host", "localhost", "--port", "\(brickd.port)", "--uid", uid)
    try home.run(["trigger", "gate", "--dry-run"] + patient)
    try home.run(["trigger", "gate"] + patient)
    let requests = try brickd.requests
    #expect(requests.first.map(hex) == identity)
    #expect(try hex(#require(requests.last(where: isPulse))).wholeMatch(of: Regex(pulse)) != nil)
    #expect(try brickd.pulses == ["\(uid) 0 1500"])
  }

  @Test func withoutAStateSourceOnlyTriggerWorks() throws {
    let brickd = try Brickd()
    let home = try home(["relay": brickd.entry("XYZ")])
    #expect(try home.run("open", "gate", exits: 2).errors.contains("garagectl trigger gate"))
    #expect(try brickd.requests.isEmpty)
  }

  @Test func aSecondPressWaitsForTheFirstToEnd() throws {
    let brickd = try Brickd(travel: 500)
    let home = try home(["relay": brickd.entry("XYZ", ["pulse_time": 3])])
    try home.run(["trigger", "gate"] + patient)
    try home.run(["trigger", "gate", "--again"] + patient)
    #expect(try brickd.parts.with(\.motor.motion) == .stopped)
  }

  @Test func oneRelayChannelIsOneDoorHoweverItIsSpelled() throws {
    let (home, brickd) = (try Home(), try Brickd())
    let doors: JSONValue = [
      ["name": "a", "travel_time": 500, "relay": brickd.entry("XYZ")],
      ["name": "b", "travel_time": 500, "relay": brickd.entry("1XYZ", ["host": "localhost"])],
      ["name": "c", "relay": brickd.entry("XYZ", ["channel": 2, "pulse_time": "300ms"])],
    ]
    try write(JSONValue.object([.init("doors", doors)]).pretty, to: home.configFile)
    try home.run(["trigger", "a"] + patient)
    try home.run(["trigger", "b"] + patient, exits: 5)
    try home.run(["trigger", "c"] + patient)
    #expect(try brickd.pulses == ["XYZ 0 1500", "XYZ 2 300"])
  }

  @Test(arguments: [("dX1", "high"), ("Kp7", "high"), ("io1", "low"), ("io2", "low")])
  func aContactPutsItUnderTheDoorRules(uid: String, level: String) throws {
    let brickd = try Brickd(secret: "s3cret")
    let home = try home([
      "relay": brickd.entry("Gh4", ["secret": "s3cret"]),
      "contact": ["uid": .string(uid), "closed_when": .string(level)],
    ])
    #expect(try home.run(["status", "gate"] + patient).output == "closed\n")
    try home.run(["close"] + patient)
    #expect(try brickd.pulses.isEmpty)
    let run = try home.run(["open", "--verbose"] + patient)
    #expect(run.output.contains("left the bottom"))
    try home.run(["close"] + patient, exits: 5)
    #expect(try brickd.pulses == ["Gh4 0 1500"])
    #expect(!(run.errors + home.log + (try read(home.stateFile))).contains("s3cret"))
  }

  @Test func aStateOnTheBrokerOutlivesTheRelay() throws {
    let (home, brickd) = (try Home(), try Brickd())
    let door = try home.door("gate", state: "open", .manual)
    try home.configure([
      "doors": [door.entry(["command_topic": .null, "relay": brickd.entry("XYZ")])]
    ])
    let closing = try home.start(["close"] + patient)
    try waitUntil("the pulse") { try brickd.pulses.count == 1 }
    try brickd.parts.with { $0.daemon?.close() }
    try door.report("closed")
    try closing.expect(exit: 0)
    #expect(try home.run(["status", "gate"] + patient).output == "closed\n")
    try home.run(["wait", "gate", "closed"] + patient)
    try home.run(["open"] + patient, exits: 4)
    #expect(try door.presses.isEmpty)
  }

  @Test func aSlowRelayIsNotPulsedOnTheBrokersOldWord() throws {
    let (home, brickd) = (try Home(), try Brickd())
    let door = try home.door("gate", state: "open", .manual)
    let slow = try Proxy(to: brickd.port)
    slow.delay(by: 0.9)
    let relay = brickd.entry("XYZ", ["port": JSONValue(slow.port)])
    try home.configure(["doors": [door.entry(["command_topic": .null, "relay": relay])]])
    try home.run("close", "--no-wait", "--timeout", "8", exits: 4)
    #expect(try brickd.pulses.isEmpty)
  }

  @Test func aSenderThatWasHeldUpAsksTheBrickletAgain() throws {
    let brickd = try Brickd()
    let (sender, reads) = (Shared<Child?>(nil), Shared(0))
    try brickd.tamper { request, answer in
      if request[5] == 2 { reads.update { $0 += 1 } }
      guard reads.value >= 1 else { return answer }
      guard reads.value == 1, request[5] == 2 else { return [] }
      try? waitFor("the sender") { sender.value }.signal(SIGSTOP)
      return answer
    }
    let command = try home(["relay": brickd.entry("Gh4")]).start(["trigger", "gate"] + patient)
    sender.value = command
    try waitUntil("the last check") { reads.value >= 1 }
    letPass(1.5)
    command.signal(SIGCONT)
    try command.expect(exit: 4)
    #expect(try brickd.pulses.isEmpty)
  }

  @Test(arguments: ["availability_topic", "obstruction_topic"])
  func aContactConfirmsOnceTheBrokerIsBack(key: String) throws {
    let (home, brickd) = (try Home(), try Brickd())
    let proxy = try home.proxy()
    var door: JSONValue = [
      "name": "gate", "travel_time": 50, "settle_time": 2, "relay": brickd.entry("Gh4"),
      "contact": ["uid": "Kp7", "closed_when": "high"],
    ]
    door[key] = "gate/other"
    try home.configure(["doors": [door]], url: proxy.url)
    let opening = try home.start(["open", "--verbose"] + patient)
    try waitUntil("the door to leave") { opening.errors.contains("got \"low\"") }
    proxy.refuse()
    letPass(2.5)
    proxy.restore()
    try opening.expect(exit: 0)
    #expect(try brickd.pulses.count == 1)
  }

  @Test(
    arguments: [
      ("dX1", nil, nil, "is not a relay, but: Industrial Digital In 4"),
      ("abc", nil, nil, "did not answer; check its uid"),
      ("XYZ", "right", nil, "whether brickd wants a secret"),
      ("XYZ", "right", "wrong", "refused the secret"),
      ("XYZ", nil, "needless", "if it has no secret"),
    ] as [(String, String?, String?, String)])
  func eachFaultHasItsMessage(uid: String, secret: String?, given: String?, words: String) throws {
    let brickd = try Brickd(secret: secret)
    let home = try home(["relay": brickd.entry(uid, ["secret": JSONValue(given)])])
    let isSilent = uid == "abc" || (secret != nil && given == nil)
    let run = try home.run("trigger", "gate", "--timeout", isSilent ? "3" : "50", exits: 4)
    #expect(run.errors.contains(words))
    #expect(try !brickd.requests.contains(where: isPulse))
  }

  @Test(arguments: [0, 5])
  func silenceAfterThePulseExits6AndNothingIsResent(bytesAnswered: Int) throws {
    let brickd = try Brickd()
    try brickd.tamper { isPulse($0) ? Array($1.prefix(bytesAnswered)) : $1 }
    try home(["relay": brickd.entry("XYZ")]).run(["trigger", "gate"] + patient, exits: 6)
    #expect(try brickd.pulses == ["XYZ 0 1500"])
  }

  @Test(arguments: [nil, SIGKILL])
  func aPulseThatIsStuckInTheKernelDiesThere(signal: Int32?) throws {
    func holdsPulse(_ proxy: Proxy) throws -> Bool {
      try Socket.connections(toPort: proxy.port).contains { $0.unsentBytes == 14 }
    }
    // A slow machine may need one more round trip than usual, and then sends nothing.
    let (brickd, proxy, command) = try waitFor("a stuck pulse") { () -> (Brickd, Proxy, Child)? in
      let brickd = try Brickd()
      let (proxy, reads) = (try Proxy(to: brickd.port), Shared(0))
      try brickd.tamper { request, answer in
        if request[5] == 2 { reads.update { $0 += 1 } }
        if reads.value == 1 { proxy.setLosingPackets(true) }
        return answer
      }
      let relay = brickd.entry("Gh4", ["port": JSONValue(proxy.port)])
      let command = try home(["relay": relay]).start(["trigger", "gate"] + patient)
      try waitUntil("the send") { try holdsPulse(proxy) || !command.isRunning }
      return command.isRunning ? (brickd, proxy, command) : nil
    }
    if let signal { command.signal(signal) }
    try command.expect(exit: signal == nil ? 6 : 137)
    #expect(try !holdsPulse(proxy))
    proxy.setLosingPackets(false)
    #expect(try brickd.pulses.isEmpty)
  }

  @Test func doctorChecksTheRelayOfADoorThatReportsWithoutIt() throws {
    let brickd = try Brickd()
    let home = try home([
      "relay": brickd.entry("dX1"), "contact": ["uid": "Kp7", "closed_when": "high"],
    ])
    #expect(try home.run(["doctor"] + patient, exits: 1).output.contains("is not a relay"))
    #expect(try home.run("stop", exits: 2).errors.contains("has no stop; use its own button"))
  }

  @Test func unsolicitedPacketsAreIgnored() throws {
    let brickd = try Brickd()
    let callback: [UInt8] = [0xA5, 0xDF, 2, 0, 12, 8, 8, 0, 1, 0, 0, 0]
    try brickd.tamper { Array(repeatElement(callback, count: 5000).joined()) + $1 + callback }
    try home(["relay": brickd.entry("XYZ")]).run(["trigger", "gate"] + patient)
    #expect(try brickd.pulses == ["XYZ 0 1500"])
  }

  @Test(arguments: [(200, "not Tinkerforge's protocol"), (20, "did not say what it is")])
  func aReplyOfTheWrongSizeSendsNothing(length: UInt8, words: String) throws {
    let brickd = try Brickd()
    try brickd.tamper { Array(($1.prefix(4) + [length] + $1.dropFirst(5)).prefix(Int(length))) }
    let run = try home(["relay": brickd.entry("XYZ")]).run(["trigger", "gate"] + patient, exits: 4)
    #expect(run.errors.contains(words))
    #expect(try brickd.pulses.isEmpty)
  }

  @Test(arguments: [
    ["--host", ""], ["--host", "localhost:1"], ["--uid", ""], ["--uid", "X0Z"], ["--uid", "2"],
    ["--port", "0"], ["--port", "65536"], ["--port", "1e3"], ["--port", "+80"], ["--channel", "4"],
    ["--pulse-time", "0"], ["--pulse-time", "5.1"], ["--directional"], ["--payload-stop", "STOP"],
    ["--command-topic", "a"], ["--contact-uid", "Kp7"],
  ])
  func aBadSettingExits2(flags: [String]) throws {
    let home = try Home()
    let usual = [["--host", "localhost"], ["--uid", "XYZ"]].filter { $0[0] != flags[0] }.joined()
    #expect(
      try home.run(["add", "door", "gate"] + usual + flags, exits: 2).errors.contains("not saved"))
    #expect(!FileManager.default.fileExists(atPath: home.configFile))
  }

  @Test func watchFollowsAContactAndReconnects() throws {
    let brickd = try Brickd()
    let watcher = try home(["contact": brickd.entry("Kp7", ["closed_when": "high"])]).watch()
    try watcher.expect("gate", "closed")
    try brickd.tamper { _, _ in [] }
    try watcher.expect("gate", "unknown")
    try brickd.parts.with { $0.motor.press() }
    try brickd.tamper { $1 }
    try watcher.expect("gate", "open")
    #expect(try watcher.states(of: "gate") == ["closed", "unknown", "open"])
  }

  @Test func onATerminalConnectingShowsProgressAndCanBeCancelled() throws {
    let brickd = try Brickd()
    try brickd.tamper { _, _ in [] }
    let run = try home(["relay": brickd.entry("XYZ")]).start(
      ["trigger", "gate"] + patient, terminal: .init())
    try run.expect(text: "connecting to relay XYZ")
    run.type("\u{3}")
    try run.expect(exit: 5)
    #expect(try brickd.pulses.isEmpty)
  }

  @Test func onATerminalAFailedConnectionOffersARetry() throws {
    let brickd = try Brickd()
    try brickd.tamper { _, _ in [UInt8](repeating: 0, count: 8) }
    let run = try home(["relay": brickd.entry("XYZ")]).start(
      ["trigger", "gate"] + patient, terminal: .init())
    try run.expect(text: "Try again?")
    try brickd.tamper { $1 }
    run.type("y\n")
    try run.expect(exit: 0)
    #expect(try brickd.pulses == ["XYZ 0 1500"])
  }

  @Test func theDashboardRemembersThatItWasDisconnected() throws {
    let brickd = try Brickd()
    let home = try home(["relay": brickd.entry("XYZ")])
    for (before, after) in [("●", "○"), ("○", "●")] {
      let screen = try home.start("watch", terminal: .init())
      try screen.expect(text: before)
      screen.type("D")
      try screen.expect(text: after)
      screen.type("q")
      try screen.expect(exit: 0)
    }
    #expect(try brickd.requests.count { $0[5] == 255 } == 2)
  }

  @Test func discoverListsTheBrickletsWithoutAConfig() throws {
    let (home, brickd) = (try Home(), try Brickd(secret: "s3cret"))
    let command = ["discover", "--brickd", "127.0.0.1:\(brickd.port)"]
    let found = try home.run(command + patient + ["--secret", "-", "--json"], input: "s3cret\n")
      .json
    let uids = found["bricklets"]?.array?.compactMap { $0["uid"]?.string }
    #expect(uids == ["Gh4", "Kp7", "XYZ", "dX1", "io1", "io2"])
    #expect(found["bricklets"]?[1]?["levels"] == ["high", "low", "low", "low"])
    #expect(try home.run(command + ["--timeout", "3"], exits: 3).errors.contains("secret"))
    #expect(try brickd.pulses.isEmpty)
  }
}
