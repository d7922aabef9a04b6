import Foundation
import GarageSimulator
import JSON
import Platform
import Testing

/// A simulated agent on loopback, and a home whose config has it and no broker.
struct Cloud {
  final class Parts {
    let agent = SimulatedAgent(id: Cloud.id)
    var server: WebServer?
    var requests: [String] = []
    var override: (WebServer.Request) -> WebServer.Answer? = { _ in nil }
  }

  static let id = "s3cret-ID"
  let home: Home
  let parts: Backstage<Parts>

  init(_ keys: JSONValue = ["app": "MatrixClock"], beside config: JSONValue = [:]) throws {
    home = try Home()
    parts = try Backstage { loop in
      let parts = Parts()
      parts.server = try WebServer(on: loop) { request in
        let path = request.path.replacing("/" + Self.id, with: "")
        parts.requests.append(
          [request.method, path, request.body].filter { $0 != "" }.joined(separator: " "))
        return parts.override(request) ?? parts.agent.answer(request)
      }
      return parts
    } close: {
      $0.server?.close()
    }
    let entry: JSONValue = [
      "name": "clock", "agent_id": .string(Self.id), "poll_interval": 1,
      "base_url": .string(try parts.with { $0.server?.url ?? "" }),
    ]
    try write(config.merging(["agents": [entry.merging(keys)]]).pretty, to: home.configFile)
  }

  var requests: [String] { get throws { try parts.with(\.requests) } }
  var orders: [String] { get throws { try requests.filter { $0.hasPrefix("POST") } } }

  func answer(_ override: @escaping (WebServer.Request) -> WebServer.Answer?) throws {
    try parts.with { $0.override = override }
  }

  /// Runs a command that connects, and expects the ID to stay out of all that it writes.
  @discardableResult
  func run(
    _ words: String..., exits code: Int32 = 0, sourceLocation: SourceLocation = #_sourceLocation
  )
    throws -> Child
  {
    let limit = words.contains("--timeout") ? [] : ["--timeout", "50"]
    let run = try home.run(
      words + limit + ["--verbose"], exits: code, sourceLocation: sourceLocation)
    let written = run.output + run.errors + home.log + ((try? read(home.stateFile)) ?? "")
    #expect(!written.contains(Self.id), sourceLocation: sourceLocation)
    return run
  }
}

extension Trait where Self == ConditionTrait {
  static var needsCurl: Self { .enabled(if: ChildProcess.locate("curl") != nil, "it needs curl") }
}

