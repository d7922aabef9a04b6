import Foundation
import JSON
import Testing

/// A secret goes only where it was meant to. Hosts that are not this machine are only ever saved.
@Suite(.endToEnd) struct SecretTests {
  private static let keys = ["A", "B"].map { String(repeating: $0, count: 43) + "=" }

  private func mode(of path: String) throws -> Int? {
    try FileManager.default.attributesOfItem(atPath: path)[.posixPermissions] as? Int
  }

  @Test(arguments: ["broker", "init --force --no-check --url"])
  func aLoginStaysWithItsHostUntilItIsTakenAlong(command: String) throws {
    let home = try Home(broker: .init(users: ["me": "hunter2"]))
    let other = try Broker(.init(users: ["me": "hunter2"]))
    try home.configure([
      "account": ["username": "me", "password": "hunter2"], "sensors": [["name": "porch"]],
    ])
    let first = try home.saved
    #expect(try home.type("\(command) \(other.url)").errors.contains("is not sent to this broker"))
    home.environment["GARAGECTL_PASSWORD"] = "hunter2"
    #expect(try home.type("status --timeout 30", exits: 4).errors.contains("without a login"))
    home.environment["GARAGECTL_PASSWORD"] = nil
    try home.type("\(command) \(home.broker.url)")
    #expect(try home.saved == first)
    try home.type("\(command) \(other.url)")
    try home.type("account --unset host")
    try home.type("status --timeout 30")
  }

  @Test func aNewUserAtANewHostDoesNotGetTheOldPassword() throws {
    let home = try Home()
    try home.type("init --no-check --url mqtt://old.invalid --username me --password-file secret")
    try home.type("broker mqtts://old.invalid")
    #expect(try home.saved["account"]?["host"] == nil)
    try home.type("broker mqtts://new.invalid")
    try home.type("account --username you")
    #expect(try home.saved["account"] == ["username": "you"])
  }

  @Test func initTriesThePasswordThatItSaves() throws {
    let home = try Home(broker: .init(users: ["me": "hunter2"]))
    home.environment["GARAGECTL_PASSWORD"] = "hunter2"
    let line = "init --url \(try home.broker.url) --username me --password-stdin --timeout 30"
    try home.type(line, input: "wrong\n", exits: 4)
  }

  @Test(arguments: [
    ("pi.invalid", "mqtts://pi.invalid"), ("pi.invalid:1883", "mqtts://pi.invalid:1883"),
    ("mqtt://pi.invalid", "mqtt://pi.invalid"), ("localhost", "mqtt://localhost"),
    ("[::1]:1884", "mqtt://[::1]:1884"), ("localhost:8883", "mqtts://localhost:8883"),
  ])
  func aBareHostWithALoginMeansTLSInAnyOrder(typed: String, url: String) throws {
    let login = "--username me --password-stdin"
    for lines in [
      ["init --no-check --url \(typed) \(login)"], ["broker \(typed)", "account \(login)"],
      ["account \(login)", "broker \(typed)"],
      ["broker old.invalid", "account \(login)", "broker \(typed)", "account --unset host"],
    ] {
      let home = try Home()
      for line in lines { try home.type(line, input: "hunter2\n") }
      #expect(try home.type("broker --json").json["url"] == .string(url), "\(lines)")
    }
  }

  @Test(arguments: [
    ("notifier x --type ntfy --url https://a.invalid/t", "token", "--url https://b.invalid/t"),
    ("notifier x --type webhook --url https://a.invalid/t", "token", "--url http://a.invalid/t"),
    ("agent x", "agent-id", "--base-url https://b.invalid"),
    ("door x --host a.invalid --uid Gh4", "secret", "--host b.invalid"),
    ("door x --host a.invalid --uid Gh4", "secret", "--port 4224"),
    (
      "door x --host a.invalid --uid Gh4 --contact-uid Kp7 --contact-closed-when high",
      "contact-secret", "--host b.invalid"
    ), ("door x --esphome-host a.invalid", "esphome-key", "--esphome-host b.invalid"),
  ])
  func anotherHostNeedsItsSecretGivenAgain(entry: String, flag: String, edit: String) throws {
    let home = try Home()
    let secret = flag == "esphome-key" ? Self.keys[0] : "hunter2"
    try home.type("add \(entry) --\(flag) -", input: secret)
    let before = try read(home.configFile)
    let errors = try home.type("edit x \(edit)", exits: 2).errors
    #expect(errors.contains("again with --\(flag) -") && !errors.contains(secret))
    #expect(try read(home.configFile) == before)
    try home.type("edit x \(edit) --\(flag) -", input: secret)
  }

