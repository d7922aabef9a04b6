import Foundation
import GarageSimulator
import JSON
import Testing

/// The webhook and Apprise, and trying a notifier out.
@Suite(.endToEnd) struct NotifierTests {
  private let home: Home
  private let door: ScriptedDoor
  private let requests = Shared<[WebServer.Request]>([])
  private let status = Shared(200)
  private let url: String

  init() throws {
    home = try Home()
    door = try home.door()
    let server = try Backstage { [requests, status] loop in
      try WebServer(on: loop) { request in
        requests.update { $0.append(request) }
        return .reply(status: status.value, body: "secret-path")
      }
    } close: {
      $0.close()
    }
    url = try server.with(\.url) + "/secret-path"
  }

  private func configure(_ notifier: JSONValue) throws {
    try home.configure([
      "doors": [door.entry()], "notifiers": [notifier.merging(["name": "phone"])],
      "alerts": [
        [
          "device": "left", "state": "open", "priority": "urgent",
          "message": "{name} ist {state}, ö",
        ]
      ],
    ])
  }

  /// Returns the request that an alert makes, after checking that a refusal shows no secret.
  private func deliver() throws -> WebServer.Request {
    status.value = 403
    let refused = try home.run("notifier", "test", "phone", "--verbose", exits: 4)
    (status.value, requests.value) = (200, [])
    let watcher = try home.watch()
    try door.report("open")
    let request = try waitFor("the alert") { requests.value.first }
    let shown = try [
      home.log, watcher.child.output, refused.errors, home.run("notifier", "list").output,
      home.run("list").output,
    ]
    #expect(!shown.joined().contains("secret-"))
    return request
  }

  @Test(.needsCurl) func aWebhookGetsWhatACommandWould() throws {
    try configure(["type": "webhook", "url": .string(url), "token": "secret-token"])
    let request = try deliver()
    let event = try JSONValue(parsing: Array(request.body.utf8))
    #expect(
      request.path == "/secret-path" && request.headers["authorization"] == "Bearer secret-token")
    #expect(
      [event["event"], event["priority"], event["message"]] == [
        "alert", "urgent", "left ist open, ö",
      ])
  }

  @Test(.outside) func theRealAppriseGetsItsURLOutsideItsArguments() throws {
    let program = try Outside.program("apprise", from: "guard")
    try home.script("apprise", #"echo "$@" >>"$HOME/arguments"; exec '\#(program)' "$@""#)
    try configure(["type": "apprise", "url": .string("json" + url.dropFirst("http".count))])
    let event = try JSONValue(parsing: Array(deliver().body.utf8))
    #expect(
      [event["title"], event["message"], event["type"]] == [
        "Alert: left", "left ist open, ö", "failure",
      ])
    #expect(try !read("\(home.path)/arguments").contains("secret-"))
  }

  @Test(arguments: ["", "env -i HOME=$HOME"])
  func aTestNeverMovesADoor(prefix: String) throws {
    let hook = try Hook(in: home, then: "exec \(prefix) '\(Home.program)' open left")
    try configure(hook.entry)
    try home.run("alert", "test")
    #expect(try hook.calls.count == 1 && door.presses == [])
  }

  @Test func addingOneSaysWhichAlertsItJoinsAndWhatNoShellWillExpand() throws {
    try configure(["type": "desktop"])
    try home.run("alert", "add", "left", "--notify", "phone")
    let add = { (name: String, command: String) in
      try home.run("notifier", "add", name, "--type", "command", "--command", command).errors
    }
    let bare = try add("a", "echo $GARAGECTL_NAME")
    #expect(bare.contains("These alerts use it: left-open.") && bare.contains("no shell"))
    #expect(try !add("b", "sh -c 'echo $GARAGECTL_NAME'").contains("no shell"))
  }
}
