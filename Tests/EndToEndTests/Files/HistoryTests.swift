import Foundation
import JSON
import Testing

@Suite(.endToEnd) struct HistoryTests {
  private let home: Home
  private let door: ScriptedDoor
  private var file: String { home.stateFolder + "/history.sqlite" }

  init() throws {
    home = try Home()
    door = try home.door()
    try home.configure([
      "doors": [door.entry(["directional": true])], "sensors": [["name": "heat"]],
      "scenes": [["name": "night", "steps": ["close left"]]],
    ])
  }

  private func events(_ kind: String, _ name: String = "left") throws -> [JSONValue] {
    try home.run("history", name, "--json").output.lines
      .map { try JSONValue(parsing: Array($0.utf8)) }.filter { $0["event"]?.string == kind }
  }

  private func sql(_ query: String) throws -> String { try Child.run(["sqlite3", file, query]) }

  @Test func eachChangeIsThereOnceWithWhoCausedIt() throws {
    let watchers = [try home.watch(), try home.watch()]
    for watcher in watchers { try watcher.expect("left", "closed") }
    try home.run("open", "left")
    try home.run("trigger", "night")
    try home.publish("heat", "-4.5")
    for watcher in watchers {
      try watcher.expect("heat", "-4.5")
      watcher.child.signal(SIGTERM)
      try watcher.child.expect(exit: 0)
    }
    try home.run("edit", "left", "--name", "north")
    #expect(
      try events("state", "north").map { $0["state"] } == [
        "closed", "opening", "open", "closing", "closed",
      ])
    #expect(try events("command", "north").map { $0["by"] } == ["script", "scene"])
    #expect(try events("gap", "north").count == 2)
    #expect(try home.run("history", "north").output.contains(/a script +a scene/))
    try home.run("remove", "heat")
    #expect(try events("state", "heat").map { $0["min"] } == [-4.5])
    try home.run("history", "clear", "heat")
    try home.run("history", "heat", exits: 2)
    let mode = try FileManager.default.attributesOfItem(atPath: file)[.posixPermissions]
    #expect(mode as? Int == 0o600)
  }

  @Test func aTerminalCronAndAHookAreToldApart() throws {
    try home.start("close", "left", terminal: Child.Terminal()).expect(exit: 0)
    let cron = try home.script("cron", "'\(Home.program)' close left; exit $?")
    try Child([cron], environment: home.environment, folder: home.path).expect(exit: 0)
    home.environment["GARAGECTL_EVENT"] = "alert"
    try home.run("close", "left", exits: 5)
    #expect(try events("command").map { $0["by"] } == ["terminal", "cron", "hook"])
  }

  @Test func aRunningWatcherLeavesNoGapAndAKilledOneDoes() throws {
    let watcher = try home.watch()
    try waitUntil("the watcher's period") {
      try events("state").count == 1 && events("gap").count == 1
    }
    try door.report("open")
    try waitUntil("the change") { try events("state").count == 2 }
    watcher.child.signal(SIGKILL)
    _ = try watcher.child.wait()
    #expect(try events("gap").count == 2)
  }

  @Test func aLockedDatabaseCostsOneWarningAndLosesNothing() throws {
    try home.run("close", "left")
    let held = home.path + "/held"
    let locker = try Child(
      [
        "sqlite3", file, "BEGIN IMMEDIATE",
        ".shell touch \(held); while [ -e \(held) ]; do sleep 0.1; done",
      ],
      environment: home.environment, folder: home.path)
    try waitUntil("the lock") { FileManager.default.fileExists(atPath: held) }
    let errors = try home.run("open", "left").errors
    #expect(errors.lines.count == 1 && errors.contains("locked"))
    try FileManager.default.removeItem(atPath: held)
    try locker.expect(exit: 0)
    #expect(
      try events("command").map { [$0["verb"], $0["exit"]] } == [["close", 0], ["open", 0]])
    #expect(!FileManager.default.fileExists(atPath: file + ".unsaved"))
  }

  @Test(.notEmulated("the limit on file sizes kills the emulator itself"))
  func aFullDiskCostsOneWarning() throws {
    let script = "ulimit -f 8; exec '\(Home.program)' open left"
    let child = try Child(["sh", "-c", script], environment: home.environment, folder: home.path)
    #expect(try child.expect(exit: 0).errors.lines.count == 1)
    #expect(try events("command").map { $0["exit"] } == [0])
  }

  @Test func aFileSizeLimitIsNoSignal() throws {
    let log = String(repeating: "2026-12-01T00:00:00+00:00 something happened\n", count: 300)
    try write(log, to: home.stateFolder + "/garagectl.log")
    let script = "ulimit -f 16; exec '\(Home.program)' open left"
    try Child(["sh", "-c", script], environment: home.environment, folder: home.path)
      .expect(exit: 0)
    #expect(try door.presses == ["OPEN"])
  }

  @Test func anAnswerAndAPlainCopyHaveAllThatAWatcherHasHeard() throws {
    let watcher = try home.watch()
    try watcher.expect("left", "closed")
    for state in repeatElement(["open", "closed"], count: 50).joined() { try door.report(state) }
    try home.publish("heat", "3")
    try watcher.expect("heat", "3")
    #expect(try events("state").count == 101)
    #expect(try events("state", "heat").contains { $0["min"] == 3 })
    let copy = home.path + "/copy.sqlite"
    try FileManager.default.copyItem(atPath: file, toPath: copy)
    let query = "SELECT count(*) FROM history WHERE name = 'left'"
    #expect(try Child.run(["sqlite3", copy, query]) == "101\n")
  }

  @Test func aRestoredDumpOpens() throws {
    try home.run("open", "left")
    let dump = try sql(".dump")
    try FileManager.default.removeItem(atPath: file)
    try Child.run(["sqlite3", file], input: dump)
    #expect(try home.run("close", "left").errors == "")
    #expect(try events("command").map { $0["verb"] } == ["open", "close"])
  }

  @Test func aReadOnlyFolderStillAnswers() throws {
    try home.run("open", "left")
    try Child.run(["chmod", "-R", "a-w", home.stateFolder])
    defer { _ = try? Child.run(["chmod", "-R", "u+w", home.stateFolder]) }
    // Root heeds a mode only without its capabilities.
    let plain = geteuid() == 0 ? ["setpriv", "--bounding-set", "-all"] : []
    let child = try Child(plain + [Home.program, "history", "left"], environment: home.environment)
    #expect(try child.expect(exit: 0).output.contains("1 opening") && child.errors == "")
  }

  @Test(arguments: ["mv $0 $1", "mv $0 $1; ln -s $1 $0", "ln $0 $1", "cp $0 $1"])
  func itFollowsTheConfig(move: String) throws {
    try home.run("open", "left")
    let new = home.path + "/garage.json"
    try Child.run(["sh", "-c", move, home.configFile, new])
    home.environment["GARAGECTL_CONFIG"] = new
    #expect(try events("command").count == 1)
    try home.run("close", "left")
    #expect(try events("command").count == 2)
  }

  @Test func whatWasKeptUnderXDGStateHomeJoinsTheRest() throws {
    try home.run("open", "left")
    let state = home.path + "/state"
    try Child.run(["mv", home.path + "/.local/state", state])
    try home.run("close", "left")
    home.environment["XDG_STATE_HOME"] = state
    try home.run("trigger", "night")
    home.environment["XDG_STATE_HOME"] = nil
    #expect(try events("command").map { $0["verb"] } == ["open", "close", "close"])
    #expect(home.log.contains(/open(.|\n)*close/))
    let left = try FileManager.default.contentsOfDirectory(atPath: state + "/garagectl")
    #expect(left.filter { !$0.hasPrefix(".") } == ["doors"])
  }

  @Test(
    arguments: [(365, 3), ("6m", 3), (0, 3), ("1y", 2), ("20y", 3), ("2d", 1)] as [(JSONValue, Int)]
  )
  func keepNeedsAUnitAndADay(keep: JSONValue, kept: Int) throws {
    try home.run("close", "left")
    for days in [1, 100, 400] {
      _ = try sql(
        "INSERT INTO events (device, time, event, pressed)"
          + " VALUES (1, (strftime('%s', 'now') - \(days) * 86400) * 1000000, 'stuck', 0)")
    }
    try home.configure(["doors": [door.entry()], "history": ["keep": keep]])
    let isRefused = keep.string == nil || keep == "6m"
    #expect(try home.run("close", "left").errors.contains("everything is kept") == isRefused)
    #expect(try sql("SELECT count(*) FROM events WHERE event = 'stuck'") == "\(kept)\n")
    #expect(try home.run("doctor").output.contains("everything is kept") == isRefused)
  }

  @Test func aDamagedOneIsSetAsideEachTime() throws {
    for suffix in [".damaged", ".damaged-2"] {
      try write("not a database" + suffix, to: file)
      #expect(try home.run("close", "left").errors.lines.map { $0.hasSuffix(suffix) } == [true])
      #expect(try read(file + suffix) == "not a database" + suffix)
      #expect(try events("command").count == 1)
      _ = try sql("PRAGMA wal_checkpoint(TRUNCATE)")
    }
  }

  @Test func aNewerOneIsLeftUntouched() throws {
    try home.run("close", "left")
    _ = try sql("PRAGMA user_version = 2")
    let before = FileManager.default.contents(atPath: file)
    #expect(try home.run("open", "left").errors.lines.map { $0.contains("newer") } == [true])
    #expect(try home.run("history", exits: 2).errors.contains("newer"))
    #expect(FileManager.default.contents(atPath: file) == before)
  }

  @Test func statusNeverLoadsSQLiteAndOffMeansNoFile() throws {
    home.environment["LD_DEBUG"] = "files"
    #expect(try !home.run("status", "left").errors.contains("libsqlite3"))
    try home.configure(["doors": [door.entry()], "history": false])
    #expect(try !home.run("close", "left").errors.contains("libsqlite3"))
    #expect(!FileManager.default.fileExists(atPath: file))
    try home.configure(["doors": [door.entry()], "history": ["keep": "30d"]])
    #expect(try home.run("close", "left").errors.contains("libsqlite3"))
  }

  @Test func theLogSaysWhenItDoesNotReachBack() throws {
    try home.run("close", "left")
    #expect(try home.run("log", "--since", "yesterday").errors.contains("garagectl history"))
    #expect(try home.run("log", "--since", "now").errors == "")
  }

  @Test func theDocumentedQueriesWorkOnTheFirstFormat() throws {
    try home.run("close", "left")
    try FileManager.default.removeItem(atPath: file)
    let dump = try read(Home.project + "/Tests/Releases/history-1.sql")
    try Child.run(["sqlite3", file], input: dump.replacing("CONFIG", with: home.configFile))
    let queries = try read(Home.project + "/docs/history.md").components(separatedBy: "```")
      .filter { $0.hasPrefix("sql\n") }.map { String($0.dropFirst(4)) }
    #expect(
      try queries.map { try sql($0).lines.map { $0.drop { $0 != "|" } } } == [
        ["|left|1"], ["|-3.0|4.0"],
      ])
    let text = try home.run("history", "--since", "2026-03-02", "--until", "2026-03-02").output
    #expect(text.contains(/12:00 +12:05 +5 min +cron +nothing seen/))
    #expect(text.contains("heat: lowest -3, mean 1, highest 4"))
  }

  @Test func oneEditOfNameAndTopicKeepsItWhole() throws {
    let watcher = try home.watch()
    try watcher.expect("left", "closed")
    try home.run("open", "left")
    try home.retain("left/s2", "closed")
    try home.run("edit", "left", "--name", "north", "--state-topic", "left/s2")
    try watcher.expect("north", "closed")
    #expect(try events("command", "north").count == 1)
    #expect(try sql("SELECT name FROM devices WHERE kind = 'door'") == "north\n")
  }

  @Test func aFileThatIsEmptiedBesideAWatcherLeavesAGap() throws {
    try home.watch().expect("left", "closed")
    try home.run("open", "left")
    #expect(try events("command").count == 1)
    let time = Date().timeIntervalSince1970
    try Child.run(["truncate", "-s0", file])
    try home.run("close", "left")
    #expect(try events("command").map { $0["verb"] } == ["close"])
    #expect(try sql("SELECT until / 1e6 >= \(time) FROM losses WHERE start = 0") == "1\n")
  }
}