@Suite(.endToEnd, .needsCurl) struct AgentTests {
  @Test func infoSavesTheApp() throws {
    let cloud = try Cloud([:])
    #expect(
      try cloud.run("trigger", "clock", "reboot", exits: 2).errors.contains("agent info clock"))
    #expect(
      try cloud.run("agent", "info", "clock").output.contains("MatrixClock, which is supported"))
    try cloud.run("trigger", "clock", "reboot")
    #expect(try cloud.orders == [#"POST /action {"action":"reboot"}"#])
  }

  @Test func theOlderPathsComeSecondAndANewAppNeedsNoCode() throws {
    let cloud = try Cloud([:])
    try cloud.answer { request in
      let bodies = ["info": #"{"app":"F-1"}"#, "status": "1", "feed": "OK"]
      let body = bodies[request.path.replacing("/\(Cloud.id)/", with: "")]
      return .reply(status: body == nil ? 404 : 200, body: body ?? "")
    }
    #expect(try cloud.run("agent", "info", "clock", exits: 1).output.contains("not supported"))
    let apps = cloud.home.configFile.replacing("config.json", with: "apps.json")
    try write(#"{"apps":[{"code":"F-1"}]}"#, to: apps)
    #expect(try cloud.run("status", "clock", exits: 2).errors.contains("apps[0].name must be"))
    try write(
      #"{"apps":[{"code":"F-1","name":"Feeder","actions":[{"name":"feed","path":"/feed"}]}]}"#,
      to: apps)
    try cloud.run("trigger", "clock", "feed")
    #expect(
      try cloud.requests.prefix(5) == [
        "GET /controller/info", "GET /info", "GET /controller/state", "GET /status",
        "POST /feed {}",
      ])
  }

  @Test func itsStateIsOnlineOrOffline() throws {
    let cloud = try Cloud()
    let status = try cloud.run("status", "--json").json["devices"]?[0]
    #expect([status?["kind"], status?["state"], status?["online"]] == ["agent", "online", true])
    #expect(try cloud.requests == ["GET /controller/state"])
    let watcher = try cloud.home.watch()
    try watcher.expect("clock", "online")
    try cloud.parts.with { $0.agent.isDeviceConnected = false }
    try watcher.expect("clock", "offline")
    #expect(try cloud.run("status", "clock", exits: 3).output == "offline\n")
    try cloud.run("set", "clock", "light", "off", exits: 3)
    try cloud.answer { _ in .reply(status: 500, body: "") }
    try watcher.expect("clock", "unknown")
    #expect(try watcher.states(of: "clock") == ["online", "offline", "unknown"])
    #expect(try cloud.orders.isEmpty)
    #expect(!watcher.child.output.contains(Cloud.id))
  }

  @Test func aControlIsConfirmedByTheStatus() throws {
    let cloud = try Cloud()
    for words in [["brightness", "16"], ["volume", "1"], ["on"]] {
      try cloud.home.run(["set", "clock"] + words, exits: 2)
    }
    #expect(try cloud.requests.isEmpty)
    try cloud.run("set", "clock", "brightness", "7", "--dry-run")
    #expect(try cloud.run("set", "clock", "brightness", "7").output == "clock: brightness is 7\n")
    try cloud.answer { $0.method == "POST" ? .reply(status: 200, body: "OK") : nil }
    try cloud.run("set", "clock", "light", "off", "--timeout", "4", exits: 6)
    #expect(
      try cloud.orders == [
        #"POST /settings {"setbright":"7"}"#, #"POST /settings {"setlight":false}"#,
      ])
  }

  @Test func aWipeAsksFirst() throws {
    let cloud = try Cloud()
    #expect(
      try cloud.run("trigger", "clock", "reset", exits: 5).errors.contains("wipes the settings"))
    for (answer, code) in [("\n", Int32(5)), ("y\n", 0)] {
      let run = try cloud.home.start(
        "trigger", "clock", "reset", "--timeout", "50", terminal: .init())
      try run.expect(text: "[y/N]")
      run.type(answer)
      try run.expect(exit: code)
    }
    try cloud.run("trigger", "clock", "reset", "--yes")
    #expect(try cloud.orders.count == 2)
  }

  @Test(arguments: [(400, 4), (500, 6), (0, 6)] as [(Int, Int32)])
  func anOrderIsNeverSentTwice(status: Int, code: Int32) throws {
    let cloud = try Cloud()
    try cloud.answer {
      $0.method == "GET" ? nil : status == 0 ? .raw([]) : .reply(status: status, body: "")
    }
    try cloud.run("trigger", "clock", "reboot", exits: code)
    #expect(try cloud.orders.count == 1)
  }

  @Test(arguments: [
    ("HTTP/1.1 302 -\r\nLocation: /moved\r\nContent-Length: 0\r\n\r\n", 0, "redirect"),
    ("HTTP/1.1 404 -\r\nContent-Length: 0\r\n\r\n", 0, "check its agent_id"),
    ("HTTP/1.1 200 -\r\n\r\n{\"isconnected\":tr", 0, "a form that is not known"),
    ("HTTP/1.1 200 -\r\n\r\n", 1_000_000, "larger than"),
    ("HTTP/1.1 200 -\r\nContent-Length: 9\r\n\r\n1", 0, "broke off"),
  ])
  func aBadReplyExits4(head: String, padding: Int, words: String) throws {
    let cloud = try Cloud()
    try cloud.answer { _ in .raw(Array(head.utf8) + repeatElement(32, count: padding)) }
    #expect(try cloud.run("status", "clock", exits: 4).errors.contains(words))
    #expect(try !cloud.requests.contains("GET /moved"))
  }

  @Test func silenceEndsAtTheDeadline() throws {
    let cloud = try Cloud()
    try cloud.answer { _ in .silence }
    #expect(
      try cloud.run("status", "clock", "--timeout", "1", exits: 4).errors.contains("no answer"))
  }

  @Test func onlySixteenAreAskedAtOnceAndAllGetTheirTurn() throws {
    let cloud = try Cloud()
    let clock = try #require(
      JSONValue(parsing: Array(read(cloud.home.configFile).utf8))["agents"]?[0])
    let agents = (1...40).map {
      clock.merging(["name": .string("clock\($0)"), "poll_interval": 3600])
    }
    try write(JSONValue.object([.init("agents", .array(agents))]).pretty, to: cloud.home.configFile)
    let curl = try #require(ChildProcess.locate("curl"))
    let script = """
      echo >>"$HOME/started"
      until [ -e "$HOME/go" ]; do sleep 0.2; done
      exec \(curl) "$@"
      """
    try cloud.home.script("curl", script)
    var started: Int { (try? read("\(cloud.home.path)/started"))?.count ?? 0 }
    let status = try cloud.home.start("status", "--timeout", "50")
    try waitUntil("the first questions") { started >= 16 }
    letPass(0.5)
    #expect(started == 16)
    try write("", to: "\(cloud.home.path)/go")
    try status.expect(exit: 0)
    #expect(started == 40)

    try cloud.answer { _ in .silence }
    try cloud.run("status", "--timeout", "1", exits: 4)
  }

  @Test func watchFollowsAChangedAppsFile() throws {
    let cloud = try Cloud(["app": "F-1"])
    let apps = cloud.home.configFile.replacing("config.json", with: "apps.json")
    let watcher = try cloud.home.watch()
    try watcher.expect("clock", "online")
    try write(#"{"apps":[{"code":"F-1","name":"Feeder","state_path":"/bowl"}]}"#, to: apps)
    try waitUntil("the new path") { try cloud.requests.contains("GET /bowl") }
    try write(#"{"apps":[{"code":"F-1"}]}"#, to: apps)
    try watcher.expectWarning(containing: "apps[0].name must be")
    #expect(try watcher.states(of: "clock") == ["online"])
  }

  @Test func curlIsToldNothingInItsArguments() throws {
    let cloud = try Cloud()
    let curl = try #require(ChildProcess.locate("curl"))
    try cloud.home.script("curl", #"echo "$@" >>"$HOME/arguments"; exec \#(curl) "$@""#)
    try cloud.run("trigger", "clock", "reboot")
    #expect(Set(try read("\(cloud.home.path)/arguments").lines) == ["--disable --config -"])
  }

  @Test func anAlertTellsWhenItGoesOffline() throws {
    let hook: JSONValue = ["sh", "-c", #"echo "$GARAGECTL_EVENT $GARAGECTL_STATE" >>"$HOME/told""#]
    let cloud = try Cloud(beside: [
      "notifiers": [["name": "hook", "type": "command", "command": hook]],
      "alerts": [["device": "clock", "state": "offline", "notify": ["hook"]]],
    ])
    try cloud.home.watch().expect("clock", "online")
    for (isConnected, line) in [(false, "alert offline"), (true, "clear online")] {
      try cloud.parts.with { $0.agent.isDeviceConnected = isConnected }
      try waitUntil(line) { (try? read("\(cloud.home.path)/told"))?.lines.last == line }
    }
    #expect(try read("\(cloud.home.path)/told").lines.count == 2)
  }

  @Test func aSceneCanUseIt() throws {
    let steps: JSONValue = ["set clock light off", "trigger clock reboot", "trigger clock reset"]
    let cloud = try Cloud(beside: ["scenes": [["name": "night", "steps": steps]]])
    #expect(try cloud.run("trigger", "night", exits: 5).errors.contains("wipes"))
    #expect(
      try cloud.orders == [
        #"POST /settings {"setlight":false}"#, #"POST /action {"action":"reboot"}"#,
      ])
  }
}

/// None of these connects.
@Suite(.endToEnd) struct AgentListTests {
  private let base = "http://127.0.0.1:1"
  private let weather = "761DDC8C-E7F5-40D4-87AC-9B06D91A672D"

  private func home() throws -> Home {
    let home = try Home()
    for words in [["a", "--app", "weather", "--icon", "W"], ["b", "--hidden"], ["c"]] {
      try home.run(
        ["add", "agent"] + words + ["--agent-id", "-", "--base-url", base],
        input: "id-\(words[0])\n")
    }
    return home
  }

  @Test func exportFollowsHiddenAndMove() throws {
    let home = try home()
    try home.run("move", "c", "--before", "a")
    #expect(try home.run("agent", "export").output == "c\nid-c\n\n\na\nid-a\n\(weather)\n\n")
    #expect(try !home.run("list", "--json").output.contains("id-a"))
  }

  @Test func importShowsTheChangesAndSavesOnlyWhenTold() throws {
    let home = try home()
    let (before, text) = (try read(home.configFile), "New\nid-n\n\n\nHall\nid-a\n\(weather)\n\n")
    let refused = try home.run("agent", "import", input: text, exits: 5)
    #expect(refused.output.lines == ["add New", "rename a to Hall", "remove b", "remove c"])
    try home.run("agent", "import", "--yes", input: "x\nid-1\n\n\nX\nid-2\n", exits: 2)
    try home.run("agent", "import", "--yes", input: "x\nnot an id\n", exits: 2)
    #expect(try read(home.configFile) == before)
    try home.run("agent", "import", "--yes", "--base-url", base, input: text)
    #expect(try home.run("agent", "export").output == text)
    #expect(try home.run("list", "--json").json["agents"]?[1]?["icon"] == "W")
  }

  @Test(arguments: [
    ("s3cret", "http://agent.example"), ("s3cret", "ftp://127.0.0.1/s3cret"),
    ("http://127.0.0.1/s3cret", "http://127.0.0.1"), ("", "http://127.0.0.1"),
    ("s3cret", "http://127.0.0.1/s3cret/"), ("id", "http://me:s3cret@127.0.0.1"),
  ])
  func aBadSettingExits2AndIsNotQuoted(id: String, url: String) throws {
    let run = try Home().run("add", "agent", "a", "--agent-id", id, "--base-url", url, exits: 2)
    #expect(!run.errors.contains("s3cret"))
  }
}
