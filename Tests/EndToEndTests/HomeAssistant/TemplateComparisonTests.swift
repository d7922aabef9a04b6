import JSON
import Template
import Testing

/// Starts Tests/Outside/home_assistant.py.
func startHomeAssistant(_ arguments: String..., in home: Home) throws -> Child {
  let script = "\(Home.project)/Tests/Outside/home_assistant.py"
  return try Child(
    [Outside.program("python", from: "home-assistant"), script, home.path] + arguments,
    environment: home.environment)
}

@Suite(.endToEnd, .outside) struct TemplateComparisonTests {
  /// Whether docs/templates.md says that garagectl gives no output here, where Home Assistant does.
  private func isDocumented(_ error: RenderError, in template: String) -> Bool {
    let meetsFailure = TemplateGenerator.failures.contains(where: template.contains)
    switch error {
    case .missing, .noReading: return meetsFailure
    case .mismatch("a number is out of range"): return true
    case .mismatch(let reason):
      return meetsFailure && reason.hasSuffix("is not a number")
    case .notJSON, .tooMuchWork: return false
    }
  }

  @Test func generatedTemplatesRenderAsInHomeAssistant() throws {
    let home = try Home()
    let payload = TemplateGenerator.payload
    var generator = TemplateGenerator(seed: 15)
    let templates = (0..<5000).map { _ in generator.template() }
    let cases = JSONValue.array(templates.map { [.string($0), .string(payload)] })
    try write(cases.compact, to: "\(home.path)/cases.json")
    let reference = try startHomeAssistant("templates", "\(home.path)/cases.json", in: home)
    try #require(try reference.wait(timeout: 600) == 0, "\(reference)")
    let expected = try #require(try reference.json.array).map(\.string)
    try #require(expected.count == templates.count)

    let json = try JSONValue(parsing: Array(payload.utf8))
    var (equal, differences) = (0, [String]())
    for (template, theirs) in zip(templates, expected) {
      switch (try? Template(template))?.render(payload, json: { json }) {
      case nil where theirs == nil: break
      case .success(let output) where output.text == theirs: equal += 1
      case .failure(let error) where theirs == nil || isDocumented(error, in: template): break
      case let ours:
        differences.append(
          "\(template) gives \(ours.debugDescription), not \(theirs ?? "an error")")
      }
    }
    #expect(differences.count == 0, "\(differences.prefix(30).joined(separator: "\n"))")
    // Two programs that both fail on everything would agree too.
    #expect(equal > 4000)
  }
}
