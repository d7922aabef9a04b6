import Foundation
import JSON
import Testing

@Suite(.endToEnd) struct SavedReadingTests {
  let home: Home

  init() throws { home = try Home() }

  @Test func aSensorsLastValueOutlivesTheWatcher() throws {
    try home.configure(["sensors": [["name": "porch"]]])
    try home.run("status", "--cached", exits: 3)
    let watcher = try home.watch()
    try home.publish("porch", "motion")
    try watcher.expect("porch", "motion")
    watcher.child.signal(SIGTERM)
    try watcher.child.wait()
    let porch = try home.run("status", "porch", "--json", exits: 3).json["devices"]?[0]
    #expect(porch?["last"]?["state"] == "motion")
    try home.broker.stop()
    #expect(try home.run("status", "--cached").output.contains("motion"))
  }

  @Test func readingsBelongToTheirBroker() throws {
    let door = try home.door()
    try home.configure(["doors": [door.entry()]])
    try home.run("status", "left")
    try home.configure(["doors": [door.entry()]], url: Broker().url)
    try home.run("status", "--cached", exits: 3)
  }

  @Test func aDamagedFileIsSetAside() throws {
    try home.configure(["doors": [home.door().entry()]])
    try write("{\"half", to: home.stateFile)
    let status = try home.run("status", "left")
    #expect(status.output == "closed\n" && status.errors.lines.count == 1, "\(status)")
    let files = try FileManager.default.contentsOfDirectory(atPath: home.stateFolder)
    #expect(files.contains { (try? read("\(home.stateFolder)/\($0)")) == "{\"half" })
    #expect(try home.run("status", "left").errors == "")
  }

  @Test func aStateFolderThatCannotBeMadeCostsOneWarning() throws {
    try write("", to: "\(home.path)/.local")
    try home.configure(["doors": [home.door().entry()]])
    let status = try home.run("status", "left")
    #expect(status.output == "closed\n" && status.errors.lines.count == 1, "\(status)")
  }

  @Test func equalMessagesDoNotWearTheDisk() throws {
    try home.configure(["sensors": [["name": "porch"]]])
    let watcher = try home.watch()
    let device = try home.broker.client()
    var versions: Set<Date> = []
    for _ in 1...100 {
      for _ in 1...100 { device.send("porch", "same") }
      try device.settle()
      let attributes = try? FileManager.default.attributesOfItem(atPath: home.stateFile)
      if let modified = attributes?[.modificationDate] as? Date { versions.insert(modified) }
    }
    try device.publish("porch", "last")
    try watcher.expect("porch", "last")
    #expect(versions.count <= 1 + Int(watcher.child.duration / 60))
    #expect(home.log.lines.count < 10)
  }

  @Test func aKillInMidSaveLeavesAWholeFile() throws {
    let door = try home.door()
    try home.configure(["doors": [door.entry()]])
    try home.run("status", "left")
    let changes = try FolderWatch(home.stateFolder)
    var killed = 0
    for round in 1...200 {
      try door.report(round.isMultiple(of: 2) ? "closed" : "open")
      changes.forget()
      let status = try home.start("status", "left")
      try waitUntil("the save to begin") { changes.hasWrite() || !status.isRunning }
      status.signal(SIGKILL)
      if try status.wait() != 0 { killed += 1 }
      _ = try JSONValue(parsing: Array(read(home.stateFile).utf8))
    }
    #expect(killed > 0)
    #expect(try home.run("status", "left").errors == "")
    #expect(try FileManager.default.contentsOfDirectory(atPath: home.stateFolder).count < 10)
  }
}

/// Tells of a write in a folder the moment that it starts.
private struct FolderWatch {
  private let descriptor = inotify_init1(O_NONBLOCK | O_CLOEXEC)

  init(_ folder: String) throws {
    try Scene.atEnd { [descriptor] in close(descriptor) }
    guard inotify_add_watch(descriptor, folder, UInt32(IN_CREATE | IN_MODIFY)) >= 0 else {
      throw RigError.system("inotify")
    }
  }

  func forget() { while readSome(from: descriptor) != nil {} }

  func hasWrite() -> Bool {
    var request = pollfd(fd: descriptor, events: Int16(POLLIN), revents: 0)
    return poll(&request, 1, 500) > 0
  }
}
