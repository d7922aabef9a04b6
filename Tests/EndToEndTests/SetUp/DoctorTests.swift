import Foundation
import JSON
import Testing

@Suite(.endToEnd) struct DoctorTests {
  private func faults(_ home: Home) throws -> String {
    try home.type("doctor --timeout 30", exits: 1).output.lines.filter { $0.hasPrefix("FAULT") }
      .joined(separator: "\n")
  }

  /// A door that has not yet connected, and a broker that keeps `open` for it.
  private func hauntedHome(_ options: Broker.Options = .init()) throws -> (Home, Client) {
    let home = try Home(broker: options)
    try home.configure(["doors": [["name": "left", "state_topic": "s", "command_topic": "c"]]])
    try home.retain("s", "closed")
    try home.retain("c", "open")
    let listener = try home.broker.client()
    try listener.subscribe("c")
    return (home, listener)
  }

  @Test func aHealthyHomeHasNoFaultsAndNothingIsSent() throws {
    let authority = try Authority()
    let home = try Home(broker: .init(certificate: authority.issue(), users: ["me": "pw"]))
    let door = try home.door()
    try home.configure(
      [
        "account": ["username": "me", "password": "pw"], "doors": [door.entry()],
        "broker": ["ca_file": .string(authority.file)], "sensors": [["name": "asleep"]],
      ], url: "mqtts://localhost:\(try home.broker.port)")
    let output = try home.type("doctor --fix --timeout 30").output
    for part in [
      "look-up: localhost is", "TLS: the cert", "login: ", "left: closed", "note   asleep",
    ] {
      #expect(output.contains(part))
    }
    #expect(try door.presses.isEmpty)
  }

  @Test func eachFaultComesWithItsFix() throws {
    let home = try Home(broker: .init(users: ["me": "pw"]))
    #expect(try faults(home).contains("garagectl init"))
    var config: JSONValue = [
      "account": ["username": "me", "password": "no"],
      "doors": [["name": "odd", "state_topic": "odd"], ["name": "mute", "state_topic": "mute"]],
    ]
    try home.configure(config)
    chmod(home.configFile, 0o644)
    #expect(try home.type("doctor", exits: 1).output.contains("now they cannot"))
    #expect(try faults(home).contains("refused the login"))
    try home.configure([:])
    chmod(home.configFile, 0o666)
    #expect(try faults(home).contains("chmod 600"))
    config["account"]?["password"] = "pw"
    try home.configure(config)
    try home.retain("odd", "ajar")
    #expect(try faults(home).contains(/odd: .*"ajar".*state_open.*\n.*mute: .*check the topic/))
  }

  @Test func theBreaksThatTouchTheConfigAreNamed() throws {
    let home = try Home()
    let plain: JSONValue = ["name": "plain", "state_topic": "a", "command_topic": "a/set"]
    try home.configure([
      "doors": [
        plain, plain.merging(["name": "twin", "state_topic": "b"]),
        ["name": "top", "state_topic": "c", "sensor_at": "top"],
        ["name": "slip", "state_topic": "d", "command_topic": "d/set", "travel_tim": 9],
      ]
    ])
    for topic in ["a", "b", "c", "d"] { try home.retain(topic, "open") }
    home.environment["XDG_STATE_HOME"] = home.path + "/old"
    try write("", to: home.path + "/old/garagectl/history.sqlite")
    let output = try home.type("doctor --timeout 30", exits: 1).output
    let parts = [
      "top: no sensor shows that it is down", "plain: unless it reports its movement",
      "FAULT  slip: it is not moved while", "`close --all` cannot command top and slip",
      "twin sends the press of the door plain", "$XDG_STATE_HOME no longer",
    ]
    #expect(parts.filter { !output.contains($0) } == [], "\(output)")

    home.environment["XDG_STATE_HOME"] = nil
    try home.configure(["doors": [plain.merging(["directional": true])]])
    #expect(try !home.type("doctor --timeout 30").output.contains("note "))
  }

  @Test func aRetainedCommandIsNamedAndLeftAlone() throws {
    let (home, listener) = try hauntedHome()
    #expect(try faults(home).contains("a message is retained on its command topic c"))
    try home.watch().expectWarning(containing: "left: a message is retained on its command topic c")
    let asked = try home.start("doctor", "--fix", terminal: .init())
    try asked.answer("Send it?", "")
    try asked.expect(exit: 1)
    try listener.settle()
    #expect(listener.texts(on: "c") == ["open"])
  }

  @Test func fixSaysWhatItSendsClearsOnceAndCountsAsAPress() throws {
    let (home, listener) = try hauntedHome()
    #expect(try home.type("doctor --fix --timeout 30").errors.contains("an empty message"))
    try home.type("open --timeout 30", exits: 5)
    try home.type("doctor --fix --timeout 30")
    try listener.settle()
    #expect(listener.texts(on: "c") == ["open", ""])
  }

  @Test func fixNoticesABrokerThatIgnoresIt() throws {
    let (home, _) = try hauntedHome(.init(acl: "topic read #"))
    let output = try home.type("doctor --fix --timeout 30", exits: 1).output
    #expect(output.contains("ACLs"))
  }
}
