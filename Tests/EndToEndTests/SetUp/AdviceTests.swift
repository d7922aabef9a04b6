import JSON
import Testing

@Suite(.endToEnd) struct AdviceTests {
  private let home: Home

  init() throws { home = try Home() }

  @Test(arguments: [
    "open gate --for 5m", "close left --at 22:00", "close --forse", "close --al",
    "trigger gate --agian",
    "doctor --fax", "init --for", "when left", "get left", "show left", "lose",
  ])
  func aMistakeIsNeverTakenForSomethingRiskier(line: String) throws {
    let errors = try home.run(line.split(separator: " ").map(String.init), exits: 2).errors
    for risky in ["--force", "--all", "--again", "--fix", "open", "close", "stop", "set"] {
      #expect(!errors.contains("mean \(risky)?"))
    }
  }

  @Test func aSlipOfOneKeyStillGetsItsHint() throws {
    #expect(try home.run("opne", exits: 2).errors.contains("did you mean open?"))
    #expect(try home.run("open", "--dryrun", exits: 2).errors.contains("did you mean --dry-run?"))
  }

  @Test func aRefusalSuggestsNoOverrideAndAListThatIsCutSaysSo() throws {
    let doors = try (1...12).map { try home.door("d\($0)", state: "stopped").entry() }
    try home.configure(["doors": .array(doors)])
    #expect(try home.run("open", exits: 2).errors.hasSuffix("d7, d8 or 4 more\n"))
    #expect(try !home.run("close", "d1", exits: 5).errors.contains("--"))
  }

  @Test(arguments: [("stop", "--force"), ("demo", "--config")])
  func helpSaysWhichFlagDoesNothing(verb: String, flag: String) throws {
    let row = try home.run(verb, "--help").output.lines.first { $0.hasPrefix("  " + flag) }
    #expect(row?.contains("Has no effect") == true)
  }

  @Test func checkDoesNotTakeDegreesForSeconds() throws {
    try home.configure(["doors": [home.door().entry()], "sensors": [["name": "freezer"]]])
    try home.retain("freezer", "9")
    for limit in ["5", "-12", "0:5"] {
      let output = try home.run("check", "freezer", "-w", limit, exits: 3).output
      #expect(output.hasPrefix("UNKNOWN: -w and -c say how long a door may be open"))
    }
    for line in [["freezer", "-w", "10m"], ["left", "freezer", "-w", "600"]] {
      #expect(try home.run(["check"] + line).errors.contains("no effect on freezer"))
    }
  }

  @Test func withNoHomeFolderTheMessageNamesStateDir() throws {
    let door = try home.door()
    try home.configure(["doors": [door.entry()]])
    home.environment["GARAGECTL_CONFIG"] = home.configFile
    home.environment["HOME"] = "/dev/null"
    #expect(try home.run("status").errors.contains("set state_dir"))
    let refusal = try home.run("open", exits: 5).errors.lines.first {
      $0.contains("nothing was sent")
    }
    #expect(try refusal?.contains("set state_dir") == true && door.presses == [])
  }

  @Test func anAlertIsFoundByItsNameBehindOneWithAPattern() throws {
    try home.configure([
      "doors": [home.door("left").entry(), home.door("right").entry()],
      "alerts": [
        ["device": "*", "state": "open"], ["device": "broker"],
        ["device": "left", "state": "stuck"],
      ],
    ])
    try home.run("remove", "broker-offline")
    #expect(
      try home.run("list", "--json").json["alerts"]?.array?.map { $0["device"] } == ["*", "left"])
  }

  @Test func aRelativeProgramStartsInTheWorkingFolder() throws {
    try home.configure([:])
    try home.script("tell", "exit 0")
    let added = try home.run(
      "add", "notifier", "hook", "--type", "command", "--command", "bin/tell now")
    #expect(added.errors.contains("notifier test hook"))
    try home.run("notifier", "test", "hook")
  }

  @Test func aQuestionThatCannotBeSeenIsNoYes() throws {
    try home.configure([:])
    let shell = try Child(
      ["sh", "-c", "\"$0\" history clear 2>/dev/null", Home.program], environment: home.environment,
      terminal: Child.Terminal())
    try shell.expect(exit: 1)
    #expect(try home.run("agent", "import", "--yes", exits: 2).errors.contains("it is empty"))
  }

  @Test func removeTakesAllOfItsNamesOrNone() throws {
    try home.configure([
      "sensors": [["name": "a"], ["name": "b"], ["name": "c"]],
      "alerts": [["name": "warm", "device": "a", "above": 5]],
    ])
    let before = try read(home.configFile)
    for names in [[], ["b", "nothing"], ["b", "a"]] { try home.run(["remove"] + names, exits: 2) }
    #expect(try read(home.configFile) == before)
    let removed = try home.run("remove", "a", "sensor:3", "warm", "A")
    #expect(removed.output.lines.count == 3)
    #expect(try home.run("list", "--json").json["sensors"] == [["name": "b"]])
  }
}
