import JSON
import Testing

@Suite(.endToEnd) struct FormatTests {
  private let home: Home

  init() throws {
    home = try Home()
    try home.configure([
      "doors": [
        ["name": "left", "title": "Left door", "state_topic": "left", "obstruction_topic": "beam"],
        ["name": "right", "state_topic": "right"],
      ],
      "sensors": [["name": "heat", "unit_of_measurement": "°C"], ["name": "note"]],
    ])
    for (topic, text) in ["left": "open", "right": "closed", "heat": "19.5"] {
      try home.retain(topic, text)
    }
  }

  @Test func statusPrintsALineForEachDevice() throws {
    try home.retain("note", "{name}\n\u{1B}[2J")
    let all = try home.run("status", "--format", #"{{{title}}}\t{state}{unit}"#)
    #expect(
      try all.output.lines == [
        "{Left door}\topen", "{right}\tclosed", "{heat}\t19.5°C",
        "{note}\t" + (home.run("status", "note").output.lines[0]),
      ])
    #expect(!all.output.contains("\u{1B}"))
    let saved = try home.run("status", "left", "--cached", "--format", "{state} {source}")
    #expect(saved.output == "open saved\n")
  }

  @Test func aBarNeverKeepsAStateThatIsNotKnown() throws {
    try home.run("status")
    let watcher = try home.start("watch", "left", "--format", "{name} {text}")
    try watcher.expect(text: "left Open\n")
    try home.retain("beam", "obstructed")
    try watcher.expect(text: "left Open (obstructed)\n")
    try home.broker.stop()
    try watcher.expect(text: "left Unknown")
    #expect(watcher.output.lines.count == 3)
    #expect(
      try home.run("status", "heat", "--format", "{state}{unit}", exits: 4).output == "unknown\n")
  }

  @Test func jsonHasTheTitleTheUnitAndAnObstructionThatIsKnown() throws {
    func column(_ key: String) throws -> [JSONValue?] {
      let status = try home.run("status", "left", "right", "heat", "--json")
      return try status.json["devices"]?.array?.map { $0[key] } ?? []
    }
    #expect(try column("title") == ["Left door", "right", "heat"])
    #expect(try column("unit") == [.null, .null, "°C"])
    #expect(try column("obstructed") == [.null, .null, nil])
    try home.retain("beam", "clear")
    #expect(try column("obstructed") == [false, .null, nil])
    try home.retain("beam", "obstructed")
    #expect(try column("obstructed") == [true, .null, nil])
    try home.retain("beam", "unknown")
    #expect(try column("obstructed") == [true, .null, nil])
    try home.retain("beam", "clear")
    #expect(try column("obstructed") == [false, .null, nil])
    try home.retain("beam", "unknown")
    #expect(try column("obstructed") == [.null, .null, nil])
  }

  @Test(arguments: [
    (["{sate}"], "did you mean {state}?"), (["{state"], "a lone {"), (["state}"], "a lone }"),
    ([""], "is empty"), (["{state}", "--json"], "one of --format and --json"),
  ])
  func aBadFormatIsRefused(words: [String], cause: String) throws {
    for verb in ["status", "watch"] {
      #expect(try home.run([verb, "--format"] + words, exits: 2).errors.contains(cause))
    }
  }
}
