import Foundation
import JSON
import Testing

@Suite(.endToEnd) struct LogCommandTests {
  /// A log with an entry from 3 hours ago, written in another zone, and one from 1 hour ago.
  private func home() throws -> Home {
    let home = try Home()
    try home.configure(["sensors": [["name": "porch"]]])
    let lines = [(3, 9, "old"), (1, -7, "5 °C\n.")].map { hours, zone, text in
      let formatter = ISO8601DateFormatter()
      formatter.timeZone = TimeZone(secondsFromGMT: zone * 3600)
      return "\(formatter.string(from: Date() - Double(hours * 3600))) \(text)\n"
    }
    try write(lines.joined(), to: "\(home.stateFolder)/garagectl.log")
    return home
  }

  @Test func sinceGoesByTheTrueTimeOfEachLine() throws {
    let home = try home()
    #expect(try home.type("log --since 2h").output.lines.map { $0.suffix(4) } == ["5 °C"])
    #expect(try home.type("log --since 4h").output.lines.count == 2)
    try home.type("log --since soon", exits: 2)
  }

  @Test(arguments: ["log --until 2h clear", "log --since 2h clear", "history --until 2h clear"])
  func aClearWithATimeIsRefusedSinceItWouldDeleteEverything(line: String) throws {
    let home = try home()
    let before = home.log
    #expect(try home.type(line, exits: 2).errors.contains("clear has no flag --"))
    #expect(home.log == before)
  }

  @Test func followPrintsEachNewLineOnceAndOutlivesAClear() throws {
    let home = try home()
    let follower = try home.start("log", "--follow")
    try follower.expect(text: "old")
    try home.type("log clear")
    #expect(try home.type("log").output.isEmpty)
    _ = try home.watch()
    try follower.expect(text: "connected to")
    try home.publish("porch", "lit")
    try follower.expect(text: "porch is lit")
    follower.signal(SIGINT)
    #expect(try follower.expect(exit: 0).output.lines.count == 5)
  }

  @Test func mailGoesToOneCheckedAddressAndAFailureIsShown() throws {
    let home = try home()
    try home.script("sendmail", #"echo "$@" >> arguments; echo 'no route' >&2; exit 75"#)
    try home.run("log", "mail", "me@example.org\nBcc: you@example.org", exits: 2)
    #expect(try home.type("log mail me@example.org", exits: 4).errors.contains("no route"))
    #expect(try read("\(home.path)/arguments") == "-i -- me@example.org\n")
  }

  @Test(.outside) func aRealSendmailDeliversTheLogIntact() throws {
    let home = try home()
    let port = try Socket.reserved().port
    let server = try Child([
      try Outside.program("python", from: "setup"), "\(Home.project)/Tests/Outside/mail_server.py",
      "\(port)",
    ])
    try server.expect(text: "ready")
    let settings = "account default\nhost 127.0.0.1\nport \(port)\nfrom pi@example.org\n"
    try write(settings, to: "\(home.path)/.msmtprc")
    try home.script("sendmail", #"exec msmtp "$@""#)
    try home.type("log mail me@example.org")
    try server.expect(text: "}\n")
    let mail = try JSONValue(parsing: Array(server.output.lines[1].utf8))
    #expect(
      mail == ["to": ["me@example.org"], "subject": "garagectl log", "body": .string(home.log)])
  }
}
