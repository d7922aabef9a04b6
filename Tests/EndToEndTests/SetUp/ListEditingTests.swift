import Foundation
import JSON
import Testing

extension Home {
  /// The config as it is on disk.
  var saved: JSONValue {
    get throws { try JSONDocument(bytes: Array(read(configFile).utf8)).root }
  }

  /// Runs a command line whose words hold no spaces.
  @discardableResult
  func type(
    _ line: String, input: String = "", exits code: Int32 = 0,
    sourceLocation: SourceLocation = #_sourceLocation
  ) throws -> Child {
    try run(
      line.components(separatedBy: " "), input: input, exits: code, sourceLocation: sourceLocation)
  }
}

@Suite(.endToEnd) struct ListEditingTests {
  private static let handWritten = """
    {
      // mine
      "future": { "x": 1 },
      "sensors": [
        { "name": "porch", "colour": "red" }, // by the step
        { "name": "shed" },
      ],
    }

    """

  private func home(with text: String = handWritten) throws -> Home {
    let home = try Home()
    try write(text, to: home.configFile)
    return home
  }

  private func names(in home: Home) throws -> [String] {
    try home.saved["sensors"]?.array?.compactMap { $0["name"]?.string } ?? []
  }

  @Test func flagsBecomeKeysOfTheRightType() throws {
    let home = try Home()
    try home.type(
      "add door left --state-topic a --state-topic b --command-topic c --directional"
        + " --travel-time 18 --settle-time 500ms --payload-open 01")
    try home.type("add sensor reed --map 0=shut --map 1=ajar")
    let door: JSONValue = [
      "name": "left", "state_topic": ["a", "b"], "command_topic": "c", "payload_open": "01",
      "directional": true, "travel_time": 18, "settle_time": "500ms",
    ]
    #expect(try home.saved["doors"] == [door])
    #expect(try home.saved["sensors"]?[0]?["map"] == ["0": "shut", "1": "ajar"])
    let mode = try FileManager.default.attributesOfItem(atPath: home.configFile)[.posixPermissions]
    #expect(mode as? Int == 0o600)
  }

  @Test func editsThatUndoEachOtherLeaveTheFileAsItWas() throws {
    let home = try home()
    for line in ["add sensor loft", "move porch --after loft", "edit PORCH --title Step"] {
      try home.type(line)
    }
    #expect(try names(in: home) == ["shed", "loft", "porch"])
    #expect(try home.type("list porch").output == "name   porch\ntitle  Step\n")
    for line in ["edit porch --unset title", "move porch --before shed", "remove loft"] {
      try home.type(line)
    }
    #expect(try read(home.configFile) == Self.handWritten)
  }

  @Test(arguments: [
    ("add switch PORCH", "is taken"), ("edit shed --name porch", "is taken"),
    ("add door left", "needs a state_topic"), ("add door a --state-topic a/#", "wildcard"),
    ("edit shed --expire-after soon", "sensor \"shed\": expire_after cannot be \"soon\""),
    ("edit shed --travel-time 5", "has no --travel-time"), ("edit shed", "say what to change"),
    ("edit shed --unset titel", "did you mean title?"), ("remove prch", "did you mean porch?"),
    ("add sensor a\nb", "control character"), ("move shed", "--before"),
    ("add sensr a", "did you mean sensor?"), ("add sensor a --tilte b", "did you mean --title?"),
  ])
  func aBadEditIsExplainedAndChangesNothing(line: String, words: String) throws {
    let home = try home()
    #expect(try home.type(line, exits: 2).errors.contains(words))
    #expect(try read(home.configFile) == Self.handWritten)
  }

