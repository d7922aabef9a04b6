import JSON
import Testing

/// Conditions, patterns and maps on the command line, and alerts that could never fire.
@Suite(.endToEnd) struct QuestionTests {
  private let home: Home
  private let left: ScriptedDoor
  private let right: ScriptedDoor
  private let config: JSONValue

  init() throws {
    home = try Home()
    (left, right) = (try home.door(), try home.door("right"))
    config = [
      "doors": [left.entry(), right.entry()],
      "sensors": [
        ["name": "a-battery"], ["name": "b-battery"],
        ["name": "pir", "map": ["ON": "detected", "OFF": "clear"]],
      ],
    ]
    try home.configure(config)
    for (topic, text) in [("a-battery", "80"), ("b-battery", "-12"), ("pir", "ON")] {
      try home.retain(topic, text)
    }
  }

  @Test(arguments: [
    ("is b-battery --above -13", 0), ("is b-battery --above -12", 1),
    ("is *-battery --below 90", 0),
    ("is ?-battery --below 20", 1), ("is a-battery --above 1 --below 90", 0),
    ("is pir --above 1", 3),
    ("is left --above 1", 2), ("is a-battery 80 --above 1", 2), ("is left", 2),
    ("is --all closed", 0),
    ("is --all open", 1), ("is pir ON", 0), ("is pir clear", 1), ("is pir detcted", 2),
    ("wait pir detcted", 2), ("wait *-battery --below 90", 0),
    ("is a-battery --above 1 --for 1m", 3),
    ("is left not open", 0), ("is --all not closed", 1), ("is b-battery below 0", 0),
    ("is left not opne", 2), ("is left closed for 1h", 3), ("wait left not open for 300ms", 0),
    ("open l*", 2), ("status z*", 2), ("check *t", 0),
  ])
  func aQuestionHasItsExitCode(line: String, code: Int32) throws {
    try home.run(line.split(separator: " ").map(String.init) + ["--timeout", "50"], exits: code)
    #expect(try left.presses == [])
  }

  @Test func aConditionMayBeOneArgument() throws {
    try left.report("stopped")
    try home.run("is", "left open")
    try home.run("is", "left", "not open", exits: 1)
    try home.run("wait", "left not closed")
  }

  @Test func aWordThatTheMapLacksGetsAWarning() throws {
    #expect(try home.run("is", "pir", "tampered", exits: 1).errors.contains("has no word"))
    #expect(
      try home.run("alert", "add", "pir", "--state", "tampered").errors.contains("has no word"))
  }

  @Test func aGuardedCloseWaitsForItsCondition() throws {
    try left.report("open")
    let refused = try home.run("close", "left", "--if", "pir clear", "--force", exits: 5)
    #expect(refused.errors.contains(#""pir clear" is false: pir is detected"#))
    try home.retain("pir", "OFF")
    try home.run("close", "left", "--if", "pir clear", "--if", "*-battery below 90")
    #expect(try left.presses == ["CLOSE"])
  }

  @Test(arguments: [
    ("pir", "detcted", "did you mean detected?"), ("pir", "offline", "never be offline"),
  ])
  func anAlertThatCanNeverFireIsRefusedButAnOldOneOnlyWarns(
    name: String, state: String, words: String
  ) throws {
    #expect(try home.run("alert", "add", name, "--state", state, exits: 2).errors.contains(words))
    try home.configure(
      config.merging(["alerts": [["device": .string(name), "state": .string(state)]]]))
    #expect(try home.run("status", "left").errors.contains(words))
    try home.run("add", "sensor", "another")
  }

  @Test(arguments: [["alert", "remove"], ["remove"]])
  func removingAnAlertLeavesTheOthersTheirNamesAndNoSnooze(verb: [String]) throws {
    for time in ["1m", "2m"] {
      try home.run("alert", "add", "left", "--state", "open", "--for", time)
    }
    #expect(try home.run("snooze", "left-open", "1h").errors.contains("no watcher"))
    try home.run(verb + ["left-open"])
    try home.run("alert", "add", "left", "--state", "open", "--for", "1m")
    let alerts = try home.run("alert", "list", "--json").json["alerts"]?.array ?? []
    #expect(
      alerts.map { [$0["name"], $0["for"], $0["snoozed_until"]] } == [
        ["left-open-2", 120, .null], ["left-open", 60, .null],
      ])
  }

  @Test func aRenamedDeviceStaysInTheConditions() throws {
    try home.run("alert", "add", "left", "--state", "open", "--if", "pir clear for 5m")
    try home.run("edit", "pir", "--name", "hall")
    #expect(try home.run("alert", "list").output.contains("if hall clear for 5 min"))
    try home.run("remove", "hall", exits: 2)
  }

  @Test func statusMarksARaisedAlertWhileAWatcherRuns() throws {
    try home.run("alert", "add", "*-battery", "--below", "20")
    let watcher = try home.watch()
    try watcher.wait("the alert") { try !watcher.events("alert").isEmpty }
    let rows = try home.run("status", "*-battery").output.lines
    #expect(rows.map { $0.contains("! alert *-battery-below-20") } == [false, false, true])
    try home.run("alert", "remove", "b-battery", exits: 2)
    try watcher.end()
    #expect(try !home.run("status").output.contains("! alert"))
  }
}
