import TextKit

extension Program {
  /// The man page, in roff.
  public var manualPage: String {
    var page = Roff()
    page.request("TH \(name.uppercased()) 1 \"\" \"\(name) \(version)\" \"User Commands\"")
    page.request("nh")
    page.request("ad l")
    page.request("SH", "NAME")
    page.text("\(name) - \(summary)")
    page.request("SH", "SYNOPSIS")
    page.text("\(name) COMMAND [OPTIONS]")
    page.request("SH", "OPTIONS")
    page.text("Every command takes these, before or after its name.")
    for option in globalOptions + [.help] { page.entry(option.synopsis, option.fullHelp) }
    for group in groups {
      page.request("SH", group.title.uppercased())
      for route in routes where group.commands.contains(where: { $0.name == route[0].name }) {
        describe(route, on: &page)
      }
    }
    for section in manualSections {
      page.request("SH", section.title.uppercased())
      page.paragraphs(section.text)
      for entry in section.entries { page.entry(entry.term, entry.text) }
    }
    return page.lines.joined(separator: "\n")
  }

  private func describe(_ route: [Command], on page: inout Roff) {
    guard let command = route.last else { return }
    page.request("SS", command.needsSubcommand ? "\(title(of: route)) COMMAND" : usage(of: route))
    page.paragraphs("\(command.summary).\n\n\(command.discussion)")
    for operand in command.operands { page.entry(operand.name, operand.help) }
    for option in command.options { page.entry(option.synopsis, option.fullHelp) }
    page.paragraphs(
      command.examples.map { "  # \($0.effect)\n  \($0.line)" }.joined(separator: "\n\n"))
  }
}

private struct Roff {
  private(set) var lines: [String] = []

  mutating func request(_ name: String, _ argument: String? = nil) {
    lines.append("." + name + (argument.map { " \"\(Self.escape($0))\"" } ?? ""))
  }

  mutating func text(_ text: String) {
    // A line that starts with a dot would be a request.
    lines += text.split(separator: "\n").map { ($0.hasPrefix(".") ? "\\&" : "") + Self.escape($0) }
  }

  mutating func paragraphs(_ text: String) {
    for paragraph in Paragraph.all(in: text) {
      if lines.last?.hasPrefix(".S") == false { request("PP") }
      if paragraph.isVerbatim { request("EX") }
      self.text(paragraph.text)
      if paragraph.isVerbatim { request("EE") }
    }
  }

  mutating func entry(_ term: String, _ text: String) {
    request("TP")
    request("B", term)
    self.text(text)
  }

  /// Keeps dashes and quotes plain, so that a line can be copied into a shell.
  private static func escape(_ text: some StringProtocol) -> String {
    text.unicodeScalars.map { scalar in
      switch scalar {
      case "\\": "\\e"
      case "-": "\\-"
      case "\"": "\\(dq"
      case "'": "\\(aq"
      case "`": "\\(ga"
      case "~": "\\(ti"
      case _ where scalar.isASCII: String(scalar)
      default: "\\[u\(scalar.value.padded(to: 4, radix: 16).uppercased())]"
      }
    }.joined()
  }
}
