import CommandKit
import Foundation
import Testing

@Suite struct DocumentTests {
  private func help(_ line: String) throws -> String {
    if case .help(let text) = try Sample.parse(line) { text } else { "" }
  }

  @Test(arguments: ["help set", "set --help", "set --nonsense -h"])
  func helpShowsUsageFlagsAndExamples(line: String) throws {
    let text = try help(line)
    for part in ["tool set NAME [VALUE] [OPTIONS]", "--hidden[=BOOL]", "tool set lamp --tag a"] {
      #expect(text.contains(part))
    }
    #expect(text.split(separator: "\n").allSatisfy { $0.count <= 80 })
  }

  @Test func theOverviewListsEveryCommand() throws {
    #expect(try help("--help").contains("Things:\n  set  Set a thing\n  log  Show the log"))
  }

  @Test func theManualPageKeepsTextFromBecomingRequests() {
    let page = Sample.program.manualPage
    #expect(page.contains(#"\&.dots and \(aqquotes\(aq at 5 \[u00B0]C"#))
    #expect(page.contains(#".SS "tool log clear""#))
    #expect(page.contains(#"tool set lamp \-\-tag a"#))
  }
}