  @Test func aTokenStaysForAnotherTopicOfItsServer() throws {
    let home = try Home()
    try home.type("add notifier x --type ntfy --url https://a.invalid/t --token hunter2")
    try home.type("edit x --url https://A.invalid/u")
    #expect(try home.saved["notifiers"]?[0]?["token"] == "hunter2")
    try home.type("edit x --url https://b.invalid/u --unset token")
  }

  @Test func anESPHomeKeyIsStoredOnceForItsDevice() throws {
    let home = try Home()
    let (old, new) = (Self.keys[0], Self.keys[1])
    func stored() throws -> [String?] {
      try home.saved["sensors"]?.array?.map { $0["esphome"]?["key"]?.string } ?? []
    }
    let sensors = ["a", "b", "c"].map { name -> JSONValue in
      [
        "name": .string(name),
        "esphome": ["host": "x.invalid", "key": .string(old), "entity": "e"],
      ]
    }
    // Release 1.1 gave each entry a copy.
    try write((["sensors": .array(sensors)] as JSONValue).pretty, to: home.configFile)
    try home.type("edit b --esphome-key \(new)")
    let add = "add sensor d --esphome-host X.invalid --esphome-entity d --esphome-key"
    #expect(try home.type("\(add) \(old)", exits: 2).errors.contains("another key"))
    try home.type("\(add) \(new)")
    #expect(try stored() == [nil, new, nil, nil])
    try home.type("remove a b")
    #expect(try stored() == [new, nil])
    try home.type("edit d --esphome-host y.invalid", exits: 2)
    try home.type("edit c --esphome-host y.invalid --esphome-key \(old)")
    #expect(try stored() == [old, new])
    try home.type("edit d --esphome-host y.invalid")
    #expect(try stored() == [old, nil])
    try home.type("edit d --unset esphome.key")
    #expect(try stored() == [nil, nil])
  }

  @Test(
    arguments: [
      ["account": ["username": "me", "password": "x"]],
      ["heartbeat": ["url": "https://a.invalid/x"]],
      ["notifiers": [["name": "a", "type": "apprise", "url": "tgram://x/y"]]],
      ["agents": [["name": "a", "agent_id": "x"]]],
      ["doors": [["name": "a", "relay": ["host": "a.invalid", "uid": "Gh4", "secret": "x"]]]],
    ] as [JSONValue])
  func aConfigWithASecretIsMadePrivate(config: JSONValue) throws {
    let home = try Home()
    try write(config.pretty, to: home.configFile)
    chmod(home.configFile, 0o644)
    #expect(try home.type("list --json").errors.contains("now they cannot"))
    #expect(try mode(of: home.configFile) == 0o600)
    #expect(try home.type("list --json").errors == "")
  }

  @Test func aConfigWithoutOneIsLeftAloneButNotItsPasswordFileOrAnExport() throws {
    let home = try Home()
    let (password, export) = (home.path + "/password", home.path + "/export")
    try write("x", to: password)
    try home.type("account --username me --password-file password")
    for path in [home.configFile, password] { chmod(path, 0o644) }
    try Child(
      ["sh", "-c", #"umask 022; "$0" agent export > "$1""#, Home.program, export],
      environment: home.environment
    ).expect(exit: 0)
    #expect(try [home.configFile, password, export].map(mode) == [0o644, 0o600, 0o600])
  }
}
