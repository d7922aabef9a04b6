import Foundation
import GarageSimulator
import JSON
import Testing

/// Runs each recipe of docs/recipes.md, as it is printed.
@Suite(.endToEnd) struct RecipeTests {
  private let home: Home
  private let door: ScriptedDoor
  private let config: JSONValue

  init() throws {
    home = try Home()
    door = try home.door("left", state: "open")
    config = ["doors": [door.entry(["title": "Garage"])], "sensors": [["name": "motion"]]]
    try home.retain("motion", "clear")
    try home.configure(config)
    try Self.install(in: home)
  }

  private static func install(in home: Home) throws {
    try home.script("garagectl", "exec '\(Home.program)' \"$@\"")
  }

  private func recipe(_ title: String) throws -> Manual {
    try Manual("docs/recipes.md", section: title)
  }

  private func shell(_ script: String, in other: Home? = nil, input: String = "") throws -> Child {
    let home = other ?? home
    return try Child(
      ["bash", "-ec", script], environment: home.environment, folder: home.path, input: input)
  }

  @Test func theRulesOfTheManualCloseAtNight() throws {
    let more: JSONValue = [
      "switches": [["name": "ceiling"]], "location": ["latitude": 51.5, "longitude": 0],
    ]
    try home.configure(config.merging(more))
    for block in try Manual("docs/rules.md").blocks(in: "sh") { try shell(block).expect(exit: 0) }
    try home.run("remove", "bed", "lamp")
    try home.run(
      "edit", "night", "--when", "left open for 1s", "--if", "motion clear", "--unset", "between")
    try home.watch().expect("left", "closed")
    #expect(try door.presses == ["CLOSE"] && home.log.contains("gave the warning"))
  }

  @Test(.outside) func anAlertOnTelegram() throws {
    let requests = Shared<[WebServer.Request]>([])
    let server = try Backstage { loop in
      try WebServer(on: loop) { request in
        requests.update { $0.append(request) }
        return .reply(status: 200, body: #"{"ok":true}"#)
      }
    } close: {
      $0.close()
    }
    try home.script(
      "apprise",
      """
      exec '\(Outside.program("python", from: "guard"))' -c '
      from apprise import cli
      from apprise.plugins.telegram import NotifyTelegram
      NotifyTelegram.notify_url = "\(server.with(\.url))/bot"
      cli.main()' "$@"
      """)
    let script = try recipe("Get an alert on Telegram").block(in: "sh")
    try shell(script, input: "tgram://123456789:abcdefg_hijklmnop/42\n").expect(exit: 0)
    let request = try #require(requests.value.first)
    #expect(request.path == "/bot123456789:abcdefg_hijklmnop/sendMessage")
    #expect(try JSONValue(parsing: Array(request.body.utf8))["chat_id"]?.scalarText == "42")
  }

  @Test(.outside) func aStatusBar() throws {
    let recipe = try recipe("Show the door in a status bar")
    try write(recipe.block(in: "tmux") + "set -g status-interval 1\n", to: home.path + "/tmux.conf")
    try write(recipe.block(in: "ini"), to: home.path + "/i3blocks.conf")
    let terminal = try Tmux(in: home)
    let inner = try Child(
      ["tmux", "-S", "inner", "-f", "tmux.conf", "-D"], environment: home.environment,
      folder: home.path)
    try waitUntil("\(inner) to listen") {
      FileManager.default.fileExists(atPath: home.path + "/inner")
    }
    try terminal.enter("TMUX= tmux -S inner new-session")
    let blocks = try Child(
      [Outside.file("usr/bin/i3blocks", from: "tmux"), "-c", home.path + "/i3blocks.conf"],
      environment: home.environment)
    for text in ["Garage: Open", "Garage: Unknown"] {
      try terminal.expect(text)
      try blocks.expect(text: text)
      try home.broker.stop()
    }
  }

  @Test func aPrompt() throws {
    try home.run("status")
    let prompt = try recipe("Show the door in a status bar").block(in: "bash")
    #expect(
      try shell(prompt + #"echo "${PS1@P}""#).expect(exit: 0).output.hasPrefix("Open (saved, "))
  }

  @Test func aLaptopAndAServer() throws {
    let manual = try home.door("right", state: "open", .manual)
    let machines = [try Home(), try Home()]
    for machine in machines {
      try machine.configure(["doors": [manual.entry()]], url: home.broker.url)
      try Self.install(in: machine)
      try shell(recipe("Use a laptop and a server").block(in: "sh"), in: machine).expect(exit: 0)
    }
    let closes = try machines.map { try $0.start("close", "--no-wait", "--timeout", "50") }
    for close in closes { try close.expect(exit: 0) }
    #expect(try manual.presses == ["CLOSE"])
  }

  @Test func aContainer() throws {
    let recipe = try recipe("Run it in a container")
    let image = try recipe.block(in: "dockerfile").replacing(
      "/garage/", with: home.path + "/garage/")
    let variable = try #require(image.firstMatch(of: /ENV (\w+)=(.*)/))
    let words = try JSONValue(parsing: Array(#require(image.firstMatch(of: /CMD (.*)/)).1.utf8))
    var settings = config.merging(try JSONValue(parsing: Array(recipe.block(in: "json").utf8)))
    settings["broker"] = ["url": .string(try home.broker.url)]
    try write(settings.pretty, to: String(variable.2))
    home.environment[String(variable.1)] = String(variable.2)
    home.environment["HOME"] = "/dev/null"
    let watcher = try shell(
      "exec " + (words.array ?? []).compactMap(\.string).joined(separator: " "))
    try watcher.expect(text: "left: Open")
    let command = try #require(
      recipe.block(in: "console").firstMatch(of: /docker exec garage (.*)/))
    #expect(try shell(String(command.1)).expect(exit: 0).errors + watcher.errors == "")
    #expect(try read(home.path + "/garage/state/garagectl.log").contains("left is closed"))
  }
}
