import Foundation
import JSON
import Testing

@Suite(.endToEnd) struct HelpTests {
  private func home() throws -> Home {
    let home = try Home()
    let doors: JSONValue = [["name": "left door", "state_topic": "a"]]
    try home.configure(["doors": doors, "sensors": [["name": "lamp"]]], url: "mqtt://127.0.0.1:1")
    try home.script("garagectl", #"exec '\#(Home.program)' "$@""#)
    return home
  }

  @Test func everyCommandHasHelpWithExamplesWhoseFlagsExist() throws {
    let home = try Home()
    var routes = try home.run("__complete", "help", "").output.lines.map { [$0] }
    #expect(routes.count > 20)
    var helps: [[String]: String] = [:]
    while let route = routes.popLast() {
      let help = try home.run(route + ["--help"]).output
      helps[route] = help
      guard help.contains("\nCommands:") else { continue }
      routes += try home.run(["__complete", "help"] + route + [""]).output.lines.map {
        route + [$0]
      }
    }
    for (route, help) in helps {
      let examples = help.components(separatedBy: "\nExamples:\n").dropFirst().joined()
      #expect(examples.contains("garagectl \(route.joined(separator: " "))"), "\(route)")
      for call in examples.matches(of: /garagectl ([^|>;\n]+)/) {
        let words = call.1.components(separatedBy: " ")
        let target = helps[Array(words.prefix(2))] ?? helps[[words[0]]] ?? ""
        for word in words where word.hasPrefix("--") {
          #expect(target.contains("  \(word)") || target.contains(", \(word)"), "\(call.0)")
        }
      }
    }
  }

  @Test func helpListsFewCommandsAndAllOnRequest() throws {
    let home = try Home()
    func names(_ line: String) throws -> [String] {
      try home.type(line).output.lines.compactMap { $0.firstMatch(of: /^  ([a-z]+) {2}/) }
        .map { String($0.1) }
    }
    let (few, all) = (try names("--help"), try home.run("__complete", "help", "").output.lines)
    #expect(few.count <= 22 && few.contains("close"))
    #expect(try names("help --all") == all && names("--help --all") == all)
    #expect(try home.type("--help").output.contains("\(all.count - few.count) more commands"))
    let page = try home.type("man").output
    #expect(all.filter { !page.contains(".SS \"garagectl \($0)") } == [])
  }

  @Test func theManualsReferenceIsWhatTheTablesGive() throws {
    let saved = try read("\(Home.project)/docs/config.md")
    #expect(try Home().type("schema --markdown").output == saved, "run `make docs`")
  }

  @Test func bashCompletesNames() throws {
    let home = try home()
    let child = try Child(["bash", "--norc"], environment: home.environment, terminal: .init())
    child.type("source <(garagectl completions bash)\ngaragectl list le\t\n")
    try child.expect(text: "state_topic  a")
  }

  @Test(.outside) func zshCompletesNames() throws {
    let home = try home()
    let child = try Child(["zsh", "-f"], environment: home.environment, terminal: .init())
    child.type(
      "autoload compinit; compinit -u; source <(garagectl completions zsh); echo $((6*7))\n")
    try child.expect(text: "42")
    child.type("garagectl list le\t\n")
    try child.expect(text: "state_topic  a")
  }

  @Test(.outside) func fishCompletesOnlyDoorsAfterOpen() throws {
    let script = "garagectl completions fish | source; complete -C 'garagectl open l'"
    let child = try Child(["fish", "-N", "-c", script], environment: try home().environment)
    #expect(try child.expect(exit: 0).output == "left door\n")
  }

  @Test(.outside) func theManPageIsValid() throws {
    let page = try Home().type("man").output
    let file = "\(try Scene.folder())/garagectl.1"
    try write(page, to: file)
    #expect(try Child(["mandoc", "-T", "lint", "-W", "error", file]).expect(exit: 0).output == "")
    #expect(page.contains("travel_time") && page.contains("EXIT STATUS"))
  }

  @Test(.outside) func aValidatorTakesTheExampleAndCatchesSlips() throws {
    let home = try Home()
    let (schema, file) = ("\(home.path)/schema.json", "\(home.path)/config.json")
    try write(try home.type("schema").output, to: schema)
    let example = try read("\(Home.project)/config.example.json")
    let validator = try Outside.program("jsonschema", from: "setup")
    for (text, code) in [
      (example, Int32(0)), (example.replacing("state_topic", with: "state_topik"), 1),
      (#"{"doors": [{"name": "a", "travel_time": "soon"}]}"#, 1),
    ] {
      try write(text, to: file)
      try Child([validator, "-i", file, schema]).expect(exit: code)
    }
  }
}
