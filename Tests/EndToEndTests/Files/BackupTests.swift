import Foundation
import JSON
import Testing

@Suite(.endToEnd) struct BackupTests {
  private let home: Home
  private let door: ScriptedDoor
  private var archive: String { home.path + "/garage.tar" }

  init() throws {
    home = try Home()
    door = try home.door()
    try home.configure(["doors": [door.entry(["directional": true])]])
  }

  private func verbs(in home: Home) throws -> [String] {
    try home.run("history", "left", "--json").output.lines
      .compactMap { try JSONValue(parsing: Array($0.utf8))["verb"]?.string }
  }

  private func files(in home: Home) throws -> [String] {
    try FileManager.default.subpathsOfDirectory(atPath: home.path).sorted()
  }

  @Test func everythingMovesToAnotherHomeBesideAWatcher() throws {
    let hook = try home.script("hook", "exit 0")
    try write("secret\n", to: home.path + "/.config/garagectl/password")
    try home.configure([
      "doors": [door.entry(["directional": true])],
      "account": ["username": "ada", "password_file": "password"],
      "notifiers": [["name": "hook", "type": "command", "command": [.string(hook), "-x"]]],
      "alerts": [["device": "left", "state": "open", "for": "1h"]],
    ])
    try home.watch().expect("left", "closed")
    try home.run("open", "left")
    try home.run("snooze", "left", "1h")
    try write("{}", to: home.stateFolder + "/later/store.json")
    #expect(try home.run("backup", archive).errors == "")
    let mode = try FileManager.default.attributesOfItem(atPath: archive)[.posixPermissions]
    #expect(mode as? Int == 0o600)
    #expect(try !Child.run(["tar", "-tf", archive]).contains(/\.lock|\.sock|-wal/))

    let new = try Home()
    try new.run("restore", archive)
    #expect(try new.run("alert", "list").output.contains("snoozed"))
    #expect(try verbs(in: new) == ["open"] && new.log.contains("open"))
    #expect(try read(new.stateFolder + "/later/store.json") == "{}")
    #expect(try read(new.path + "/.config/garagectl/password") == "secret\n")
    try FileManager.default.removeItem(atPath: hook)
    try new.run("notifier", "test", "hook")
    try new.run("close", "left")
    #expect(try door.presses == ["OPEN", "CLOSE"])
  }

  @Test func aStateFolderInTheOldHomeMovesToTheNew() throws {
    try home.configure(["doors": [door.entry()], "state_dir": .string(home.path + "/kept")])
    try home.run("open", "left")
    try home.run("backup", archive)
    let new = try Home()
    try new.run("restore", archive)
    #expect(try verbs(in: new) == ["open"] && files(in: new).contains("kept/history.sqlite"))
  }

  @Test func onlyForceReplacesAndAWatcherGoesOn() throws {
    let watcher = try home.watch()
    try home.run("open", "left")
    try home.run("backup", archive)
    try home.run("close", "left")
    try home.run("add", "sensor", "heat")
    #expect(try home.run("restore", archive, exits: 2).errors.contains("--force"))
    #expect(try verbs(in: home) == ["open", "close"] && read(home.configFile).contains("heat"))
    try home.run("restore", archive, "--force")
    #expect(try verbs(in: home) == ["open"] && !read(home.configFile).contains("heat"))
    try home.run("open", "left")
    try watcher.expect("left", "open")
    #expect(try verbs(in: home) == ["open", "open"])
  }

  @Test func aRestoreForgetsNoPressThatIsUnderWay() throws {
    let gate = try home.door("gate", .manual)
    try home.configure(["doors": [gate.entry()], "broker": ["lease": "off"]])
    try home.run("close", "gate")
    try home.run("backup", archive)
    try home.run("open", "gate", "--no-wait")
    try home.run("restore", archive, "--force")
    _ = try home.start("open", "gate", "--no-wait", "--timeout", "1").wait()
    #expect(try gate.presses == ["OPEN"])
  }

