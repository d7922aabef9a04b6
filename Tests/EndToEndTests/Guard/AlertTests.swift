import Foundation
import JSON
import Testing

@Suite(.endToEnd) struct AlertTests {
  private let home: Home
  private let door: ScriptedDoor
  private let hook: Hook

  init() throws {
    home = try Home()
    door = try home.door("left", state: "closed", .manual)
    hook = try Hook(in: home)
  }

  private func configure(_ alerts: JSONValue..., notifiers: [JSONValue] = []) throws {
    try home.configure([
      "doors": [door.entry()], "sensors": [["name": "heat"]],
      "notifiers": .array([hook.entry] + notifiers), "alerts": .array(alerts),
    ])
  }

  private func watch() throws -> Watcher {
    let watcher = try home.watch()
    try watcher.expect("left", door.state ?? "")
    return watcher
  }

  @Test func aDoorLeftOpenAlertsRemindsAndClears() throws {
    try configure([
      "device": "Left", "state": "open", "for": 0.3, "repeat": 0.5, "notify": ["hook"],
    ])
    let watcher = try watch()
    try door.report("opening", "open")
    try hook.expect("reminder", times: 2)
    try door.report("closed")
    try hook.expect("clear")
    #expect(hook.calls.first == "alert left open<opening")
    #expect(hook.calls.last == "clear left closed<open")
    #expect(hook.calls.dropFirst().dropLast().allSatisfy { $0.hasPrefix("reminder left open") })
    let input = try #require(try hook.inputs.first)
    #expect([input["event"], input["name"], input["alert"]] == ["alert", "left", "left-open"])
    try watcher.end()
    #expect(try watcher.events("alert").count == hook.calls.count)
    #expect(home.log.contains("all clear: left is closed"))
  }

  @Test func aStrayStoppedIsNothingAndALastingOneIsLeftOpen() throws {
    try configure(["device": "left", "state": "open"])
    _ = try watch()
    try door.report("stopped", "closed", "closing", "stopped")
    try hook.expect("alert")
    #expect(hook.calls == ["alert left stopped<closing"])
  }

