import Foundation
import JSON
import Testing

/// A D-Bus of the test's own, which stands for both the session's and the system's.
private struct Bus {
  let address: String
  let services: Child

  init(for home: Home) throws {
    address = "unix:path=\(home.path)/bus"
    home.environment["DBUS_SESSION_BUS_ADDRESS"] = address
    home.environment["DBUS_SYSTEM_BUS_ADDRESS"] = address
    let config = home.path + "/bus.conf"
    try write(
      """
      <busconfig><type>session</type><listen>\(address)</listen><policy context="default">
      <allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>
      """, to: config)
    try Child(
      ["dbus-daemon", "--config-file=\(config)", "--nofork", "--print-address"],
      environment: home.environment
    ).expect(text: "guid=")
    services = try Child(
      ["/usr/bin/python3", Home.project + "/Tests/Outside/bus_services.py", address],
      environment: home.environment)
    try services.expect(text: "ready")
  }
}

@Suite(.endToEnd, .outside) struct RealBusTests {
  @Test func theDesktopGetsTextAsText() throws {
    let home = try Home()
    let bus = try Bus(for: home)
    home.environment["LANG"] = nil
    try home.configure([
      "sensors": [["name": "note"]], "notifiers": [["name": "screen", "type": "desktop"]],
      "alerts": [["device": "note"]],
    ])
    _ = try home.watch()
    try home.publish("note", #"<b>é & \n"#)
    let line = try waitFor("the notification") { bus.services.output.lines.first }
    #expect(
      try JSONValue(parsing: Array(line.utf8))
        == ["garagectl", "Change: note", #"note is &lt;b&gt;é &amp; \n"#, 1])
    home.environment["DBUS_SESSION_BUS_ADDRESS"] = bus.address + "-gone"
    #expect(try home.run("alert", "test", exits: 4).errors.contains("notify-send exited"))
  }

  /// The reader is libfprint's virtual one.
  @Test func fprintdLetsOnlyTheEnrolledFingerIn() throws {
    let home = try Home()
    let bus = try Bus(for: home)
    let door = try home.door("left", state: "closed")
    try home.configure(["doors": [door.entry()], "login": ["timeout": 60]])
    let verify = try Outside.file("usr/bin/fprintd-verify", from: "guard")
    try home.script(
      "fprintd-verify",
      "exec bash -c 'set -o pipefail; \"$0\" \"$@\" | tee ~/said' '\(verify)' \"$@\"")
    func refusal() throws -> String { try home.run("open", exits: 5).errors }
    func daemon(_ more: [String: String]) throws -> Child {
      let child = try Child(
        [Outside.file("usr/libexec/fprintd", from: "guard"), "--no-timeout"],
        environment: home.environment.merging(more) { $1 }
          .merging(["STATE_DIRECTORY": home.path]) { $1 })
      try waitUntil("fprintd: \(child)") { try !refusal().contains("service is not running") }
      return child
    }
    let reader = home.path + "/reader"
    func scan(_ finger: String) throws {
      let send =
        "import socket as s,sys;c=s.socket(s.AF_UNIX);c.connect(sys.argv[1]);c.send(b'SCAN \(finger)')"
      try waitUntil("the reader; \(bus.services)") {
        try Child(["/usr/bin/python3", "-c", send, reader]).wait() == 0
      }
    }
    /// fprintd-verify misses a result that comes before it has started, and then waits for ever.
    func run(_ words: String..., showing finger: String) throws -> Child {
      try write("", to: home.path + "/said")
      let child = try home.start(words)
      try waitUntil("\(child) to ask") { try read(home.path + "/said").contains("Verify started") }
      try scan(finger)
      return child
    }

    #expect(try refusal().contains("the fingerprint service is not running"))
    let readerless = try daemon([:])
    #expect(try refusal().contains("there is no fingerprint reader"))
    readerless.signal(SIGTERM)
    try readerless.wait()
    _ = try daemon(["FP_VIRTUAL_DEVICE": reader])
    #expect(try refusal().contains("no finger is enrolled"))
    let enrol = try Child(
      [Outside.file("usr/bin/fprintd-enroll", from: "guard")], environment: home.environment)
    // A scan too many would wait in the reader for the next question.
    while !enrol.output.contains("enroll-completed") {
      let results = enrol.output.ranges(of: "Enroll result").count
      try scan("mine")
      try waitUntil("\(enrol) to take it") {
        enrol.output.ranges(of: "Enroll result").count > results
      }
    }
    try enrol.expect(exit: 0)

    try run("open", showing: "mine").expect(exit: 0)
    let stranger = try run("close", "--force", showing: "other")
    #expect(try stranger.expect(exit: 5).errors.contains("did not match"))
    try home.configure(["doors": [door.entry()], "login": ["timeout": 1]])
    #expect(try home.run("close", exits: 5).errors.contains("timed out"))
    #expect(try door.presses == ["OPEN"])
  }
}