  @Test(arguments: [
    ("truncate -s 3000 garage.tar", "tar: "), ("echo text > garage.tar", "tar: "),
    ("echo >> x/state/garagectl.log; pack", "checksums"),
    ("rm x/state/history.sqlite; pack", "checksums"),
    (#"sed -i 's/"version": 1/"version": 2/' x/garagectl-backup.json; pack"#, "newer"),
    ("sqlite3 x/state/history.sqlite 'PRAGMA user_version = 2'; sum; pack", "newer"),
    (#"echo '{"version": 99}' > x/config.json; sum; pack"#, "newer"),
    ("truncate -s 9000 x/state/history.sqlite; sum; pack", "malformed"),
    ("touch stray; tar -rPf garage.tar -C x ../stray", "outside"),
    ("touch stray; tar -rPf garage.tar $PWD/stray", "outside"),
    ("ln -s ../.. x/state/link; pack", "link"),
  ])
  func aBadArchiveChangesNothing(damage: String, cause: String) throws {
    try home.run("open", "left")
    try home.run("backup", archive)
    let script = """
      pack() { tar -cf garage.tar -C x .; }
      sum() { (cd x; cut -c67- SHA256SUMS | xargs sha256sum > ../sums; mv ../sums SHA256SUMS); }
      mkdir x; tar -xf garage.tar -C x; \(damage)
      """
    try Child.run(["sh", "-ec", script], folder: home.path)
    let new = try Home()
    new.environment["TMPDIR"] = new.path
    #expect(try new.run("restore", archive, "--force", exits: 2).errors.contains(cause))
    #expect(try files(in: new) == [])
  }

  @Test func aBackupReplacesOnlyABackupAndNeverHoldsOne() throws {
    try home.run("open", "left")
    let config = try read(home.configFile)
    try home.run("backup", home.configFile, exits: 2)
    #expect(try read(home.configFile) == config)
    let inside = home.stateFolder + "/garage.tar"
    for _ in 0..<2 { try home.run("backup", inside) }
    #expect(try !Child.run(["tar", "-tf", inside]).contains("garage.tar"))
  }

  @Test func aRestoreLeavesAnotherConfigsRecordsAndSnoozes() throws {
    let other = home.path + "/other.json"
    try home.configure([
      "doors": [home.door("shed").entry(["directional": true])], "alerts": [["device": "shed"]],
    ])
    try FileManager.default.moveItem(atPath: home.configFile, toPath: other)
    try home.configure(["doors": [door.entry(["directional": true])]])
    try home.run("open", "left")
    try home.run("open", "shed", "--config", other)
    try home.run("snooze", "shed", "0", "--config", other)
    try home.run("backup", archive)
    try home.run("close", "left")
    try home.run("close", "shed", "--config", other)
    try home.run("snooze", "shed", "1h", "--config", other)
    try home.run("restore", archive, "--force")
    #expect(try verbs(in: home) == ["open"])
    let kept = try home.run("history", "--json", "--config", other).output
    #expect(kept.lines.count { $0.contains(#""event":"command""#) } == 2)
    #expect(try home.run("alert", "list", "--config", other).output.contains("snoozed"))
  }

  @Test(arguments: [": > $0", "rm $0"]) func aLostHistoryReplacesNoBackup(loss: String) throws {
    try home.run("open", "left")
    try home.run("backup", archive)
    try Child.run(["sh", "-c", loss, home.stateFolder + "/history.sqlite"])
    #expect(try home.run("history", "left").errors.contains("is lost") == (loss != "rm $0"))
    #expect(try home.run("backup", archive, exits: 2).errors.contains("history that is lost"))
    try home.run("close", "left")
    try home.run("backup", archive, exits: 2)
    try home.run("restore", archive, "--force")
    #expect(try verbs(in: home) == ["open"])
    try home.run("backup", archive)
    try home.run("history", "clear")
    try home.run("backup", archive)
  }

  @Test func filesThatArgumentsNameMoveToo() throws {
    let (script, text) = (home.path + "/my scripts/tell.sh", home.path + "/text")
    try write(#"cat "$1" > "$HOME/told""#, to: script)
    try write("hello", to: text)
    try home.configure([
      "doors": [door.entry()],
      "account": ["username": "ada", "password_command": .string("cat \(text)")],
      "notifiers": [
        ["name": "one", "type": "command", "command": ["sh", .string(script), .string(text)]],
        [
          "name": "two", "type": "command",
          "command": ["sh", "-c", .string("cat \(text) \(text) >> ~/told")],
        ],
      ],
    ])
    #expect(try home.run("backup", archive).errors == "")
    let new = try Home()
    try new.run("restore", archive)
    #expect(try !read(new.configFile).contains(home.path + "/"))
    for name in ["one", "two"] { try new.run("notifier", "test", name) }
    #expect(try read(new.path + "/told") == "hellohellohello")
    #expect(try new.run("status", "left").output == "closed\n")
  }

  @Test func notEvenForceOverwritesAFileInUse() throws {
    let (password, link) = (home.path + "/password", home.path + "/link")
    try write("secret", to: password)
    try home.configure([
      "doors": [door.entry()], "account": ["username": "ada", "password_file": .string(password)],
    ])
    try home.run("open", "left")
    try write("{}", to: home.stateFolder + "/later/store.json")
    try FileManager.default.createSymbolicLink(atPath: link, withDestinationPath: home.configFile)
    let state = ["history.sqlite", "history.sqlite-wal", "later/../state.json", "later/store.json"]
    for path in [home.configFile, link, password] + state.map({ "\(home.stateFolder)/\($0)" }) {
      #expect(try home.run("backup", path, "--force", exits: 2).errors.contains("needs that file"))
    }
    #expect(try verbs(in: home) == ["open"])
  }
}
