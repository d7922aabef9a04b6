extension Program {
  /// The help for the command that `route` leads to, or with no route the overview.
  public func help(for route: [Command], showsAll: Bool = false) -> String {
    guard let command = route.last else { return overview(without: showsAll ? [] : rareCommands) }
    var usages = command.needsSubcommand ? [] : [usage(of: route)]
    let subcommands = command.subcommands
    if !subcommands.isEmpty { usages.append("\(title(of: route)) COMMAND") }
    // A subcommand with no examples of its own shows those of its parent that use it.
    let inherited = route[0].examples.filter { ($0.line + " ").hasPrefix(title(of: route) + " ") }
    let examples = (command.examples.isEmpty ? inherited : command.examples).map {
      "  # \($0.effect)\n  \($0.line)"
    }
    let globals = globalOptions.filter { !route[0].refusedOptions.contains($0.name) }.map {
      route[0].ignoredOptions.contains($0.name) ? $0.ignored() : $0
    }
    return [
      Layout.wrap(command.summary + "."),
      "Usage: " + usages.joined(separator: "\n       "),
      Layout.wrap(command.discussion),
      Layout.table("Commands", subcommands.map { ($0.name, $0.summary) }),
      Layout.table("Arguments", command.operands.map { ($0.name, $0.help) }),
      Layout.table("Options", (command.options + globals + [.help]).map(\.helpRow)),
      examples.isEmpty ? "" : "Examples:\n" + examples.joined(separator: "\n\n"),
    ].filter { !$0.isEmpty }.joined(separator: "\n\n")
  }

  /// One line: `garagectl is NAME STATE [OPTIONS]`.
  func usage(of route: [Command]) -> String {
    let operands = (route.last?.operands ?? []).map { operand in
      switch operand.count {
      case .required: operand.name
      case .optional: "[\(operand.name)]"
      case .many: "[\(operand.name)...]"
      case .oneOrMore: "\(operand.name)..."
      }
    }
    let hasOptions = route.last?.options.isEmpty == false
    return ([title(of: route)] + operands + (hasOptions ? ["[OPTIONS]"] : []))
      .joined(separator: " ")
  }

  func title(of route: [Command]) -> String {
    ([name] + route.map(\.name)).joined(separator: " ")
  }

  private func overview(without rare: Set<String>) -> String {
    let width = commands.map(\.name).filter { !rare.contains($0) }.map(\.count).max()
    let lists = groups.map { group in
      let rows = group.commands.filter { !rare.contains($0.name) }.map { ($0.name, $0.summary) }
      return Layout.table(group.title, rows, termWidth: width)
    }
    let more = rare.isEmpty ? "" : "\nFor \(rare.count) more commands: \(name) help --all"
    let options = Layout.table("Options", (globalOptions + [.help, .version]).map(\.helpRow))
    return
      ([Layout.wrap(summary + "."), "Usage: \(name) COMMAND [OPTIONS]"] + lists
      + [options, "For a command's flags and examples: \(name) help COMMAND" + more])
      .filter { !$0.isEmpty }.joined(separator: "\n\n")
  }
}

extension Option {
  /// `-f, --follow`, `--since D` or `--hidden[=BOOL]`.
  var synopsis: String {
    let value = valueName.map { impliedValue == nil ? " \($0)" : "[=\($0)]" } ?? ""
    return (short.map { "-\($0), " } ?? "") + flag + value
  }

  var fullHelp: String { help + (isRepeatable ? " (may be repeated)" : "") }

  fileprivate var helpRow: (String, String) { (synopsis, fullHelp) }
}

/// Sets text in 80 columns.
private enum Layout {
  static let width = 80
  static let widestTerm = 26

  static func table(_ title: String, _ rows: [(String, String)], termWidth: Int? = nil) -> String {
    guard !rows.isEmpty else { return "" }
    let indent = 4 + (termWidth ?? rows.map(\.0.count).filter { $0 <= widestTerm }.max() ?? 4)
    let margin = String(repeating: " ", count: indent)
    let lines = rows.map { term, text in
      let gap = term.count + 4 > indent ? "\n" + margin : String(margin.dropFirst(term.count + 2))
      return "  " + term + gap + fill(text, width: width - indent).joined(separator: "\n" + margin)
    }
    return ([title + ":"] + lines).joined(separator: "\n")
  }

  static func wrap(_ text: String) -> String {
    Paragraph.all(in: text).map {
      ($0.isVerbatim ? [$0.text] : fill($0.text, width: width)).joined(separator: "\n")
    }.joined(separator: "\n\n")
  }

  private static func fill(_ text: String, width: Int) -> [String] {
    var lines: [String] = []
    for word in text.split(whereSeparator: \.isWhitespace) {
      if let last = lines.last, last.count + 1 + word.count <= width {
        lines[lines.count - 1] += " " + word
      } else {
        lines.append(String(word))
      }
    }
    return lines
  }
}
