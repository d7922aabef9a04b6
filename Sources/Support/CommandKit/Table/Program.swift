/// The table that gives a program its parser, help, completions and man page.
public struct Program: Sendable {
  public var name: String
  public var version: String
  public var summary: String
  public var groups: [CommandGroup]
  /// Flags that every command takes, before or after its name. `--help` is added to them.
  public var globalOptions: [Option]
  /// The commands that only `help --all` lists.
  public var rareCommands: Set<String> = []
  public var manualSections: [ManualSection] = []

  public init(
    name: String, version: String, summary: String, groups: [CommandGroup],
    globalOptions: [Option] = []
  ) {
    self.name = name
    self.version = version
    self.summary = summary
    self.groups = groups
    self.globalOptions = globalOptions
  }

  public var commands: [Command] { groups.flatMap(\.commands) }

  /// The path to every command and subcommand, in the order of the table.
  public var routes: [[Command]] {
    func routes(below route: [Command], to commands: [Command]) -> [[Command]] {
      commands.flatMap { [route + [$0]] + routes(below: route + [$0], to: $0.subcommands) }
    }
    return routes(below: [], to: commands)
  }
}

/// A part of the man page that no command gives, such as EXIT STATUS or FILES.
public struct ManualSection: Sendable {
  public typealias Entry = (term: String, text: String)

  public var title: String
  public var text: String
  public var entries: [Entry]

  public init(_ title: String, text: String = "", entries: [Entry] = []) {
    self.title = title
    self.text = text
    self.entries = entries
  }
}
