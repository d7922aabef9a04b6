import Foundation
import JSON
import Testing

@Suite(.endToEnd, .outside) struct RealServiceTests {
  private let home: Home
  private let door: ScriptedDoor

  init() throws {
    home = try Home()
    door = try home.door("left", state: "closed", .manual)
  }

  private func fetch(_ arguments: String...) -> String? {
    try? Child.run(["curl", "--silent", "--fail", "--noproxy", "*"] + arguments)
  }

  private func ntfy(_ arguments: String..., port: Int) throws -> Child {
    let settings = """
      listen-http: "127.0.0.1:\(port)"
      auth-file: \(home.path)/users.db
      auth-default-access: read-only
      """
    try write(settings, to: home.path + "/ntfy.yml")
    let environment = ["NTFY_CONFIG_FILE": home.path + "/ntfy.yml", "NTFY_PASSWORD": "pass"]
    return try Child(
      [Outside.program("ntfy", from: "guard")] + arguments,
      environment: home.environment.merging(environment) { $1 })
  }

  @Test func ntfyGetsAnAlertThatWaitedOutAnOutageAndARestart() throws {
    let port = try Socket.reserved().port
    let url = "http://127.0.0.1:\(port)/secret-topic"
    let setUp = try ntfy("serve", port: port)
    try waitUntil("ntfy: \(setUp)") { fetch(url + "/json?poll=1") != nil }
    try ntfy("user", "add", "--role=admin", "me", port: port).expect(exit: 0)
    let made = try ntfy("token", "add", "me", port: port).expect(exit: 0)
    let token = try #require((made.output + made.errors).firstMatch(of: /tk_\w+/)).output
    func configure(token: Substring) throws {
      try home.configure([
        "doors": [door.entry(["title": "Garage à gauche"])],
        "alerts": [["device": "left", "state": "open"]],
        "notifiers": [["name": "phone", "type": "ntfy", "url": .string(url), "token": "\(token)"]],
      ])
    }
    try configure(token: "tk_wrong")
    let refused = try home.run("alert", "test", "--verbose", exits: 4)
    #expect(refused.errors.contains("check the token"))
    setUp.signal(SIGKILL)
    try setUp.wait()

    try configure(token: token)
    let watcher = try home.watch()
    try door.report("open")
    try watcher.expectWarning(containing: "phone will be tried again")
    try watcher.end()
    _ = try (ntfy("serve", port: port), home.watch())
    let line = try waitFor("the alert") { fetch(url + "/json?poll=1")?.lines.first }
    let message = try JSONValue(parsing: Array(line.utf8))
    #expect(message["message"]?.string?.hasPrefix("Garage à gauche is open") == true)
    #expect(
      [message["title"], message["priority"], message["tags"]] == ["Alert: left", 4, ["warning"]])
    let shown = try [
      home.log, watcher.child.output, refused.errors, home.run("notifier", "list").output,
      home.run("list").output,
    ].joined()
    #expect(!shown.contains("secret-topic") && !shown.contains("tk_"))
  }

  @Test func promtoolAndNodeExporterTakeTheMetrics() throws {
    try home.configure([
      "doors": [door.entry(["obstruction_topic": "left/obstruction"])],
      "sensors": [
        ["name": #"a "b" \c"#, "state_topic": "heat", "unit_of_measurement": "°C"],
        ["name": "leak", "map": ["1": "Wet", "0": "Dry"]], ["name": "silent"],
      ],
    ])
    try home.retain("heat", "1e21")
    try home.retain("leak", "1")
    try home.run("metrics", "--output", "garage.prom")
    try Child.run(
      [Outside.file("usr/bin/promtool", from: "guard"), "check", "metrics"],
      input: try read(home.path + "/garage.prom"))
    let port = try Socket.reserved().port
    let exporter = try Child([
      Outside.file("usr/bin/prometheus-node-exporter", from: "guard"),
      "--web.listen-address=127.0.0.1:\(port)", "--collector.disable-defaults",
      "--collector.textfile", "--collector.textfile.directory=\(home.path)",
    ])
    let page = try waitFor("\(exporter)") { fetch("http://127.0.0.1:\(port)/metrics") }
    #expect(page.contains("node_textfile_scrape_error 0"))
    #expect(page.contains(#"garagectl_door_open{kind="door",name="left"} 0"#))
  }

  @Test(arguments: ["+3h", "-3h"]) func aStepOfTheWallClockMovesNoAlert(step: String) throws {
    let hook = try Hook(in: home)
    try home.configure([
      "doors": [door.entry()], "notifiers": [hook.entry],
      "alerts": [["device": "left", "state": "open", "for": 4, "repeat": "1h"]],
    ])
    let clock = home.path + "/clock"
    try write("+0", to: clock)
    home.environment.merge([
      "LD_PRELOAD": "/usr/$LIB/faketime/libfaketime.so.1", "FAKETIME_TIMESTAMP_FILE": clock,
      "FAKETIME_NO_CACHE": "1", "FAKETIME_DONT_FAKE_MONOTONIC": "1",
    ]) { $1 }
    let watcher = try home.watch()
    let opened = now
    try door.report("open")
    try watcher.expect("left", "open")
    try write(step, to: clock)
    try hook.expect("alert")
    #expect(now - opened >= 4)
    try door.report("closed")
    try hook.expect("clear")
    #expect(hook.calls.count == 2)
    let stamp = try #require(try hook.inputs.last?["time"]?.string)
    #expect(abs(try Date(stamp, strategy: .iso8601).timeIntervalSinceNow) > 10_000)
  }

  @Test func systemdAcceptsTheUnit() throws {
    let config = home.path + #"/a "b" 100%s $HOME/config.json"#
    try write("{}", to: config)
    home.environment["PATH"]? += ":\(home.path)/my programs"
    let unit = home.path + "/garagectl.service"
    try write(try home.run("service", "install", "--print", "--config", config).output, to: unit)
    home.environment["XDG_RUNTIME_DIR"] = home.path
    let verdict = try Child(
      ["systemd-analyze", "verify", "--user", "--generators=no", unit],
      environment: home.environment)
    try verdict.expect(exit: 0)
    #expect(!verdict.errors.contains("garagectl.service"), "\(verdict)")
    let system = try home.run(
      "service", "--print", "--config", config, "--system", "--user", "daemon")
    try write(system.output, to: unit)
    let second = try Child(
      ["systemd-analyze", "verify", "--generators=no", unit], environment: home.environment)
    #expect(try !second.expect(exit: 0).errors.contains("garagectl.service"), "\(second)")
  }
}