  @Test(arguments: [SIGTERM, SIGKILL]) func restartsNeitherRepeatNorLose(signal: Int32) throws {
    try configure(["device": "left", "state": "open"], ["device": "left"])
    var watcher = try watch()
    try door.report("open")
    try waitUntil("both notices") { hook.calls.count == 2 }
    for round in 2...4 {
      try home.broker.restart()
      try watcher.expectConnection("up", times: round)
      try watcher.expect("left", "open")
    }
    for closes in [false, true] {
      watcher.child.signal(signal)
      try watcher.child.wait()
      if closes { try door.report("closed") }
      watcher = try watch()
    }
    try hook.expect("clear")
    #expect(
      hook.calls == [
        "alert left open<closed", "change left open<closed", "change left closed<open",
        "clear left closed<open",
      ])
  }

  @Test func aFlappingContactIsOneAlertAndOneAllClear() throws {
    try configure(["device": "left", "state": "open", "for": "10m"])
    _ = try watch()
    for _ in 1...150 { try door.report("open", "closed") }
    try hook.expect("clear")
    #expect(hook.calls == ["alert left flapping<", "clear left closed<flapping"])
    #expect(home.log.lines.count < 20)
  }

  @Test func aNumberThatHoversIsOneAlert() throws {
    try configure(["device": "heat", "above": 50])
    _ = try watch()
    for value in ["51", "51", "49.9", "50.1", "49.9", "50.1", "45"] {
      try home.publish("heat", value)
    }
    try hook.expect("clear")
    #expect(hook.calls == ["alert heat 51<", "clear heat 45<51"])
  }

  @Test func aDeviceAndTheBrokerBeingAwayAreTold() throws {
    try configure(["device": "left", "state": "offline"], ["device": "broker"])
    _ = try watch()
    try door.setOnline(false)
    try hook.expect("alert left offline")
    try home.broker.stop()
    try hook.expect("alert broker offline")
    try home.broker.start()
    try hook.expect("clear broker online")
    try door.setOnline(true)
    try hook.expect("clear left closed")
    #expect(hook.calls.count == 4)
  }

  @Test(arguments: [SIGKILL, SIGSTOP]) func twoWatchersNotifyOnce(signal: Int32) throws {
    try configure(["device": "left"])
    let (first, second) = (try watch(), try watch())
    try door.report("opening")
    try hook.expect("change left opening")
    try second.expect("left", "opening")
    first.child.signal(signal)
    try door.report("open")
    try hook.expect("change left open<")
    first.child.signal(SIGCONT)
    if signal == SIGSTOP { try first.expect("left", "open") }
    try door.report("closed")
    try hook.expect("change left closed")
    #expect(hook.calls.count == 3)
  }

  @Test func theSecondWatcherTellsOfAChangeThatIsOverAtOnce() throws {
    try configure(["device": "left"])
    let (first, second) = (try watch(), try watch())
    try first.end()
    try door.report("open")
    try second.expect("left", "open")
    try door.report("closed")
    try hook.expect("change left closed")
    #expect(hook.calls == ["change left open<closed", "change left closed<open"])
  }

  @Test func aDisconnectedDashboardLeavesAlertsAndAnswersToAnotherWatcher() throws {
    try configure(["device": "heat"])
    let dashboard = try home.start("watch", terminal: Child.Terminal())
    try dashboard.expect(text: "retained")
    _ = try watch()
    dashboard.type("d")
    try waitUntil("the disconnection") { home.log.contains("disconnected") }
    try home.publish("heat", "30")
    try hook.expect("change heat 30")
    try waitUntil("the answer") { try home.start("is", "heat", "30").wait() == 0 }
  }

  @Test func aWatcherOfOneDeviceRunsEveryAlert() throws {
    try configure(["device": "heat"])
    let watcher = try home.watch("left")
    try home.publish("heat", "$(touch x)\n\u{1B}[2J")
    try hook.expect("change")
    #expect(hook.calls == [#"change heat $(touch x)\n\x1b[2J<"#])
    #expect(try hook.inputs.first?["state"] == "$(touch x)\n\u{1B}[2J")
    #expect(try watcher.states(of: "heat").isEmpty)
  }

  @Test func aSlowOrFailingNotifierBlocksNothing() throws {
    var slow = try Hook("slow", in: home, then: "exec sleep 100").entry
    slow["timeout"] = 90
    let broken = try Hook("broken", in: home, then: "echo no luck >&2; exit 1")
    try configure(["device": "heat"], notifiers: [slow, broken.entry])
    let watcher = try watch()
    for value in 1...3 { try home.publish("heat", "\(value)") }
    try hook.expect("change heat 3")
    try watcher.wait("three to be given up") {
      home.log.components(separatedBy: "gave up").count == 4
    }
    #expect(broken.calls.count == 3)
    #expect(home.log.contains("exited with code 1: no luck"))
  }

  @Test func aLostNoticeAndAMissingWatcherAreShownWhereOneWouldLook() throws {
    let broken = try Hook("broken", in: home, then: "exit 7")
    try configure(
      ["device": "left", "state": "open", "notify": "broken"], notifiers: [broken.entry])
    #expect(try home.run("doctor", exits: 1).output.contains("FAULT  watcher"))
    _ = try watch()
    try door.report("open")
    try waitUntil("the loss") { try home.run("history", "left").output.contains("lost to broken") }
    #expect(try home.run("alert", "list").output.contains("gave up telling broken"))
    let checks = try home.run("doctor", exits: 1).output
    #expect(checks.contains("FAULT  broken: not delivered") && checks.contains("ok     watcher"))
  }

  @Test func aDeliveryIsRetriedAcrossARestart() throws {
    let busy = try Hook("busy", in: home, then: "test -e ~/well || exit 75")
    try configure(["device": "left", "state": "open", "notify": "busy"], notifiers: [busy.entry])
    let watcher = try watch()
    try door.report("open")
    try busy.expect("alert", times: 2)
    try waitUntil("it to wait") {
      try home.run("notifier", "list", "--json").json["notifiers"]?[1]?["waiting"] == 1
    }
    try watcher.end()
    let tries = busy.calls.count
    try write("", to: home.path + "/well")
    _ = try watch()
    try door.report("closed")
    try busy.expect("clear")
    #expect(busy.calls.count == tries + 2)
  }

  @Test func aSnoozeHoldsAnAlertBack() throws {
    try configure(["device": "left", "state": "open"], ["device": "heat"])
    _ = try watch()
    try home.run("snooze", "left", "1h")
    try door.report("open")
    try home.publish("heat", "1")
    try hook.expect("change heat")
    #expect(hook.calls.count == 1)
    #expect(try home.run("alert", "list").output.contains("snoozed for"))
    try home.run("snooze", "left-open", "off")
    try hook.expect("alert left open")
    #expect(try home.run("snooze", "lefft", "1h", exits: 2).errors.contains("did you mean left?"))
  }

  @Test func aRunningWatcherFollowsNewAlerts() throws {
    try home.configure(["doors": [door.entry()]])
    try door.report("open")
    _ = try watch()
    try home.run("notifier", "add", "hook", "--type", "command", "--command", hook.program)
    #expect(
      try home.run("alert", "add", "left", "--state", "open").output == "added alert left-open\n")
    try hook.expect("alert left open")
    try home.run("alert", "add", "left", "--state", "open", exits: 2)
    #expect(try home.run("alert", "list").output.contains("raised"))
    #expect(try home.run("alert", "test", "left").output == "hook: sent\n")
    #expect(hook.calls == ["alert left open<", "alert left test<"])
    try home.run("alert", "remove", "left-open")
    try home.run("notifier", "remove", "hook")
    #expect(try home.run("alert", "list", "--json").json == ["alerts": []])
  }

  @Test func alertsGoOutWithNoStateFolder() throws {
    try configure(["device": "left"])
    try write("", to: home.path + "/.local")
    let watcher = try watch()
    try door.report("open")
    try hook.expect("change left open")
    #expect(watcher.child.errors.contains("cannot keep alerts"))
  }

  @Test func mailGoesThroughSendmail() throws {
    try home.script("sendmail", #"{ echo "$@"; cat; } >~/draft; mv ~/draft ~/mail"#)
    try configure(
      ["device": "left", "state": "open", "notify": "post"],
      notifiers: [["name": "post", "type": "mail", "to": "me@example.org"]])
    _ = try watch()
    try door.report("open")
    let mail = try waitFor("the mail") { try? read(home.path + "/mail") }
    #expect(mail.hasPrefix("-i -- me@example.org\n"))
    #expect(mail.contains("Subject: [garagectl] left is open\n"))
    try home.script("sendmail", "exit 67")
    #expect(try home.run("alert", "test", "post", exits: 4).errors.contains("code 67"))
    #expect(
      try home.run("notifier", "remove", "post", exits: 2).errors.contains("still names post"))
  }

  @Test(
    arguments: [
      (["device": "lft"], "did you mean left?"), (["device": "left", "state": "opne"], "open?"),
      (["device": "left", "notify": ["phone"]], "use hook"),
      (["device": "left", "above": 1], "has no number"),
      (["device": "heat", "above": 1, "below": 5], "must not be greater than the limit"),
      (["device": "heat", "repeat": "5m"], "something that lasts"),
      (["device": "broker", "state": "open"], "offline"),
    ] as [(JSONValue, String)])
  func anAlertThatCouldNeverFireIsRefused(alert: JSONValue, advice: String) throws {
    try configure(alert)
    #expect(try home.run("alert", "list", exits: 2).errors.contains(advice))
    try home.run("alert", "remove", "1")
  }

  /// `left` is open. One alert on that has gone out, and its twin is snoozed.
  private func raiseOneAndSnoozeOne() throws -> Watcher {
    try configure(["device": "left", "state": "open"], ["device": "left", "state": "open"])
    try home.run("snooze", "left-open-2", "1h")
    let watcher = try watch()
    try door.report("open")
    try hook.expect("alert")
    return watcher
  }

  private func expectOnlyAnAllClear(of name: String, from watcher: Watcher) throws {
    try watcher.expect(name, "open")
    #expect(
      try home.run("alert", "list").output.lines.map { $0.contains("snoozed") } == [
        false, false, true,
      ])
    try door.report("closed")
    try hook.expect("clear")
    #expect(hook.calls == ["alert left open<closed", "clear \(name) closed<open"])
  }

  @Test(arguments: [true, false], [true, false])
  func alertsFollowARename(byHand: Bool, besideAWatcher: Bool) throws {
    let watcher = try raiseOneAndSnoozeOne()
    if !besideAWatcher { try watcher.end() }
    if byHand {
      try write(read(home.configFile).replacing(#""left""#, with: #""north""#), to: home.configFile)
    } else {
      try home.run("edit", "left", "--name", "north")
    }
    try expectOnlyAnAllClear(of: "north", from: besideAWatcher ? watcher : home.watch())
  }

  @Test func aSnoozeStaysWithItsDoorWhenTwoSwapNames() throws {
    try home.configure([
      "doors": [door.entry(), home.door("right").entry()],
      "alerts": [["device": "*", "state": "open"]],
    ])
    try home.run("snooze", "left", "1h")
    for (old, new) in [("left", "x"), ("right", "left"), ("x", "right")] {
      try home.run("edit", old, "--name", new)
    }
    // A pattern is shown as snoozed once all of its devices are.
    try home.run("snooze", "left", "1h")
    #expect(try home.run("alert", "list").output.contains("snoozed"))
  }

  @Test(arguments: ["mv $0 $1", "mv $0 $1; ln -s $1 $0"])
  func allStoresFollowAMovedConfig(move: String) throws {
    try raiseOneAndSnoozeOne().end()
    func names(_ folder: String) throws -> [String] {
      try FileManager.default.contentsOfDirectory(atPath: "\(home.stateFolder)/\(folder)")
        .filter { !$0.hasPrefix(".") }.sorted()
    }
    let old = try #require(try names("alerts").first).prefix(16)
    for name in ["alerts/\(old).later", "hubs/\(old).json"] {
      try write(#"{"topics":{}}"#, to: "\(home.stateFolder)/\(name)")
    }
    let (new, before) = (home.path + "/garage.json", try names("alerts") + names("hubs"))
    try Child.run(["sh", "-c", move, home.configFile, new])
    home.environment["GARAGECTL_CONFIG"] = new
    try expectOnlyAnAllClear(of: "left", from: home.watch())
    let after = try names("alerts") + names("hubs")
    #expect(after.map { $0.dropFirst(16) } == before.map { $0.dropFirst(16) })
    #expect(!after.contains { $0.hasPrefix(old) })
  }

  @Test func aMovedConfigSnoozesTheWatcherThatStillRuns() throws {
    let watcher = try raiseOneAndSnoozeOne()
    let new = home.path + "/garage.json"
    try FileManager.default.moveItem(atPath: home.configFile, toPath: new)
    home.environment["GARAGECTL_CONFIG"] = new
    try expectOnlyAnAllClear(of: "left", from: watcher)
  }

  @Test(arguments: [
    "cp $0 $1", "sed s/127.0.0.1/localhost/ $0 > $1; rm $0", "sed s/left/shed/ $0 > $1; rm $0",
  ])
  func aCopyOrAnotherHouseTakesNoStores(make: String) throws {
    try configure(["device": "left", "state": "open"])
    try home.run("remove", "heat")
    try home.run("snooze", "left", "1h")
    let new = home.path + "/other.json"
    try Child.run(["sh", "-c", make, home.configFile, new])
    #expect(try !home.run("alert", "list", "--config", new).output.contains("snoozed"))
    try configure(["device": "left", "state": "open"])
    #expect(try home.run("alert", "list").output.contains("snoozed"))
  }
}