  @Test(arguments: [#"{"sensors": ["#, #"{"version": 2}"#, "[]"])
  func aFileThatCannotBeReadIsNeverOverwritten(text: String) throws {
    let home = try home(with: text)
    #expect(try home.type("add sensor a", exits: 2).errors.contains("config.json, line 1"))
    #expect(try read(home.configFile) == text)
  }

  @Test func anEditCanMendABadValue() throws {
    let home = try home(with: #"{"doors": [{"name": "a", "state_topic": "a/+"}]}"#)
    try home.type("list", exits: 2)
    try home.type("edit a --state-topic a/b")
    #expect(try home.type("list --json").json["doors"] == [["name": "a", "state_topic": "a/b"]])
  }

  @Test func aRenamedSensorKeepsItsTopic() throws {
    let home = try home()
    try home.type("add alert shed --state wet")
    try home.type("edit shed --name hut")
    #expect(try home.saved["sensors"]?[1] == ["name": "hut", "state_topic": "shed"])
  }

  @Test func aDeviceThatIsRenamedOutOfAPatternKeepsItsAlertAndTile() throws {
    let home = try home()
    for line in ["add alert s* --below 5", "add screen all --tiles s*", "edit shed --name hut"] {
      try home.type(line)
    }
    #expect(try home.saved["alerts"]?[1] == ["device": "hut", "below": 5])
    #expect(try home.saved["screens"]?[0]?["tiles"] == ["s*", "hut"])
  }

  @Test func aNewNameTakesNoMentionFromAnother() throws {
    let home = try home()
    try home.run("add", "alert", "broker", "--if", "shed not dry")
    for name in ["broker", "shed not"] {
      for line in [["add", "sensor", name], ["edit", "porch", "--name", name]] {
        #expect(try home.run(line, exits: 2).errors.contains("about another device"))
      }
    }
  }

  @Test func anImportThatSwapsTwoNamesKeepsEachStepWithItsAgent() throws {
    let home = try Home()
    for name in ["a", "b"] { try home.type("add agent \(name) --agent-id id-\(name)") }
    try home.run("add", "scene", "night", "--steps", "trigger a reboot")
    try home.type("agent import --yes", input: "b\nid-a\n\n\na\nid-b\n\n\n")
    #expect(try home.saved["scenes"]?[0]?["steps"] == "trigger b reboot")
  }

  @Test func aScenesStepsFollowAnAgentsRenaming() throws {
    let home = try Home()
    try home.type("add agent clock --agent-id abc --base-url http://127.0.0.1:1")
    try home.run(
      "add", "scene", "night", "--steps", "set clock light off", "--steps", "trigger clock reboot")
    try home.type("edit clock --name hall")
    #expect(
      try home.saved["scenes"]?[0]?["steps"] == ["set hall light off", "trigger hall reboot"])
  }

  @Test(.enabled(if: geteuid() == 0, "it needs root")) func anEditThroughSudoKeepsTheOwner() throws
  {
    let home = try home()
    #expect(chown(home.configFile, 12345, 12345) == 0)
    try home.type("add sensor loft")
    #expect(try Child.run(["stat", "-c", "%u:%g", home.configFile]) == "12345:12345\n")
  }

  @Test func whatNamesAnEntryFollowsItsRenaming() throws {
    let home = try Home()
    for line in [
      "add switch lamp", "add notifier me --type mail --to root", "add screen all --tiles lamp",
      "add alert lamp --state on --notify me",
    ] {
      try home.type(line)
    }
    try home.run("add", "scene", "night", "--steps", "set LAMP off")
    try home.type("edit lamp --name bulb")
    try home.type("edit me --name admin")
    #expect(try home.saved["alerts"] == [["device": "bulb", "state": "on", "notify": "admin"]])
    #expect(try home.saved["scenes"]?[0]?["steps"] == "set bulb off")
    #expect(try home.saved["screens"]?[0]?["tiles"] == "bulb")
    try home.type("remove bulb", exits: 2)
    for name in ["bulb-on", "night", "bulb"] { try home.type("remove \(name)") }
    #expect(try home.saved["screens"] == [["name": "all"]])
  }

  @Test func listNeverShowsASecret() throws {
    let home = try home(
      with: #"{"notifiers": [{"name": "a", "type": "desktop", "tokn": "hunter2"}]}"#)
    try home.type(
      "add notifier b --type ntfy --url https://ntfy.example/x --token -", input: "hunter2")
    #expect(try home.saved["notifiers"]?[1]?["token"] == "hunter2")
    for line in ["list", "list a", "list b", "list --json"] {
      #expect(try !home.type(line).description.contains("hunter2"))
    }
  }

  @Test func twelveEditsAtOnceLoseNothing() throws {
    let home = try Home()
    let wanted = (1...12).map { "s\($0)" }
    for child in try wanted.map({ try home.start("add", "sensor", $0) }) {
      try child.expect(exit: 0)
    }
    #expect(try names(in: home).sorted() == wanted.sorted())
  }

  @Test func anEditWritesThroughASymlink() throws {
    let home = try home()
    let link = "\(home.path)/link.json"
    try FileManager.default.createSymbolicLink(atPath: link, withDestinationPath: home.configFile)
    try home.type("remove porch --config link.json")
    #expect(try names(in: home) == ["shed"])
    #expect(try FileManager.default.destinationOfSymbolicLink(atPath: link) == home.configFile)
  }

  @Test func onlyAPlainWritableFileIsReplaced() throws {
    let home = try home()
    mkfifo("\(home.path)/pipe", 0o600)
    #expect(try home.type("add sensor a --config pipe", exits: 2).errors.contains("plain file"))
    chmod(home.configFile, 0o400)
    #expect(try home.type("add sensor a", exits: 2).errors.contains("read-only"))
  }

  @Test func noDeviceIsGivenANameThatReadsAsAFlag() throws {
    let home = try Home()
    try home.configure(["sensors": [["name": "heat"], ["name": "-old"]]])
    for line in ["edit heat --name=--all", "edit heat --name=-x", "add sensor -- -y"] {
      #expect(try home.type(line, exits: 2).errors.contains("without a dash"))
    }
    try home.type("edit heat --name warmth")
    #expect(try home.saved["sensors"]?[1]?["name"] == "-old")
  }
}
