import Foundation
import JSON
import Platform
import Testing

/// Output that blocks or fails, and other ways to starve a watcher.
@Suite(.endToEnd) struct OutputTests {
  private let home: Home
  private let door: ScriptedDoor
  private let hook: Hook

  init() throws {
    home = try Home()
    door = try home.door()
    hook = try Hook(in: home)
    try home.configure([
      "doors": [door.entry()], "sensors": [["name": "t"]], "notifiers": [hook.entry],
      "alerts": [["device": "left", "state": "open"]],
    ])
  }

  /// Runs a line of shell, in which `$0` is the program.
  private func shell(_ line: String) throws -> Child {
    try Child(["sh", "-c", line, Home.program], environment: home.environment, folder: home.path)
  }

  private func awaitWatcher() throws {
    try waitUntil("the watcher") { home.log.contains("left is closed") }
  }

  private func flood(lines: Int) throws {
    let (client, padding) = (try home.broker.client(), String(repeating: "x", count: 4000))
    for number in 0..<lines { try client.publish("t", "\(number)\(padding)") }
  }

  @Test func aStalledReaderHoldsUpNoAlertAndLearnsWhatItMissed() throws {
    try Child.run(["mkfifo", "\(home.path)/pipe"])
    let reader = try shell("exec <pipe; until [ -e go ]; do sleep 0.1; done; exec cat")
    _ = try shell(#"exec "$0" watch --json >pipe"#)
    try awaitWatcher()
    try flood(lines: 400)
    try door.report("open")
    try hook.expect("alert left")
    try write("", to: "\(home.path)/go")
    try reader.expect(text: "of output")
    let watcher = Watcher(child: reader)
    try watcher.expectWarning(containing: "dropped")
    let dropped = try #require(watcher.warnings.last?.split(separator: " ")[1])
    // The door's change and its alert were dropped too.
    #expect(try watcher.states(of: "t").count { $0 != "waiting" } + (Int(dropped) ?? 0) == 402)
  }

  @Test func aSignalEndsAWatcherThatNobodyReads() throws {
    try Child.run(["mkfifo", "\(home.path)/pipe"])
    let watcher = try shell(#"exec "$0" watch --plain 1<>pipe 2>&1"#)
    try awaitWatcher()
    try flood(lines: 40)
    try door.report("open")
    try hook.expect("alert left")
    watcher.signal(SIGTERM)
    try watcher.expect(exit: 0)
  }

  @Test func ctrlSHoldsUpNoAlert() throws {
    let watcher = try home.start("watch", "--plain", terminal: Child.Terminal())
    try watcher.expect(text: "left: Closed")
    watcher.type("\u{13}")
    try flood(lines: 40)
    try door.report("open")
    try hook.expect("alert left")
    watcher.type("\u{11}")
    try watcher.expect(text: "left: Open")
  }

  @Test(arguments: [
    ("status --json", 2), ("list", 2), ("schema", 2), ("--help", 2), ("check", 3),
    ("close left", 2),
    ("open left", 0),
  ])
  func lostOutputIsAnErrorUnlessSomethingWasSent(command: String, code: Int32) throws {
    let run = try shell(#"exec "$0" \#(command) >/dev/full"#).expect(exit: code)
    #expect(run.errors.contains("cannot write the output: no space left"))
  }

  @Test func aWatcherWithAFullDiskGoesOnGuarding() throws {
    let watcher = try shell(#"exec "$0" watch >/dev/full"#)
    try watcher.expect(text: "goes on guarding")
    try awaitWatcher()
    try door.report("open")
    try hook.expect("alert left")
    watcher.signal(SIGTERM)
    try watcher.expect(exit: 2)
  }

  @Test func aWatcherOutOfDescriptorsWaitsForOne() throws {
    let watcher = try shell(#"ulimit -n 30; exec "$0" watch --plain"#)
    try awaitWatcher()
    let folder = "\(home.stateFolder)/watchers"
    let name = try #require(
      FileManager.default.contentsOfDirectory(atPath: folder).first { $0.hasSuffix(".sock") })
    let askers = try (1...40).map { _ in
      try Backstage {
        try ByteStream(path: "\(folder)/\(name)", on: $0)
      } close: {
        $0.close()
      }
    }
    let before = try watcher.processorTime
    try door.report("open")
    try hook.expect("alert left")
    #expect(try watcher.processorTime - before < 1 && askers.count == 40)
  }

  @Test(.outside) func argumentsSurviveAPreloadedLibrary() throws {
    try door.report("open")
    let line = #"LD_PRELOAD=$(echo /usr/lib/*/faketime/libfaketime.so.1) exec "$0" is left closed"#
    let run = try shell(line).expect(exit: 1)
    #expect(run.output == "")
    // The library leaves these behind when a program skips its exit handlers.
    for name in ["faketime_shm_", "sem.faketime_sem_"] { unlink("/dev/shm/\(name)\(run.id)") }
  }
}
